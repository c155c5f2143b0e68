"""Take one entry through one sequence."""

import platform
import threading
from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

import egglob
from egglob.errors import JudgeError
from egglob.execution.build.builder import Build, build
from egglob.execution.build.toolchain import BuildError
from egglob.execution.context import Context
from egglob.execution.cores import claim_core, pinned
from egglob.execution.machine import describe_machine
from egglob.execution.sandbox.policy import Sandbox
from egglob.execution.worker.handle import Outcome, Worker, WorkerSpec, start_worker
from egglob.games.registry import game_named
from egglob.games.words.callers import caller_for
from egglob.model import Attempt, Entry, Finding, Puzzle, PuzzleSequence, Rules, Setup, Verdict


@dataclass(frozen=True, slots=True)
class Job:
    """The unit of work and of resuming: storage and globals can't be restored half way."""

    game: str
    entry: Entry
    sequence: PuzzleSequence
    rules: Rules


def play(
    job: Job, sandbox: Sandbox, stop: threading.Event | None = None
) -> Generator[Attempt, None, None]:
    """An attempt for each puzzle, in order. The worker is frozen while the caller holds one."""
    with claim_core() as core:
        context = Context(sandbox, stop or threading.Event(), core)
        signature = game_named(job.game).signature
        try:
            built = build(job.entry.source, signature, context, job.rules.load_limit_s)
        except (BuildError, JudgeError) as error:
            verdict = Verdict.BUILD_ERROR if isinstance(error, BuildError) else Verdict.JUDGE_ERROR
            unbuilt, setup = Finding(verdict, str(error)), _setup(sandbox, "")
            yield from (Attempt(puzzle.number, unbuilt, setup) for puzzle in job.sequence.puzzles)
        else:
            yield from _Player(job, built, context).attempts()


class _Player:
    def __init__(self, job: Job, built: Build, context: Context) -> None:
        self._game, self._caller_type = game_named(job.game), caller_for(built)
        self._waiting = deque(job.sequence.puzzles)
        # The judge and the worker take turns, so on one core no idle one need be woken.
        self._cores = None if context.core is None else {context.core}
        self._setup = _setup(context.sandbox, built.toolchain)
        lists = {puzzle.word_list for puzzle in self._waiting}
        memory = (self._caller_type.regions(lists), self._caller_type.argument_bytes(lists))
        self._spec = WorkerSpec(built, job.entry.params, *memory, job.rules, context)

    def attempts(self) -> Iterator[Attempt]:
        restarted = False
        while self._waiting:
            with start_worker(self._spec) as worker, pinned(self._cores):
                loaded = worker.load()
                attempts = (
                    self._unloaded(loaded.failure, restarted)
                    if loaded.failure
                    else self._until_it_fails(worker)
                )
                yield _with_load(next(attempts), loaded, restarted)
                yield from attempts
            restarted = True

    def _until_it_fails(self, worker: Worker) -> Iterator[Attempt]:
        caller = self._caller_type(worker, self._game)
        while self._waiting:
            puzzle = self._waiting.popleft()
            outcome, answer = caller.call(puzzle)
            finding = self._game.finding(puzzle, answer) if answer else outcome.failure
            assert finding is not None
            cost = (outcome.timing, worker.peak_memory)
            yield Attempt(puzzle.number, finding, self._setup, answer, *cost, log=outcome.log)
            if outcome.failure:
                return

    def _unloaded(self, failure: Finding, restarted: bool) -> Iterator[Attempt]:
        limit = " (load_limit_s)" if failure.verdict is Verdict.TIMEOUT else ""
        failure = replace(failure, detail=f"while loading: {failure.detail}{limit}")
        # In mid-sequence, failing to load again must not be a way to escape the ranking.
        if failure.verdict is not Verdict.JUDGE_ERROR:
            if restarted:
                yield self._attempt(self._waiting.popleft(), failure)
                return
            failure = replace(failure, verdict=Verdict.BUILD_ERROR)
        while self._waiting:
            yield self._attempt(self._waiting.popleft(), failure)

    def _attempt(self, puzzle: Puzzle, finding: Finding) -> Attempt:
        return Attempt(puzzle.number, finding, self._setup)


def _with_load(attempt: Attempt, loaded: Outcome, restarted: bool) -> Attempt:
    load_ns, log = loaded.timing.charged_ns, loaded.log + attempt.log
    return replace(attempt, load_ns=load_ns, restarted=restarted, log=log)


def _setup(sandbox: Sandbox, toolchain: str) -> Setup:
    return Setup(
        host=platform.node(),
        machine=describe_machine(),
        sandbox=", ".join(sandbox.mechanisms),
        not_enforced="; ".join(sandbox.gaps),
        toolchain=toolchain,
        egglob_version=egglob.__version__,
    )
