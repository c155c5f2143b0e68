"""Say why a worker died."""

import errno
import os
import re
import signal

from egglob.execution.sandbox.inherited import STACK_BYTES
from egglob.execution.worker.protocol import Control
from egglob.model import Finding, Verdict

_MEANINGS = {
    signal.SIGSEGV: "a bad pointer, or a write to read-only memory",
    signal.SIGABRT: "abort(), a failed assertion, a panic or an uncaught exception",
    signal.SIGFPE: "a division by zero",
    signal.SIGSYS: "a forbidden kind of system call",
}
_STACK_OVERFLOW = (
    "killed by SIGSEGV: it seems to be a stack overflow, from deep recursion or a large local"
    f" array. The stack is capped at {STACK_BYTES >> 20} MB, unless the entry raises that"
)
# Free Pascal leaves errno alone when an allocation fails. It exits with one of these.
_PASCAL_HEAP_OVERFLOW, _PASCAL_EXCEPTION = 203, 217


def cause_of_death(status: int, control: Control, log: str) -> Finding:
    """`status` is from wait(). All three are the entry's to forge, for the same penalty."""
    if os.WIFSTOPPED(status):
        return Finding(Verdict.CRASH, "stopped itself instead of returning")
    code = os.waitstatus_to_exitcode(status)
    detail = control.message.decode(errors="replace") or describe_exit(code)
    if code == -signal.SIGSEGV and control.awaits_signal:
        detail = _STACK_OVERFLOW
    elif control.was_refused:
        detail += f", after a call failed with: {os.strerror(errno.EPERM)}"
    if control.out_of_memory or _pascal_ran_out(code, log):
        return Finding(Verdict.MEMORY, f"an allocation was refused, then: {detail}")
    return Finding(Verdict.CRASH, detail)


def describe_exit(code: int) -> str:
    if code >= 0:
        return f"exited with status {code} instead of returning"
    try:
        number = signal.Signals(-code)
    except ValueError:
        return f"killed by signal {-code}"
    return f"killed by {number.name}: {_MEANINGS.get(number) or signal.strsignal(number)}"


def _pascal_ran_out(code: int, log: str) -> bool:
    said_so = re.search("Runtime error 203|EOutOfMemory", log)
    return code in (_PASCAL_HEAP_OVERFLOW, _PASCAL_EXCEPTION) and bool(said_so)
