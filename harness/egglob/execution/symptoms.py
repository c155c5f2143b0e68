"""Tell what a dying entry or compiler ran up against.

Such a program leaves only a signal, an errno and its last words. They are turned into values here,
and nowhere else.
"""

import os
import re
import signal
from collections.abc import Collection, Mapping
from enum import Enum


class Symptom(Enum):
    """Each value is a pattern for the words in which programs and libc report it."""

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


def symptoms_of(last_words: str, status: int = 0, errno: int = 0) -> set[Symptom]:
    """`status` is an exit status, which is negative for a signal."""
    said = [last_words, os.strerror(errno)]
    if status < 0:
        said.append(signal.strsignal(-status) or "")
    return {symptom for symptom in Symptom if re.search(symptom.value, "\n".join(said))}


def shortfall_behind(symptoms: Collection[Symptom], shortfalls: Mapping[str, str]) -> str:
    """The first of the machine's shortfalls that could cause one of these symptoms, or ""."""
    fitting = (name for name in shortfalls if _SYMPTOMS_OF[name].intersection(symptoms))
    return shortfalls.get(next(fitting, ""), "")
