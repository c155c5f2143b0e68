"""Play one entry through one sequence."""

import contextlib
import functools
import importlib.metadata
import platform
from collections.abc import Callable
from dataclasses import dataclass, replace

from egglob.errors import JudgeError, ShortageError
from egglob.execution.build.builder import build
from egglob.execution.build.cures import keep_advice
from egglob.execution.build.eviction import in_use
from egglob.execution.build.toolchain import BuildError
from egglob.execution.context import Context, StoppedError
from egglob.execution.cores import pinned, usable_cores
from egglob.execution.failure import EntryFailedError
from egglob.execution.preload import GAP, can_read_real_time
from egglob.execution.stopwatch import stopwatch_for
from egglob.execution.worker.handle import Outcome, Worker, WorkerSpec
from egglob.execution.worker.solver import TimedSolver
from egglob.games.interface import game_bug
from egglob.games.registry import load_game
from egglob.model import (
    Answer,
    Attempt,
    Cause,
    Entry,
    Finding,
    GameRef,
    Phase,
    Puzzle,
    PuzzleSequence,
    Rules,
    Setup,
    Verdict,
)
from egglob.output.escaping import inert


@dataclass(frozen=True, slots=True)
class _LoadedWorker:
    worker: Worker
    solver: TimedSolver
    play: Callable[[Puzzle], Answer]


class Play:
    """Builds an entry and makes its attempts, replacing its worker whenever that fails."""

    def __init__(
        self,
        game: GameRef,
        entry: Entry,
        sequence: PuzzleSequence,
        rules: Rules,
        seed: int,
        context: Context,
    ) -> None:
        self._game, self._entry, self._sequence = load_game(game), entry, sequence
        self._rules, self._seed = rules, seed
        self._stopwatch = stopwatch_for(rules)
        self._is_program = self._game.signature.is_program
        self._worker_class = (
            self._stopwatch.program_worker if self._is_program else self._stopwatch.worker
        )
        self._context = self._stopwatch.for_building(context)
        self._cores = usable_cores()
        self._cleanup = contextlib.ExitStack()
        self._setup = _setup(context, rules)
        self._running: _LoadedWorker | None = None
        self._loaded: Outcome | None = None  # until an attempt has recorded it
        self._lasting_failure: Finding | None = None  # for every later puzzle

    def build(self, heat_cleanup: contextlib.ExitStack) -> None:
        """Build the entry, and keep the build in the cache until `heat_cleanup` closes."""
        entry, limit_s = self._entry, self._rules.load_limit_s
        try:
            built = build(entry.source, self._game.signature, self._context, limit_s)
        except BuildError as error:
            self._fail_to_build(error.finding)
            return
        except ShortageError:
            raise
        except JudgeError as error:
            failure = Finding(Verdict.JUDGE_ERROR, cause=Cause.MACHINE, quote=str(error))
            self._lasting_failure = replace(failure, phase=Phase.BUILDING)
            return
        heat_cleanup.enter_context(in_use(built.cache.path))
        memory = self._game.memory(self._sequence.puzzles, native=built.library is not None)
        preload = self._stopwatch.preload(self._context)
        gaps = [self._setup.not_enforced, GAP if preload is None else ""]
        self._spec = WorkerSpec(
            built, entry.params, memory, self._rules, self._seed, self._context, preload or b""
        )
        left_out = [*(f"{folder}/" for folder in entry.left_out), *built.compiled.left_out]
        self._setup = replace(
            self._setup,
            toolchain=self._stopwatch.toolchain(built),
            build_log=built.compiled.warnings,
            left_out=inert(", ".join(left_out)),
            not_enforced="; ".join(filter(None, gaps)),
            reads_real_time=GAP in gaps or (bool(preload) and can_read_real_time(entry.source)),
        )

    def load(self) -> None:
        """Start the first worker. If the entry does not load, every attempt is a `build_error`."""
        failure = None if self._lasting_failure else self._start_worker()
        if failure and failure.verdict is not Verdict.JUDGE_ERROR:
            self._fail_to_build(failure)

    def attempt(self, puzzle: Puzzle) -> Attempt:
        """Play and judge one puzzle, on a new worker if the last one failed."""
        # A failure to reload is a penalty and not a build_error, which would unrank the entry.
        restarted = not (self._running or self._lasting_failure)
        failure = self._start_worker() if restarted else self._lasting_failure
        attempt = Attempt(puzzle.number, failure, self._setup) if failure else self._play(puzzle)
        if self._loaded is None:
            return attempt
        loaded, self._loaded = self._loaded, None
        load_ns, log = loaded.timing.charged_ns, loaded.log + attempt.log
        restarted = restarted and not self._is_program  # which has no storage to lose
        return replace(attempt, load_ns=load_ns, restarted=restarted, log=log)

    def close(self) -> None:
        self._running = None
        self._cleanup.close()

    def _fail_to_build(self, failure: Finding) -> None:
        hint = "; ".join(filter(None, [failure.hint, inert(keep_advice(self._entry.left_out))]))
        self._lasting_failure = replace(failure, verdict=Verdict.BUILD_ERROR, hint=hint)

    def _start_worker(self) -> Finding | None:
        """Start a worker and load the entry. Returns the failure, if there was one."""
        with pinned(self._cores):  # or the worker's helpers would share its core
            worker = self._worker_class(self._spec, self._cleanup)
        self._loaded = worker.load()
        if (failure := self._loaded.failure) is None:
            solver = TimedSolver(worker)
            self._running = _LoadedWorker(worker, solver, self._game.player(solver))
            return None
        self.close()
        failure = replace(failure, phase=Phase.LOADING)
        if failure.cause is Cause.TIME_LIMIT:
            failure = replace(failure, reason=f"{failure.reason} (load_limit_s)")
        if failure.verdict is Verdict.JUDGE_ERROR:
            self._lasting_failure = failure
        return failure

    def _play(self, puzzle: Puzzle) -> Attempt:
        assert self._running
        running, answer, so_far = self._running, None, None
        try:
            answer = running.play(puzzle)
            finding = self._game.finding(puzzle, answer)
        except EntryFailedError as error:
            finding, so_far = error.finding, error.so_far
        except (StoppedError, JudgeError, OSError, MemoryError):
            raise
        except Exception:
            finding = replace(game_bug("the game failed"), phase=Phase.PLAYING)
        timing, log, calls = running.solver.end_puzzle()
        if answer is None:
            self.close()
        return Attempt(
            *(puzzle.number, finding, self._setup, answer, timing, running.worker.peak_memory),
            log=log,
            calls=calls,
            so_far=so_far,
        )


@functools.cache
def version() -> str:
    """The installed version of egglob."""
    return importlib.metadata.version("egglob")


def _setup(context: Context, rules: Rules) -> Setup:
    """The record of the machine and the sandbox. The build adds its own fields later."""
    sandbox = context.sandbox
    return Setup(
        host=platform.node(),
        machine=stopwatch_for(rules).machine(context.core),
        sandbox=", ".join(sandbox.mechanisms),
        not_enforced="; ".join(sandbox.gaps),
        toolchain="",
        egglob_version=version(),
    )
