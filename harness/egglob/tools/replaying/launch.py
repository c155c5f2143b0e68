"""Start program.py on an attempt under pdb, or give the commands that replay it."""

import os
import shlex
import subprocess
import sys

from egglob.errors import InputError, JudgeError
from egglob.execution.sandbox.scratch import scratch_folder
from egglob.execution.worker.cause_of_death import describe_exit
from egglob.model import Finding, Verdict
from egglob.output.terminal import BAD_INPUT, say
from egglob.tools.commands import egglob_command, positional
from egglob.tools.replaying.confined import compared
from egglob.tools.stored_attempt import StoredAttempt

_PROGRAM = (sys.executable, "-P", "-m", "egglob.replay")  # -P: no module of the working folder
_UNCONFINED = ("--sandbox", "off")


def launch(
    attempt: StoredAttempt, source: str | None, unoptimised: bool, pdb: bool, step: bool
) -> Verdict:
    """In a process of its own, which may die. Returns the verdict on the last puzzle it reached."""
    switches = {"--unoptimised": unoptimised, "--post-mortem": pdb, "--pdb": step}
    options = [switch for switch, is_on in switches.items() if is_on]
    options += [f"--source={source}"] if source else []
    with scratch_folder() as folder:
        outcome = folder / "outcome"
        command = [*_PROGRAM, *_UNCONFINED, f"--outcome={outcome}", *options, *_target(attempt)]
        status = subprocess.call(command, env=os.environ | {"PYTHONHASHSEED": "0"})
        if not outcome.exists():
            kind = InputError if status == BAD_INPUT else JudgeError
            raise kind(f"{attempt.entry.name} could not be replayed")
        puzzle, *verdict = outcome.read_text().split()
    if verdict:
        return Verdict(verdict[0])
    found = Finding(Verdict.CRASH, describe_exit(status))
    if not (step and status == 0):  # the user quit
        say(compared(attempt, int(puzzle), found))
    return found.verdict


def replay_commands(attempt: StoredAttempt) -> str:
    """The commands that replay an attempt: plainly, and under a debugger."""
    target = _target(attempt)
    if attempt.entry.source.language != "python":
        function, earlier = attempt.game.signature.name, attempt.earlier_calls()
        orders = ["set breakpoint pending on", f"break {function}", f"ignore 1 {earlier}", "run"]
        gdb = ["gdb", "-q", *(part for order in orders for part in ("-ex", order)), "--args"]
        where = "gdb, stopping at the start of this puzzle's last call"
        debugging = shlex.join([*gdb, *_PROGRAM, *_UNCONFINED, "--unoptimised", *target])
    elif attempt.row["verdict"] == Verdict.CRASH:
        where, debugging = (
            "pdb, stopping at the exception",
            egglob_command("replay", *_UNCONFINED, "--pdb", *target),
        )
    else:
        where = "pdb, stopping at the start of this puzzle's last call"
        debugging = egglob_command("replay", *_UNCONFINED, "--step", *target)
    return (
        "Replay the sequence up to this puzzle:\n"
        f"  {egglob_command('replay', *target)}\n"
        f"Under {where}. This runs the entry unconfined:\n  {debugging}"
    )


def _target(attempt: StoredAttempt) -> list[str]:
    heat = [] if attempt.counts else ["--heat", str(attempt.heat)]
    return [*heat, *positional(attempt.run.folder, attempt.entry.name, attempt.puzzle.number)]
