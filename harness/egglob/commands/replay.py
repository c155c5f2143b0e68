"""`egglob replay`: play a stored sequence again up to one puzzle, and compare the findings."""

import shlex
import sys
from dataclasses import replace

from egglob.command_line import egglob_command, positional
from egglob.commands.aids import uncounted, with_flags
from egglob.commands.stored_attempt import StoredAttempt
from egglob.entries.naming import entry_named
from egglob.errors import InputError
from egglob.execution.build.languages import BY_NAME
from egglob.execution.context import Debugger, Diagnostics
from egglob.execution.failure import EntryFailedError
from egglob.execution.in_process import loaded_here
from egglob.figures import figure, puzzle_called
from egglob.judging.confinement import require_off, sandbox_for
from egglob.judging.executors import LocalCores
from egglob.judging.heat import Heat
from egglob.judging.memory import Played, play_in_memory
from egglob.model import Entry, Finding, PuzzleSequence, Verdict
from egglob.output.escaping import gist
from egglob.output.terminal import say, show

_UNCONFINED = ("--sandbox", "off")


def entry_to_replay(stored: StoredAttempt, source: str | None, unoptimised: bool) -> Entry:
    entry = stored.entry
    if source:
        entry = replace(entry_named(source, stored.game), name=entry.name, params=entry.params)
    if unoptimised and entry.source.language:
        entry = with_flags(entry, BY_NAME[entry.source.language].unoptimised.split())
    return entry


def replay(stored: StoredAttempt, entry: Entry, mode: str | None, pdb: bool, step: bool) -> Verdict:
    """Play it as a contest would. Returns the verdict on the last puzzle that it reached."""
    debugger, rules = None, stored.rules
    if pdb or step:
        require_off(mode, "a debugger")
        if entry.source.language != "python":
            raise InputError("pdb is for Python; `egglob explain` gives the command for gdb")
        debugger = Debugger(stored.earlier_calls() + 1 if step else 0, post_mortem=pdb)
        rules = uncounted(rules, "a debugger")

    def has_died(played: Played) -> bool:
        played.require_judged()
        again = played.attempt
        if again.log:
            show(again.log)
        say(_against_stored(stored, again.puzzle, again.finding))
        return again.answer is None

    sequence = PuzzleSequence(stored.row["sequence"], tuple(stored.lead_up()))
    diagnostics = Diagnostics(whole_log=True, debugger=debugger)
    heat = Heat(stored.game.ref, (entry,), sequence, rules, diagnostics=diagnostics)
    cores = LocalCores(sandbox_for([entry], mode, [str(stored.run.folder)]))
    *_, last = play_in_memory([heat], cores, has_died)
    if pdb and not step and last.attempt.answer:
        say("There was no exception to stop at; --step stops at the start of the last call.")
    return last.verdict


def replay_in_process(stored: StoredAttempt, entry: Entry, mode: str | None) -> Verdict:
    """Play it in this process, for a debugger such as gdb, which has to start that."""
    require_off(mode, "a debugger")
    say("warning: the sandbox is off, so the entry runs unconfined")
    game, puzzles = stored.game, stored.lead_up()
    regions = game.memory(puzzles, native=entry.source.language != "python").regions
    with loaded_here(
        entry, game.signature, regions, uncounted(stored.rules, "a debugger")
    ) as solver:
        play = game.player(solver)
        for puzzle in puzzles:
            try:
                finding = game.finding(puzzle, play(puzzle))
            except EntryFailedError as error:
                say(_against_stored(stored, puzzle.number, error.finding))
                return error.finding.verdict
            say(_against_stored(stored, puzzle.number, finding))
    return finding.verdict


def replay_commands(stored: StoredAttempt) -> str:
    """The commands that replay an attempt: plainly, and under a debugger."""
    heat = [] if stored.counts else ["--heat", str(stored.heat)]
    target = [*heat, *positional(stored.run.folder, stored.entry.name, stored.puzzle.number)]
    is_program = stored.game.signature.is_program
    what = "this puzzle" if is_program else "the sequence up to this puzzle"
    where = "as it starts" if is_program else "at the start of this puzzle's last call"
    if stored.entry.source.language != "python":
        function, earlier = stored.game.signature.name, stored.earlier_calls()
        orders = ["set breakpoint pending on", f"break {function}", f"ignore 1 {earlier}", "run"]
        if is_program:
            orders = ["catch exec", "run", "break main", "continue"]
        gdb = ["gdb", "-q", *(part for order in orders for part in ("-ex", order)), "--args"]
        egglob = [sys.executable, "-P", "-m", "egglob"]  # -P: no module of the working folder
        options = [*_UNCONFINED, "--in-process", "--unoptimised"]
        debugger, command = "gdb", shlex.join([*gdb, *egglob, "replay", *options, *target])
    else:
        crashed = stored.row["verdict"] == Verdict.CRASH
        where, option = ("at the exception", "--pdb") if crashed else (where, "--step")
        debugger, command = "pdb", egglob_command("replay", *_UNCONFINED, option, *target)
    return (
        f"Replay {what}:\n  {egglob_command('replay', *target)}\n"
        f"Under {debugger}, stopping {where}. This runs the entry unconfined:\n  {command}"
    )


def _against_stored(stored: StoredAttempt, puzzle: int, found: Finding) -> str:
    """A line on a new finding, which says if it differs from the stored one."""
    row = stored.row_for(puzzle)
    outcome = gist(found.detail) or stored.nouns.amount(found.word_points)
    line = f"{puzzle_called(puzzle, row['puzzle_name'])}: {found.verdict}: {outcome}"
    if found.verdict != row["verdict"]:
        line += f". This differs from the stored verdict, {row['verdict']}"
    elif found.word_points != row["word_points"]:
        line += f". This differs from the stored {figure(row['word_points'])}"
    return f"{line}\n{found.detail}" if "\n" in found.detail else line
