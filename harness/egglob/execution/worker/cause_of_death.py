"""Say why a worker died, and which cap or guard it met."""

import builtins
import errno
import os
import re
import signal
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from egglob.execution.sandbox.inherited import OPEN_FILES, PROGRAM_STACK_BYTES, STACK_BYTES
from egglob.execution.sandbox.scratch import SCRATCH_BYTES
from egglob.execution.symptoms import Symptom, symptoms_of
from egglob.execution.worker.protocol import Control
from egglob.model import Cause, Finding, Rules, Verdict

_MEANINGS = {
    signal.SIGSEGV: "a bad pointer, or a write to read-only memory",
    signal.SIGABRT: "abort(), a failed assertion, a panic or an uncaught exception",
    signal.SIGFPE: "a division by zero",
    signal.SIGSYS: "a forbidden kind of system call",
}
_STACK_OVERFLOW = (
    "killed by SIGSEGV: it seems to be a stack overflow, from deep recursion or a large local"
    " array. The stack is capped at {} MB, unless the entry raises that"
)
_NO_PROCESSES = (
    "the confinement refused a system call: an entry may start no process and open no socket,"
    " which rules out subprocess, multiprocessing and asyncio. For a pool of threads, use"
    " concurrent.futures.ThreadPoolExecutor"
)
# Free Pascal leaves errno alone when an allocation fails. It exits with one of these.
_PASCAL_HEAP_OVERFLOW, _PASCAL_EXCEPTION = 203, 217
_LOG_TAIL = 200  # characters of the log; what it printed earlier proves nothing


class Death(NamedTuple):
    finding: Finding
    symptoms: set[Symptom]


def cause_of_death(status: int, control: Control, log: str, is_program: bool) -> Death:
    """Work out why a worker died, from its wait() status, its control block and its log.

    An entry can forge all three, but gets the same penalty.
    """
    if os.WIFSTOPPED(status):
        return Death(_crash(Cause.SIGNAL, "stopped itself instead of returning"), set())
    code = os.waitstatus_to_exitcode(status)
    if message := control.message.decode(errors="replace"):
        finding = _from_exception(control.exception.decode(errors="replace"), message)
        # A traceback quotes the entry's code, which may hold any words.
        symptoms = symptoms_of(re.sub(r"(?m)^  .*", "", message))
    else:
        finding = _from_exit_code(code, control.awaits_signal, is_program)
        symptoms = symptoms_of(log[-_LOG_TAIL:], code, errno.EPERM if control.was_refused else 0)
    if control.out_of_memory or _pascal_ran_out(code, log):
        reason = ", then: ".join(filter(None, ["an allocation was refused", finding.reason]))
        memory = replace(finding, verdict=Verdict.MEMORY, cause=Cause.ALLOCATION_REFUSED)
        return Death(replace(memory, reason=reason), symptoms | {Symptom.NO_MEMORY})
    return Death(finding, symptoms)


def hint_for(death: Death, rules: Rules, files: Collection[str]) -> str:
    """The cap or the guard that explains a death, or "". `files` are the entry's."""
    address_space = f"the address space is capped at {rules.address_space_mb:,} MB, by memory_mb"
    hints = {
        Symptom.TABLES_DO_NOT_LOAD: f"{address_space}, and static tables count",
        Symptom.NO_MEMORY: address_space,
        Symptom.NO_THREAD: address_space,
        Symptom.CALL_REFUSED: _NO_PROCESSES,
        Symptom.FILE_REFUSED: "an entry may read only its own files and installed software, but no"
        " installed solver; and write only in its working folder",
        Symptom.TOO_MANY_FILES: f"open files are capped at {OPEN_FILES}",
        Symptom.FILE_TOO_LARGE: f"files are capped at {SCRATCH_BYTES >> 20} MB",
    }
    if "multiprocessing" in death.finding.quote:  # it first asks for a semaphore, which is a file
        hints[Symptom.FILE_REFUSED] = _NO_PROCESSES
    if len(files) == 1:
        hints[Symptom.NOT_FOUND] = (
            "this entry is one file; if what it lacks lies beside it, enter the folder instead"
        )
    return next((hint for symptom, hint in hints.items() if symptom in death.symptoms), "")


def _from_exception(exception: str, message: str) -> Finding:
    if not exception:
        return replace(_crash(Cause.NO_FUNCTION, ""), quote=message)
    # Show only a built-in exception's name, since any other could identify the author.
    reason = f"raised {exception if hasattr(builtins, exception) else 'an exception'}"
    frames = message.rpartition("\n")[0]
    return replace(_crash(Cause.EXCEPTION, reason), quote=message, place=frames)


def _from_exit_code(code: int, overflowed: bool, is_program: bool) -> Finding:
    if code >= 0:
        instead = ", and not 0" if is_program else " instead of returning"
        return _crash(Cause.EXIT, f"exited with status {code}{instead}")
    if code == -signal.SIGSEGV and overflowed:
        cap = PROGRAM_STACK_BYTES if is_program else STACK_BYTES
        return _crash(Cause.STACK_OVERFLOW, _STACK_OVERFLOW.format(cap >> 20))
    try:
        number = signal.Signals(-code)
    except ValueError:
        return _crash(Cause.SIGNAL, f"killed by signal {-code}")
    meaning = _MEANINGS.get(number) or signal.strsignal(number)
    return _crash(Cause.SIGNAL, f"killed by {number.name}: {meaning}")


def _crash(cause: Cause, reason: str) -> Finding:
    return Finding(Verdict.CRASH, reason, cause=cause)


def _pascal_ran_out(code: int, log: str) -> bool:
    said_so = re.search("Runtime error 203|EOutOfMemory", log)
    return code in (_PASCAL_HEAP_OVERFLOW, _PASCAL_EXCEPTION) and bool(said_so)
