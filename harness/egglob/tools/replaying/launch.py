"""Start program.py on an attempt, and say how its findings stand to the stored ones."""

import os
import shlex
import subprocess
import sys
import time

from egglob.errors import InputError, JudgeError
from egglob.execution.sandbox.scratch import scratch_folder
from egglob.execution.worker.cause_of_death import describe_exit
from egglob.model import Finding, Verdict
from egglob.output.terminal import BAD_INPUT, say
from egglob.tools.commands import egglob_command, positional
from egglob.tools.stored_attempt import StoredAttempt

_PROGRAM = (sys.executable, "-P", "-m", "egglob.replay")  # -P: no module of the working folder


def launch(
    attempt: StoredAttempt, source: str | None, unoptimised: bool, pdb: bool, step: bool
) -> Verdict:
    """In a process of its own, which may die. Returns the verdict on the last puzzle it reached."""
    switches = {"--unoptimised": unoptimised, "--post-mortem": pdb, "--pdb": step}
    options = [switch for switch, is_on in switches.items() if is_on]
    options += [] if pdb or step else ["--timed"]
    options += [f"--source={source}"] if source else []
    with scratch_folder() as folder:
        outcome = folder / "outcome"
        command = [*_PROGRAM, f"--outcome={outcome}", *options, *_target(attempt)]
        status = subprocess.call(command, env=os.environ | {"PYTHONHASHSEED": "0"})
        if not outcome.exists():
            kind = InputError if status == BAD_INPUT else JudgeError
            raise kind(f"{attempt.entry.name} could not be replayed")
        puzzle, *verdict = outcome.read_text().split()
        spent_s, limit_s = time.time() - outcome.stat().st_mtime, attempt.rules.time_limit_s
    if verdict:
        return Verdict(verdict[0])
    found = Finding(Verdict.CRASH, describe_exit(status))
    if "--timed" in options and spent_s >= limit_s:
        found = Finding(Verdict.TIMEOUT, f"did not return within {limit_s:g} s")
    if not (step and status == 0):  # the user quit
        say(compared(attempt, int(puzzle), found))
    return found.verdict


def compared(attempt: StoredAttempt, puzzle: int, found: Finding) -> str:
    stored, points = attempt.row_for(puzzle), attempt.game.nouns.points
    outcome = found.detail or f"{found.word_points:,.10g} {points}"
    line = f"puzzle {puzzle}: {found.verdict}: {outcome}"
    if found.verdict != stored["verdict"]:
        return f"{line}. This differs from the stored verdict, {stored['verdict']}"
    if found.word_points != stored["word_points"]:
        return f"{line}. This differs from the stored {stored['word_points']:,.10g}"
    return line


def replay_commands(attempt: StoredAttempt) -> str:
    """The commands that replay an attempt: plainly, and under a debugger."""
    target = _target(attempt)
    if attempt.entry.source.language != "python":
        function, earlier = attempt.game.signature.name, attempt.earlier_calls()
        orders = ["set breakpoint pending on", f"break {function}", f"ignore 1 {earlier}", "run"]
        gdb = ["gdb", "-q", *(part for order in orders for part in ("-ex", order)), "--args"]
        where = "gdb, stopping at the start of this puzzle's last call"
        debugging = shlex.join([*gdb, *_PROGRAM, "--unoptimised", *target])
    elif attempt.row["verdict"] == Verdict.CRASH:
        where, debugging = (
            "pdb, stopping at the exception",
            egglob_command("replay", "--pdb", *target),
        )
    else:
        where = "pdb, stopping at the start of this puzzle's last call"
        debugging = egglob_command("replay", "--step", *target)
    return (
        "Replay the sequence up to this puzzle. This runs the entry unconfined:\n"
        f"  {egglob_command('replay', *target)}\nUnder {where}:\n  {debugging}"
    )


def _target(attempt: StoredAttempt) -> list[str]:
    heat = [] if attempt.counts else ["--heat", str(attempt.heat)]
    return [*heat, *positional(attempt.run.folder, attempt.entry.name, attempt.puzzle.number)]
