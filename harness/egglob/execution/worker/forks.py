"""Inside a worker for programs: fork a process for each puzzle, run it, and time it.

This process runs none of an entry's code, and reads nothing that an entry wrote. It takes the times
itself, so that a pause of the judge costs the entry nothing.
"""

from __future__ import annotations

import fcntl
import gc
import os
import struct
import time

from egglob.execution.sandbox.inherited import signal
from egglob.execution.worker.program import die_with, pin_to_core

TYPE_CHECKING = False  # with typing, a worker takes 1.5x as long to start
if TYPE_CHECKING:
    from typing import Any

#: For each byte that the judge sends: a new child's id, and a report once the child stops or ends.
PID = struct.Struct("q")
REPORT = struct.Struct("5q")  # as programs.Report


def serve(config: dict[str, Any]) -> None:
    """Fork a child, or resume one that has stopped, at each order. It returns in the children."""
    orders, reports, stdin, stdout = config["streams"]
    die_with(config["judge"])
    pin_to_core(config["core"])
    config["judge"], child = os.getpid(), 0
    log_flags = fcntl.fcntl(2, fcntl.F_GETFL)
    gc.freeze()  # or a child's first collection would copy every page
    while os.read(orders, 1):
        own_waits, started = _waits_ns("self"), time.monotonic_ns()
        if child:
            os.kill(child, signal.SIGCONT)
        elif child := os.fork():
            os.write(reports, PID.pack(child))
        else:
            die_with(config["judge"])
            _reopen(stdin, os.O_RDONLY, 0)
            _reopen(stdout, os.O_WRONLY | os.O_TRUNC, 1)
            fcntl.fcntl(2, fcntl.F_SETFL, log_flags)
            for descriptor in config["streams"]:
                os.close(descriptor)
            return
        os.waitid(os.P_PID, child, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
        wall_ns = time.monotonic_ns() - started - (_waits_ns("self") - own_waits)
        waits_ns = _waits_ns(child)  # which are lost once it is reaped
        _, status, usage = os.wait4(child, os.WUNTRACED)
        cpu_ns = round((usage.ru_utime + usage.ru_stime) * 1e9)
        facts = (status, wall_ns, cpu_ns, waits_ns, usage.ru_maxrss * 1024)
        os.write(reports, REPORT.pack(*facts))
        child = child if os.WIFSTOPPED(status) else 0
    os._exit(0)


def _reopen(descriptor: int, flags: int, number: int) -> None:
    """Open a file anew as a standard stream, so that nothing of the last program's use remains."""
    os.dup2(opened := os.open(f"/proc/self/fd/{descriptor}", flags), number)
    os.close(opened)


def _waits_ns(process: int | str) -> int:
    """How long a process's main thread has waited for a core, if this kernel tells."""
    try:
        with open(f"/proc/{process}/schedstat", "rb", buffering=0) as file:
            return int(file.read(100).split()[1])
    except OSError:
        return 0
