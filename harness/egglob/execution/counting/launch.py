"""The program that becomes a counted worker: it sets the process up, and starts the counter.

Whatever differs between runs is dealt with here, where nothing is counted: paths, ids and the
numbers of descriptors. The counted program then sees the same bytes every time.
"""

from __future__ import annotations

import fcntl
import os

from egglob.execution.sandbox.jail import Jail, drop_privileges
from egglob.execution.worker import program

TYPE_CHECKING = False  # with typing, a worker takes 1.5x as long to start
if TYPE_CHECKING:
    from typing import NoReturn

#: The descriptors that the counted program starts with. It keeps the first three.
SOURCES, SCRATCH, LIBRARY, MEMORY, LEDGER, FILTER, RULESET = range(3, 10)


def name_of(descriptor: int) -> str:
    return f"/proc/self/fd/{descriptor}"


def main() -> NoReturn:
    orders = program.read_orders()
    jail = Jail(**orders["jail"])
    program.set_up_process(orders, jail)
    program.take_place(orders["core"])
    opened = [os.open(path, os.O_PATH) for path in orders["held"]] + orders["descriptors"]
    opened.append(os.memfd_create("filter"))
    os.write(opened[-1], jail.own_filter())
    if jail.guarded_rights:
        opened.append(jail.ruleset())
    if jail.guarded_rights or jail.syscall_filter:
        drop_privileges()  # the counter does the rest, before the entry loads
    apart = [fcntl.fcntl(descriptor, fcntl.F_DUPFD, RULESET + 1) for descriptor in opened]
    for number, descriptor in enumerate(apart, SOURCES):
        os.dup2(descriptor, number)
    os.closerange(SOURCES + len(apart), max(apart + opened) + 1)
    os.execve(orders["command"][0], orders["command"], orders["environment"])
