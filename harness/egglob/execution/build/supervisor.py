"""Run a compiler in a jail, and end it with all its children if the judge dies.

PR_SET_PDEATHSIG would reach the compiler's driver, but not the programs that it starts.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from egglob.execution.sandbox.jail import Jail


def main() -> None:
    """Print each command's exit status, and the limits that this machine sets too low, as JSON."""
    orders_file = Path(sys.argv[1])
    orders = json.loads(orders_file.read_text())
    orders_file.unlink()
    jail = Jail(**orders["jail"])
    shortfalls = jail.set_limits()  # the compiler inherits them

    def enter() -> None:
        try:
            jail.enter()
        except Exception as error:  # Popen would hide what it was
            print(f"can't confine the compiler: {error}", flush=True)
            os._exit(1)

    statuses = []
    for command, output in orders["commands"]:
        # No thread watches the judge here, since a preexec_fn is not safe beside threads.
        with Path(output).open("wb") as file:
            compiler = subprocess.Popen(command, stdout=file, stderr=file, preexec_fn=enter)
        while compiler.poll() is None:
            if os.getppid() != orders["judge"]:
                os.killpg(0, signal.SIGKILL)
            time.sleep(0.005)
        statuses.append(compiler.returncode)
    print(json.dumps([statuses, shortfalls]))
