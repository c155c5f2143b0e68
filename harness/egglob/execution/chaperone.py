"""Run a compiler in a jail, and end it with all its children if the judge dies.

PR_SET_PDEATHSIG would reach the compiler's driver, but not the programs that it starts.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

from egglob.execution.jail import Jail


def end_group_after(judge: int) -> None:
    """Start a thread that kills this process group once `judge` is no longer our parent."""

    def watch() -> None:
        while os.getppid() == judge:
            time.sleep(0.2)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def main(orders_file: Path) -> int:
    orders = json.loads(orders_file.read_text())
    orders_file.unlink()
    compiler = subprocess.Popen(orders["run"], preexec_fn=Jail(**orders["jail"]).enter)
    end_group_after(orders["judge"])  # only now: a preexec_fn is not safe beside threads
    return 1 if compiler.wait() else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
