"""Play a stored sequence again up to one puzzle, in this very process, for gdb or pdb.

Nothing is confined, limited or stored. Replay only code that you trust.
"""

import argparse
import os
import pdb
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from egglob.contest.submissions import entry_named
from egglob.errors import InputError
from egglob.execution.build.builder import Build, build
from egglob.execution.build.languages import BY_NAME
from egglob.execution.build.toolchain import BuildError
from egglob.execution.context import Context
from egglob.execution.processes import memory_file
from egglob.execution.sandbox.policy import Sandbox
from egglob.execution.worker import plugins
from egglob.execution.worker.handle import Outcome, entry_environment
from egglob.execution.worker.memory import map_guarded, map_unguarded
from egglob.execution.worker.protocol import MAX_ARGUMENTS, Region, lay_out
from egglob.games.words.callers import caller_for
from egglob.model import Timing
from egglob.output.terminal import BAD_INPUT, say
from egglob.results.store.reader import StoredRun
from egglob.tools.explain import StoredAttempt


class _ThisProcess:
    """Stands in for a worker, with the same layout and the same guard pages."""

    def __init__(self, built: Build, regions: Sequence[Region]) -> None:
        places, size = lay_out(regions)
        with memory_file(size) as descriptor:
            self.memory = map_unguarded(descriptor, regions)
            theirs, start = map_guarded(descriptor, regions)
        self.address: Mapping[str, int] = {r.name: start + p.start for r, p in places.items()}
        self.break_on_entry = False
        self._mapping, self._folder = theirs, str(built.sources)
        if built.library:
            self._plugin = plugins.load_native(str(built.library), built.signature)
        else:
            self._plugin = plugins.load_python(self._folder, built.main, built.signature, theirs)

    def prepare(self, *arguments: int, allowance_ns: int) -> Outcome:
        self._plugin.prepare(*arguments)
        return Outcome(Timing())

    def call(self, *arguments: int) -> Outcome:
        arguments += (0,) * (MAX_ARGUMENTS - len(arguments))
        if self.break_on_entry:
            result = pdb.Pdb(skip=["egglob.*"]).runcall(self._plugin.call, *arguments)
            if result is None:  # the user quit
                sys.exit()
        else:
            result = self._plugin.call(*arguments)
        plugins.flush_output()
        return Outcome(Timing(), result)


def replay(attempt: StoredAttempt, source: str | None, unoptimised: bool, in_pdb: bool) -> None:
    run, entry = attempt.run, attempt.entry
    code = entry_named(source, run.game).source if source else entry.source
    if unoptimised:
        code = replace(code, flags=(*code.flags, *BY_NAME[code.language].unoptimised.split()))
    built = build(code, run.game.signature, Context(Sandbox.choose()), run.rules.load_limit_s)
    os.environ.update(entry_environment(built, entry.params, run.rules))
    sys.dont_write_bytecode = True  # the sources lie in the build cache

    puzzles, caller_type = attempt.lead_up(), caller_for(built)
    process = _ThisProcess(built, caller_type.regions({p.word_list for p in puzzles}))
    caller = caller_type(process, run.game)
    for puzzle in puzzles:
        process.break_on_entry = in_pdb and puzzle is puzzles[-1]
        _, answer = caller.call(puzzle)
        assert answer is not None  # a failure here is this process's own
        found = run.game.judge(puzzle, answer)
        outcome = found.detail or f"{found.word_points:,.10g} word points"
        say(f"puzzle {puzzle.number}: {found.verdict}: {outcome}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m egglob.replay", description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("entry", metavar="ENTRY")
    parser.add_argument("puzzle", metavar="PUZZLE", type=int)
    parser.add_argument("--source", metavar="PATH", help="play this in place of the stored code")
    parser.add_argument("--unoptimised", action="store_true", help="so that gdb sees variables")
    parser.add_argument("--pdb", action="store_true", help="stop at the start of the last call")
    asked = parser.parse_args()
    try:
        attempt = StoredAttempt(StoredRun(asked.folder), asked.entry, asked.puzzle)
        replay(attempt, asked.source, asked.unoptimised, asked.pdb)
    except (InputError, BuildError, plugins.LoadError) as error:
        say(f"error: {error}")
        sys.exit(BAD_INPUT)
