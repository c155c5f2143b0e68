"""Where the attempts of a run come together, from however many cores or machines."""

import logging
import threading
from collections import Counter
from dataclasses import replace

from egglob.judging.player import Job
from egglob.model import Attempt, Plan, Verdict
from egglob.results.store.writer import Writer

log = logging.getLogger(__name__)


class Observer:
    """Hears how a run is going. This one keeps quiet."""

    def begin(self, attempts: int, done: int) -> None: ...

    def starting(self, job: Job) -> None: ...

    def attempted(self, job: Job, attempt: Attempt, done: int) -> None: ...


class Recorder:
    def __init__(self, plan: Plan, store: Writer, observer: Observer) -> None:
        self._store, self._observer = store, observer
        self._lock = threading.Lock()
        self._gaps_told = {""}
        self._unbuilt: dict[str, Attempt] = {}  # by entry
        self._stored: Counter[tuple[str, str]] = Counter()
        #: What the run still lacks.
        self.jobs = [
            Job(plan.game, entry, sequence, plan.rules)
            for entry in plan.entries
            for sequence in plan.sequences
            if not store.has_finished(entry, sequence)
        ]
        attempts = len(plan.entries) * len(plan.puzzles)
        self._done = attempts - sum(len(job.sequence.puzzles) for job in self.jobs)
        if store.withdrawn:
            log.warning("no longer in the contest, so left out: %s", ", ".join(store.withdrawn))
        observer.begin(attempts, self._done)

    def start(self, job: Job) -> None:
        """Drop whatever an earlier try at this job left."""
        with self._lock:
            self._store.discard(job.entry, job.sequence)
            self._done -= self._stored.pop(_key(job), 0)
            self._observer.starting(job)

    def add(self, job: Job, attempt: Attempt) -> None:
        with self._lock:
            if attempt.setup.not_enforced not in self._gaps_told:
                self._gaps_told.add(attempt.setup.not_enforced)
                log.warning("not enforced in this run: %s", attempt.setup.not_enforced)
            self._store.add(job.entry, attempt)
            self._stored[_key(job)] += 1
            self._done += 1
            if attempt.finding.verdict is Verdict.BUILD_ERROR:
                self._unbuilt[job.entry.name] = attempt
            self._observer.attempted(job, attempt, self._done)

    def settle_if_unbuilt(self, job: Job) -> bool:
        """Fill in the job if its entry has just failed to build, so that a hang is paid once."""
        failed = self._unbuilt.get(job.entry.name)
        if failed:
            self.start(job)
            for puzzle in job.sequence.puzzles:
                self.add(job, replace(failed, puzzle=puzzle.number))
        return failed is not None


def _key(job: Job) -> tuple[str, str]:
    return job.entry.name, job.sequence.name
