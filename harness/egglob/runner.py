"""Take one entry through one sequence."""

import platform
from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

import egglob
from egglob.boggle import referee
from egglob.boggle.call import SIGNATURE, NativeCaller, PythonCaller
from egglob.execution.build import Build, build
from egglob.execution.machine import describe_machine
from egglob.execution.sandbox import Sandbox
from egglob.execution.toolchain import BuildError
from egglob.execution.worker import Assignment, Outcome, start_worker
from egglob.model import Attempt, Entry, Finding, Puzzle, Rules, Sequence, Setup, Verdict


@dataclass(frozen=True, slots=True)
class Job:
    """The unit of work and of resuming: storage and globals can't be restored half way."""

    entry: Entry
    sequence: Sequence
    rules: Rules


def build_entry(entry: Entry, rules: Rules, sandbox: Sandbox) -> Build | Finding:
    try:
        return build(entry.source, SIGNATURE, sandbox, rules.load_limit_s)
    except BuildError as error:
        return Finding(Verdict.BUILD_ERROR, str(error))


def setup_of(built: Build | Finding, sandbox: Sandbox) -> Setup:
    return Setup(
        host=platform.node(),
        machine=describe_machine(),
        sandbox=", ".join(sandbox.mechanisms),
        not_enforced="; ".join(sandbox.gaps),
        toolchain=built.toolchain if isinstance(built, Build) else "",
        egglob_version=egglob.__version__,
    )


def play(job: Job, built: Build | Finding, sandbox: Sandbox) -> Generator[Attempt, None, None]:
    """An attempt for each puzzle, in order. The worker is frozen while the caller holds one."""
    waiting = deque(job.sequence.puzzles)
    if isinstance(built, Finding):
        yield from (Attempt(puzzle.number, built) for puzzle in waiting)
        return
    caller_type = NativeCaller if built.library else PythonCaller
    regions = caller_type.regions({puzzle.word_list for puzzle in waiting})
    assignment = Assignment(built, job.entry.params, regions, job.rules, sandbox)

    while waiting:
        restarted = len(waiting) < len(job.sequence.puzzles)
        with start_worker(assignment) as worker:
            loaded = worker.load()
            if loaded.failure:
                yield from _failed_to_load(loaded, loaded.failure, waiting, restarted)
                continue
            caller, fresh = caller_type(worker), True
            while waiting:
                puzzle = waiting.popleft()
                outcome, answer = caller.call(puzzle)
                finding = referee.judge(puzzle, answer) if answer else outcome.failure
                assert finding is not None
                attempt = Attempt(
                    puzzle.number,
                    finding,
                    answer,
                    outcome.timing,
                    worker.peak_memory,
                    log=outcome.log,
                )
                yield _with_load(attempt, loaded, restarted) if fresh else attempt
                fresh = False
                if outcome.failure:
                    break


def _with_load(attempt: Attempt, loaded: Outcome, restarted: bool) -> Attempt:
    load_ns, log = loaded.timing.charged_ns, loaded.log + attempt.log
    return replace(attempt, load_ns=load_ns, restarted=restarted, log=log)


def _failed_to_load(
    loaded: Outcome, failure: Finding, waiting: deque[Puzzle], restarted: bool
) -> Iterator[Attempt]:
    """An entry that has already played can't leave the ranking by failing to load again."""
    if restarted or failure.verdict is Verdict.JUDGE_ERROR:
        finding = replace(failure, detail=f"while loading: {failure.detail}")
        yield _with_load(Attempt(waiting.popleft().number, finding), loaded, restarted)
        return
    cause = failure.detail
    if failure.verdict is Verdict.TIMEOUT:
        cause += " (load_limit_s)"
    finding = Finding(Verdict.BUILD_ERROR, f"while loading: {cause}")
    yield _with_load(Attempt(waiting.popleft().number, finding), loaded, restarted)
    while waiting:
        yield Attempt(waiting.popleft().number, finding)
