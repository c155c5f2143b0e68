"""Ask Optuna for params, race them, and tell it how they did. Its study is the record to resume."""

import contextlib
import functools
import logging
import sqlite3
import statistics
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import asdict, replace
from pathlib import Path

import optuna
from optuna.trial import FrozenTrial, Trial, TrialState

from egglob.commands.tune.race import TrialScores, race
from egglob.commands.tune.space import Space, Value
from egglob.entries.naming import with_params
from egglob.errors import InputError
from egglob.figures import count_of, points
from egglob.judging.scheduler import Executor
from egglob.model import Entry, Plan
from egglob.output.escaping import shorten
from egglob.output.files import locked

log = logging.getLogger(__name__)


class Search:
    def __init__(self, study: optuna.Study, entry: Entry, space: Space, plan: Plan) -> None:
        self._study, self._entry, self._space, self._plan = study, entry, space, plan
        self._puzzle_count = len(plan.puzzles)
        #: Each finished trial's params and scores, in the order of their ends.
        self.trials = [(space.values(done.params), _scores_of(done)) for done in self._finished()]

    @property
    def best(self) -> tuple[dict[str, Value], TrialScores] | None:
        whole = (trial for trial in self.trials if len(trial[1].scores) == self._puzzle_count)
        return max(whole, key=lambda trial: trial[1].total, default=None)

    def run(self, trials: int, executor: Executor) -> None:
        """Play trials until there are that many in all, or a small space has been tried in full."""
        points = self._space.every_point(trials)
        trials = len(points) or trials
        untried = [p for p in points if self._space.values(p) not in (v for v, _ in self.trials)]
        if self.trials:
            log.info("%s already done", count_of(len(self.trials), "trials"))
        left = len(untried) if points else trials - len(self.trials)
        running: dict[Future[TrialScores], Trial] = {}
        stop, pool = threading.Event(), ThreadPoolExecutor(max(1, left))

        def leader() -> TrialScores | None:
            return best[1] if (best := self.best) else None

        try:
            while left > 0 or running:
                while left > 0 and len(running) < executor.slots():
                    if untried:
                        self._study.enqueue_trial(untried.pop(0))
                    trial, left = self._study.ask(self._space.distributions), left - 1
                    values = self._space.values(trial.params)
                    if known := [scored for tried, scored in self.trials if tried == values]:
                        self._tell(trial, replace(known[0], reused=True), trials)
                        continue
                    entry = with_params(self._entry, values)
                    work = (entry, self._plan, trial.number, leader, executor, stop)
                    running[pool.submit(race, *work)] = trial
                for future in wait(running, 1, FIRST_COMPLETED).done:
                    self._tell(running.pop(future), future.result(), trials)
        finally:
            stop.set()
            pool.shutdown()

    def _tell(self, trial: Trial, scored: TrialScores, trials: int) -> None:
        values, before = self._space.values(trial.params), self.best
        total, outcome = scored.total, points(scored.total)
        if before and len(scored.scores) < self._puzzle_count:
            # Optuna learns from an estimate, since a part's total would be no match for a whole's.
            total = (
                before[1].total + statistics.fmean(scored.gains_on(before[1])) * self._puzzle_count
            )
            outcome = f"dropped after {len(scored.scores)} of {self._puzzle_count} puzzles"
        elif not before or total > before[1].total:
            outcome += ", the best so far"
        outcome = "tried before" if scored.reused else outcome
        trial.set_user_attr("scores", asdict(scored))
        self._study.tell(trial, total)
        self.trials.append((values, scored))
        failure = "".join(f" ({shorten(why, 100)})" for why in list(scored.failures.values())[:1])
        shown = " ".join(f"{name}={value}" for name, value in values.items())
        log.info("trial %d of %d: %s: %s%s", len(self.trials), trials, shown, outcome, failure)

    def _finished(self) -> list[FrozenTrial]:
        return self._study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])


@contextlib.contextmanager
def open_study(folder: Path) -> Iterator[optuna.Study]:
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as cleanup:
        try:
            cleanup.enter_context(locked(folder))
        except BlockingIOError:
            raise InputError("the same search is running elsewhere") from None
        cleanup.callback(optuna.logging.set_verbosity, optuna.logging.get_verbosity())
        optuna.logging.set_verbosity(logging.WARNING)
        # By our own connection, since the libraries disagree on how a URL escapes a path.
        connect = functools.partial(
            sqlite3.connect, folder / "study.sqlite", check_same_thread=False
        )
        storage = optuna.storages.RDBStorage("sqlite:///study", {"creator": connect})
        cleanup.callback(storage.engine.dispose)
        study = optuna.create_study(
            storage=storage, study_name="egglob", direction="maximize", load_if_exists=True
        )
        for cut_short in study.get_trials(states=[TrialState.RUNNING]):
            study.tell(cut_short.number, state=TrialState.FAIL)
        with warnings.catch_warnings(
            action="ignore", category=optuna.exceptions.ExperimentalWarning
        ):
            # Another seed on resuming, or it would draw its first points again.
            study.sampler = optuna.samplers.TPESampler(seed=len(study.trials), constant_liar=True)
        yield study


def _scores_of(trial: FrozenTrial) -> TrialScores:
    return TrialScores(**trial.user_attrs["scores"])
