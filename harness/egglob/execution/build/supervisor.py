"""Run a compiler in a jail, and end it with all its children if the judge dies.

PR_SET_PDEATHSIG would reach the compiler's driver, but not the programs that it starts.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from egglob.execution.sandbox.jail import Jail


def main() -> None:
    """Prints a mark for each run, F if it failed; or else why the compiler could not do its job."""
    orders_file = Path(sys.argv[1])
    orders = json.loads(orders_file.read_text())
    orders_file.unlink()
    jail = Jail(**orders["jail"])
    shortfalls = jail.set_limits()  # which the compiler inherits

    def enter() -> None:
        try:
            jail.enter()
        except Exception as error:  # Popen would hide what it was
            print(f"can't confine the compiler: {error}", flush=True)
            os._exit(1)

    marks = ""
    for command, output in orders["runs"]:
        # No thread watches the judge here, since a preexec_fn is not safe beside threads.
        with Path(output).open("wb") as file:
            compiler = subprocess.Popen(command, stdout=file, stderr=file, preexec_fn=enter)
        while compiler.poll() is None:
            if os.getppid() != orders["judge"]:
                os.killpg(0, signal.SIGKILL)
            time.sleep(0.005)
        if compiler.returncode < 0:  # clang does not say which signal
            with Path(output).open("a") as note:
                note.write(f"\nerror: {signal.strsignal(-compiler.returncode)}\n")
        printed = Path(output).read_text(errors="replace") if compiler.returncode else ""
        for cause in (c for symptom, c in shortfalls.items() if re.search(symptom, printed)):
            print(cause, flush=True)
            return
        marks += "F" if compiler.returncode else "."
        if compiler.returncode and not orders["all"]:
            break
    print(marks, end="")
