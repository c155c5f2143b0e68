"""Set up the process of a counted worker, and then replace it with the counter.

Whatever differs between runs is dealt with here, where nothing is counted: paths, ids and the
numbers of descriptors. The counted program then sees the same bytes every time.
"""

from __future__ import annotations

import fcntl
import os

from egglob.execution.sandbox.jail import Jail, drop_privileges
from egglob.execution.worker import forks, program

TYPE_CHECKING = False  # with typing, a worker takes 1.5x as long to start
if TYPE_CHECKING:
    from typing import NoReturn

#: The descriptors that the counted program starts with. It keeps the first three.
SOURCES, SCRATCH, LIBRARY, MEMORY, LEDGER, FILTER, RULESET, PRELOAD = range(3, 11)


def fd_path(descriptor: int) -> str:
    return f"/proc/self/fd/{descriptor}"


def main() -> NoReturn:
    config = program.read_config()
    if config["streams"]:
        forks.serve(config)
    jail = Jail(**config["jail"])
    program.reset_process(config, jail)
    program.pin_to_core(config["core"])
    opened = {at: os.open(path, os.O_PATH) for at, path in enumerate(config["keep_open"], SOURCES)}
    opened |= config["descriptors"] | {FILTER: os.memfd_create("filter")}
    os.write(opened[FILTER], jail.own_filter())
    if jail.guarded_rights:
        opened[RULESET] = jail.ruleset()
    if jail.guarded_rights or jail.syscall_filter:
        drop_privileges()  # the counter does the rest, before the entry loads
    moved = {at: fcntl.fcntl(file, fcntl.F_DUPFD, PRELOAD + 1) for at, file in opened.items()}
    os.closerange(SOURCES, PRELOAD + 1)
    for number, descriptor in moved.items():
        os.dup2(descriptor, number)
    os.closerange(PRELOAD + 1, max(*moved.values(), *opened.values()) + 1)
    os.execve(config["command"][0], config["command"], config["environment"])
