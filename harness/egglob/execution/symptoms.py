"""Recognise which limit or guard a dying entry or compiler ran into.

Such a program leaves only a signal, an errno and its last output. They are turned into values here,
and nowhere else.
"""

import os
import re
import signal
from collections.abc import Collection, Mapping
from enum import Enum


class Symptom(Enum):
    """A sign of a limit or guard. Its value is a pattern for how programs and libc report it."""

    NO_MEMORY = "annot allocate memory|memory exhausted|out of memory|memory allocation of"
    TABLES_DO_NOT_LOAD = "map zero-fill|failed to map segment"
    TABLES_DO_NOT_LINK = "relocation truncated to fit|relocation .{0,200} out of range"
    NO_THREAD = "temporarily unavailable|can't start new thread"
    KILLED = "CPU time limit|Killed"
    SEGFAULT = "Segmentation fault"
    STACK_NOT_RAISED = "raise maximum limit|exceeds maximum limit"
    TOO_MANY_FILES = "Too many open files"
    FILE_TOO_LARGE = "File too large|File size limit"
    CALL_REFUSED = "Operation not permitted"
    FILE_REFUSED = "Permission denied"
    IMPORT_FAILED = "ModuleNotFoundError|ImportError"
    NOT_FOUND = "No module named|attempted relative import|FileNotFoundError"


# By the names under which sandbox/ reports a limit that is lower than the rules promise.
_SYMPTOMS_OF = {
    "AS": {Symptom.NO_MEMORY, Symptom.TABLES_DO_NOT_LOAD},
    "DATA": {Symptom.NO_MEMORY, Symptom.TABLES_DO_NOT_LOAD},
    "CPU": {Symptom.KILLED},
    "NOFILE": {Symptom.TOO_MANY_FILES},
    "FSIZE": {Symptom.FILE_TOO_LARGE},
    "NPROC": {Symptom.NO_THREAD},
    "STACK": {Symptom.SEGFAULT, Symptom.STACK_NOT_RAISED},
    "STACK_GROWTH": {Symptom.STACK_NOT_RAISED},
    "READING": {Symptom.FILE_REFUSED, Symptom.IMPORT_FAILED},
}


def symptoms_of(output: str, status: int = 0, errno: int = 0) -> set[Symptom]:
    """The symptoms in a program's last output, errno and exit status (negative for a signal)."""
    texts = [output, os.strerror(errno)]
    if status < 0:
        texts.append(signal.strsignal(-status) or "")
    return {symptom for symptom in Symptom if re.search(symptom.value, "\n".join(texts))}


def shortfall_behind(symptoms: Collection[Symptom], shortfalls: Mapping[str, str]) -> str:
    """The first of the machine's shortfalls that could cause one of these symptoms, or ""."""
    fitting = (name for name in shortfalls if _SYMPTOMS_OF[name].intersection(symptoms))
    return shortfalls.get(next(fitting, ""), "")
