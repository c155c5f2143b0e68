"""Name the cap or the guard behind an entry's death, where its own last words don't."""

import re
from dataclasses import replace

from egglob.execution.sandbox.inherited import OPEN_FILES
from egglob.execution.sandbox.scratch import SCRATCH_BYTES
from egglob.model import Finding, Rules

_NO_PROCESSES = (
    "the confinement refused a system call: an entry may start no process and open no socket,"
    " which rules out subprocess, multiprocessing and asyncio. For a pool of threads, use"
    " concurrent.futures.ThreadPoolExecutor"
)


def with_cap_named(death: Finding, log: str, rules: Rules, *, lone: bool) -> Finding:
    """A `lone` entry is one file."""
    address_space = f"the address space is capped at {rules.address_space_mb:,} MB, by memory_mb"
    notes = {
        "cannot map zero-fill|failed to map segment": f"{address_space}, and static tables count",
        "allocation was refused|can't start new thread": address_space,
        "Operation not permitted": _NO_PROCESSES,
        "Permission denied": "an entry may read only its own files and installed software, but no"
        " installed solver; and write only in its working folder",
        "Too many open files": f"open files are capped at {OPEN_FILES}",
        "SIGXFSZ|File too large": f"files are capped at {SCRATCH_BYTES >> 20} MB",
    }
    if "multiprocessing" in death.detail:  # it first asks for a semaphore, which is a file
        notes["Permission denied"] = _NO_PROCESSES
    if lone:
        notes["No module named|FileNotFoundError|attempted relative import"] = (
            "this entry is one file; if what it lacks lies beside it, enter the folder instead"
        )
    # A traceback's own lines of code prove nothing, nor does what it printed long ago.
    lines = death.detail.splitlines() or [""]
    last_words = "\n".join([lines[0], lines[-1], log[-200:] if len(lines) == 1 else ""])
    note = next((note for symptom, note in notes.items() if re.search(symptom, last_words)), "")
    return replace(death, detail=f"{death.detail} ({note})") if note else death
