"""The one loop that hands out jobs: for contests and comparisons, here and on a cluster."""

import contextlib
import logging
import threading
from collections import Counter, deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Protocol

from egglob.judging.player import Job
from egglob.judging.progress import current_observer
from egglob.model import Attempt, Verdict

log = logging.getLogger(__name__)

_LOOK_S = 1  # for new slots


class Place(Protocol):
    """Where jobs are played."""

    def slots(self) -> int:
        """How many it can play at once, just now."""

    def play(self, job: Job, stop: threading.Event) -> Generator[Attempt | None, None, None]:
        """The job's attempts. None means that it is starting again, so forget those so far."""


class Keeper(Protocol):
    """What becomes of the attempts. It is called by one thread at a time."""

    def start(self, job: Job) -> None:
        """Drop whatever an earlier try at this job left."""

    def add(self, job: Job, attempt: Attempt) -> None: ...


def play_all(jobs: Sequence[Job], place: Place, keeper: Keeper, already_done: int = 0) -> None:
    collector, stop = _Collector(jobs, keeper, already_done), threading.Event()

    def carry_out(job: Job) -> None:
        collector.start(job)
        if unbuilt := collector.unbuilt.get(id(job.entry)):  # so that a hang is paid for once
            for puzzle in job.sequence.puzzles:
                collector.add(job, replace(unbuilt, puzzle=puzzle.number))
            return
        with contextlib.closing(place.play(job, stop)) as attempts:
            for attempt in attempts:
                if attempt is None:
                    collector.start(job)
                else:
                    collector.add(job, attempt)

    waiting = deque(jobs)
    running: set[Future[None]] = set()
    # The pool's threads outlive their workers, as PR_SET_PDEATHSIG requires.
    pool = ThreadPoolExecutor(max(1, len(jobs)))
    try:
        while waiting or running:
            slots = place.slots()
            while waiting and len(running) < slots:
                running.add(pool.submit(carry_out, waiting.popleft()))
            ended, running = wait(running, _LOOK_S, FIRST_COMPLETED)
            for future in ended:
                future.result()
    finally:
        stop.set()
        pool.shutdown()


class _Collector:
    """Where attempts meet, from however many threads."""

    def __init__(self, jobs: Sequence[Job], keeper: Keeper, done: int) -> None:
        self._keeper, self._observer, self._done = keeper, current_observer(), done
        self._lock = threading.Lock()
        self._gaps_told = {""}
        self._added: Counter[int] = Counter()  # by the job's id
        self.unbuilt: dict[int, Attempt] = {}  # by the entry's id
        self._observer.begin(done + sum(len(job.sequence.puzzles) for job in jobs), done)

    def start(self, job: Job) -> None:
        with self._lock:
            self._keeper.start(job)
            self._done -= self._added.pop(id(job), 0)
            self._observer.starting(job)

    def add(self, job: Job, attempt: Attempt) -> None:
        with self._lock:
            if attempt.setup.not_enforced not in self._gaps_told:
                self._gaps_told.add(attempt.setup.not_enforced)
                log.warning("not enforced in this run: %s", attempt.setup.not_enforced)
            self._keeper.add(job, attempt)
            self._added[id(job)] += 1
            self._done += 1
            if attempt.finding.verdict is Verdict.BUILD_ERROR:
                self.unbuilt[id(job.entry)] = attempt
            self._observer.attempted(job, attempt, self._done)
