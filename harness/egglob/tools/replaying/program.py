"""Play a stored sequence again up to one puzzle, in this very process, for gdb or pdb.

Nothing is confined, limited or stored, so it takes --sandbox off.
"""

import argparse
import contextlib
import os
import pdb
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from egglob.errors import InputError, JudgeError
from egglob.execution.build.builder import Build, build
from egglob.execution.build.toolchain import BuildError
from egglob.execution.context import Context
from egglob.execution.processes import memory_file
from egglob.execution.sandbox.policy import Sandbox
from egglob.execution.sandbox.scratch import scratch_folder
from egglob.execution.worker import plugins, python_plugin
from egglob.execution.worker.data_files import lend_data
from egglob.execution.worker.handle import entry_environment
from egglob.execution.worker.memory import map_guarded, map_unguarded
from egglob.execution.worker.protocol import MAX_ARGUMENTS, Region, lay_out
from egglob.judging.confinement import require_off
from egglob.model import Finding, Verdict
from egglob.output.terminal import BAD_INPUT, FAULT_FOUND, JUDGE_FAILED, say
from egglob.results.store.reader import StoredRun
from egglob.tools.replaying.confined import compared, entry_to_replay
from egglob.tools.stored_attempt import StoredAttempt


class _EntryRaisedError(Exception):
    """To tell the entry's exception from a game's."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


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
        signature = built.signature
        if built.library:
            loader = plugins.NativeLoader(
                str(built.library), signature.name, signature.linkage_advice
            )
            self._plugin = loader.load()
        else:
            with _entrys_code():
                self._plugin = python_plugin.PythonLoader(
                    self._folder, built.main, signature, theirs
                ).load()

    def is_touched(self, region: str, start: int) -> bool:
        return True

    def prepare(self, *arguments: int, allowance_ns: int) -> None:
        self._plugin.prepare(*arguments)

    def call(self, *arguments: int) -> int:
        arguments += (0,) * (MAX_ARGUMENTS - len(arguments))
        self._calls += 1
        stepping = self._calls - 1 == self._stop_after and not self.native
        with _entrys_code():
            if stepping:
                result = pdb.Pdb(skip=["egglob.*"]).runcall(self._plugin.call, *arguments)
            else:
                result = self._plugin.call(*arguments)
        if result is None:  # the user quit
            sys.exit()
        return int(result)


def replay(attempt: StoredAttempt, asked: argparse.Namespace) -> None:
    require_off(asked.sandbox, "a debugger")
    game, rules = attempt.game, attempt.rules
    entry = entry_to_replay(attempt, asked.source, asked.unoptimised)
    if entry.source.language != "python" and (asked.pdb or asked.post_mortem):
        say("warning: pdb is for Python; `egglob explain` gives the command for gdb")
    built = build(entry.source, game.signature, Context(Sandbox.choose()), rules.load_limit_s)
    os.environ.update(entry_environment(built, entry.params, rules, seed=1))
    sys.dont_write_bytecode = True  # the sources lie in the build cache
    say("warning: the sandbox is off, so the entry runs unconfined")

    with scratch_folder() as scratch, contextlib.chdir(scratch):
        lend_data(built, scratch)
        _play(attempt, built, asked)


def _play(attempt: StoredAttempt, built: Build, asked: argparse.Namespace) -> None:
    game, puzzles = attempt.game, attempt.lead_up()
    regions = game.memory(puzzles, native=built.library is not None).regions
    number, if_raised = puzzles[-1].number, Verdict.BUILD_ERROR

    def report(found: Finding) -> None:
        _note(asked.outcome, f"{number} {found.verdict}")
        say(compared(attempt, number, found))

    try:
        solver = _ThisProcess(built, regions, attempt.earlier_calls() if asked.pdb else None)
        play, if_raised = game.player(solver), Verdict.CRASH
        for puzzle in puzzles:
            _note(asked.outcome, str(number := puzzle.number))  # should the process die
            report(game.judge(puzzle, play(puzzle)))
    except _EntryRaisedError as raised:
        error = raised.error
        report(
            Finding(Verdict.MEMORY if isinstance(error, MemoryError) else if_raised, "an exception")
        )
        say(python_plugin.describe(error, str(built.sources)))
        if asked.pdb or asked.post_mortem:
            pdb.post_mortem(error.__traceback__)
        sys.exit(FAULT_FOUND)
    if asked.post_mortem and not asked.pdb:
        say("There was no exception to stop at; --step stops at the start of the last call.")


@contextlib.contextmanager
def _entrys_code() -> Iterator[None]:
    try:
        yield
    except plugins.LoadError:
        raise
    except (Exception, SystemExit) as error:
        raise _EntryRaisedError(error) from None
    finally:
        plugins.flush_output()


def _note(outcome: Path | None, text: str) -> None:
    """For launch.py."""
    if outcome:
        outcome.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser("python -m egglob.replay", description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("entry", metavar="ENTRY")
    parser.add_argument("puzzle", metavar="PUZZLE", type=int)
    parser.add_argument("--heat", type=int, help="for an attempt that no longer counts")
    parser.add_argument("--source", metavar="PATH", help="play this in place of the stored code")
    parser.add_argument("--unoptimised", action="store_true", help="so that gdb sees variables")
    parser.add_argument(
        "--pdb", action="store_true", help="stop at the start of the last call, and at an exception"
    )
    parser.add_argument("--sandbox", metavar="off", help="or EGGLOB_SANDBOX; it must be off")
    # For `egglob replay`, which runs this.
    parser.add_argument("--post-mortem", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--outcome", type=Path, help=argparse.SUPPRESS)
    asked = parser.parse_args()
    try:
        replay(StoredAttempt(StoredRun(asked.folder), asked.entry, asked.puzzle, asked.heat), asked)
    except (InputError, BuildError, plugins.LoadError) as error:
        say(f"error: {error}")
        sys.exit(BAD_INPUT)
    except JudgeError as error:
        say(f"the judge failed: {error}")
        sys.exit(JUDGE_FAILED)
