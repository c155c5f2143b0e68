"""Play a stored sequence again up to one puzzle, in this very process, for gdb or pdb.

Nothing is confined, limited or stored. Replay only code that you trust.
"""

import argparse
import contextlib
import os
import pdb
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from egglob.contest.naming import entry_named
from egglob.errors import InputError, JudgeError
from egglob.execution.build.builder import Build, build
from egglob.execution.build.languages import BY_NAME
from egglob.execution.build.toolchain import BuildError
from egglob.execution.context import Context
from egglob.execution.processes import memory_file
from egglob.execution.sandbox.policy import Sandbox
from egglob.execution.sandbox.scratch import scratch_folder
from egglob.execution.worker import plugins
from egglob.execution.worker.data_files import lend_data
from egglob.execution.worker.handle import entry_environment
from egglob.execution.worker.memory import map_guarded, map_unguarded
from egglob.execution.worker.protocol import MAX_ARGUMENTS, Region, lay_out
from egglob.output.terminal import BAD_INPUT, JUDGE_FAILED, say
from egglob.results.store.reader import StoredRun
from egglob.tools.stored_attempt import StoredAttempt


class _ThisProcess:
    """Stands in for a worker, with the same layout and the same guard pages."""

    def __init__(self, built: Build, regions: Sequence[Region], stop_after: int | None) -> None:
        """It enters pdb in the call that comes after `stop_after` others."""
        places, size = lay_out(regions)
        with memory_file(size) as descriptor:
            self.memory = map_unguarded(descriptor, regions)
            theirs, start = map_guarded(descriptor, regions)
        self.address: Mapping[str, int] = {r.name: start + p.start for r, p in places.items()}
        self.native, self._calls, self._stop_after = built.library is not None, 0, stop_after
        self._mapping, self._folder = theirs, str(built.sources)
        if built.library:
            self._plugin = plugins.load_native(str(built.library), built.signature)
        else:
            self._plugin = plugins.load_python(self._folder, built.main, built.signature, theirs)

    def prepare(self, *arguments: int, allowance_ns: int) -> None:
        self._plugin.prepare(*arguments)

    def call(self, *arguments: int) -> int:
        arguments += (0,) * (MAX_ARGUMENTS - len(arguments))
        self._calls += 1
        if self._calls - 1 == self._stop_after:
            result = pdb.Pdb(skip=["egglob.*"]).runcall(self._plugin.call, *arguments)
            if result is None:  # the user quit
                sys.exit()
        else:
            result = self._plugin.call(*arguments)
        plugins.flush_output()
        return result


def replay(attempt: StoredAttempt, source: str | None, unoptimised: bool, in_pdb: bool) -> None:
    game, rules, entry = attempt.game, attempt.rules, attempt.entry
    code = entry_named(source, game).source if source else entry.source
    if unoptimised:
        code = replace(code, flags=(*code.flags, *BY_NAME[code.language].unoptimised.split()))
    built = build(code, game.signature, Context(Sandbox.choose()), rules.load_limit_s)
    os.environ.update(entry_environment(built, entry.params, rules))
    sys.dont_write_bytecode = True  # the sources lie in the build cache

    with scratch_folder() as scratch, contextlib.chdir(scratch):
        lend_data(built, scratch)
        _play(attempt, built, in_pdb)


def _play(attempt: StoredAttempt, built: Build, in_pdb: bool) -> None:
    game, puzzles = attempt.game, attempt.lead_up()
    regions = game.memory(puzzles, native=built.library is not None).regions
    play = game.player(_ThisProcess(built, regions, attempt.earlier_calls() if in_pdb else None))
    for puzzle in puzzles:
        found = game.judge(puzzle, play(puzzle))
        outcome = found.detail or f"{found.word_points:,.10g} {game.nouns.points}"
        say(f"puzzle {puzzle.number}: {found.verdict}: {outcome}")


def replay_commands(attempt: StoredAttempt) -> str:
    """The commands that run this module on an attempt: plainly, and under a debugger."""
    python = [sys.executable, "-m", "egglob.replay"]
    target = [str(attempt.run.folder), attempt.entry.name, str(attempt.puzzle.number)]
    if any(argument.startswith("-") for argument in target):
        target.insert(0, "--")
    if not attempt.counts:
        target[:0] = ["--heat", str(attempt.heat)]
    if attempt.entry.source.language == "python":
        debugger, environment, debugging = "pdb", "PYTHONHASHSEED=0 ", [*python, "--pdb"]
    else:
        function, earlier = attempt.game.signature.name, attempt.earlier_calls()
        orders = ["set breakpoint pending on", f"break {function}", f"ignore 1 {earlier}", "run"]
        gdb = ["gdb", "-q", *(part for order in orders for part in ("-ex", order)), "--args"]
        debugger, environment, debugging = "gdb", "", [*gdb, *python, "--unoptimised"]
    return (
        "Replay the sequence up to this puzzle. This runs the entry unconfined:\n"
        f"  {environment}{shlex.join([*python, *target])}\n"
        f"Under {debugger}, stopping at the start of this puzzle's last call:\n"
        f"  {environment}{shlex.join([*debugging, *target])}"
    )


def main() -> None:
    parser = argparse.ArgumentParser("python -m egglob.replay", description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("entry", metavar="ENTRY")
    parser.add_argument("puzzle", metavar="PUZZLE", type=int)
    parser.add_argument("--heat", type=int, help="for an attempt that no longer counts")
    parser.add_argument("--source", metavar="PATH", help="play this in place of the stored code")
    parser.add_argument("--unoptimised", action="store_true", help="so that gdb sees variables")
    parser.add_argument("--pdb", action="store_true", help="stop at the start of the last call")
    asked = parser.parse_args()
    try:
        attempt = StoredAttempt(StoredRun(asked.folder), asked.entry, asked.puzzle, asked.heat)
        replay(attempt, asked.source, asked.unoptimised, asked.pdb)
    except (InputError, BuildError, plugins.LoadError) as error:
        say(f"error: {error}")
        sys.exit(BAD_INPUT)
    except JudgeError as error:
        say(f"the judge failed: {error}")
        sys.exit(JUDGE_FAILED)
