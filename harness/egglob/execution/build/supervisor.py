"""Run a compiler in a jail, and end it with all its children if the judge dies.

PR_SET_PDEATHSIG would reach the compiler's driver, but not the programs that it starts. A build
starts this twice, and with subprocess and json it would take 1.5x as long to start (start_up.py).
"""

import marshal
import os
import sys
import time

from egglob.execution.sandbox.inherited import IGNORED_BY_PYTHON, reset_signals, signal
from egglob.execution.sandbox.jail import Jail


def main() -> None:
    """Run the commands. Print their exit statuses, and the limits that fall short."""
    with open(sys.argv[1], "rb") as file:
        config = marshal.loads(file.read())
    os.unlink(file.name)
    jail = Jail(**config["jail"])
    shortfalls = jail.set_limits()  # the compiler inherits them
    reset_signals()

    statuses = []
    for command, output in config["commands"]:
        if not (compiler := os.fork()):
            _exec_confined(command, output, jail)
        while not (ended := os.waitpid(compiler, os.WNOHANG))[0]:
            if os.getppid() != config["judge"]:
                os.killpg(0, signal.SIGKILL)
            time.sleep(0.002)
        statuses.append(os.waitstatus_to_exitcode(ended[1]))
    print(ascii([statuses, shortfalls]))


def _exec_confined(command: list[str], output: str, jail: Jail) -> None:
    to_judge = os.dup(1)  # exec closes it
    try:
        file = os.open(output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
        os.dup2(file, 1)
        os.dup2(file, 2)
        for number in IGNORED_BY_PYTHON:
            signal.signal(number, signal.SIG_DFL)
        jail.enter()
        os.execvp(command[0], command)
    except Exception as error:
        os.write(to_judge, os.fsencode(f"{command[0]}: {error}\n"))
    finally:
        os._exit(1)
