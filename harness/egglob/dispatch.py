"""Play whatever a run still lacks, and store each attempt as it arrives."""

import contextlib
import logging
from pathlib import Path

from egglob import runner
from egglob.execution import folders
from egglob.execution.sandbox import Sandbox, SandboxMode
from egglob.model import Attempt, Entry, Plan
from egglob.runner import Job
from egglob.store.writer import open_writer

log = logging.getLogger(__name__)


class Observer:
    """Hears how a run is going. This one keeps quiet."""

    def begin(self, attempts: int, already_done: int) -> None: ...

    def starting(self, job: Job) -> None: ...

    def attempted(self, entry: Entry, attempt: Attempt) -> None: ...


def hold_contest(plan: Plan, folder: Path, mode: SandboxMode, observer: Observer) -> None:
    sandbox = Sandbox.choose(mode, [*plan.private_paths, folder])
    with open_writer(folder, plan) as store:
        if sandbox.gaps:
            log.warning("not enforced in this run: %s", "; ".join(sandbox.gaps))
        folders.sweep()
        jobs = [
            Job(entry, sequence, plan.rules)
            for entry in plan.entries
            for sequence in plan.sequences
            if not store.has_finished(entry, sequence)
        ]
        attempts = len(plan.entries) * len(plan.puzzles)
        observer.begin(attempts, attempts - sum(len(job.sequence.puzzles) for job in jobs))
        builds = {}
        for job in jobs:
            observer.starting(job)
            if job.entry.name not in builds:
                builds[job.entry.name] = runner.build_entry(job.entry, job.rules, sandbox)
            built = builds[job.entry.name]
            setup = runner.setup_of(built, sandbox)
            store.discard(job.entry, job.sequence)
            with contextlib.closing(runner.play(job, built, sandbox)) as played:
                for attempt in played:
                    store.add(job.entry, attempt, setup)
                    observer.attempted(job.entry, attempt)
