"""How sure a leaderboard's ranks are, and what leaves them unsure."""

from functools import cached_property

import numpy as np
import pandas as pd

from egglob.results import drift
from egglob.results.paired import FEWEST_PUZZLES, Error
from egglob.results.rank_ranges import SURE, Ranges, errors_between, ranges_of
from egglob.results.tally import Tally

_PODIUM = 3
_MAX_NAMED = 16


class Uncertainty:
    """The uncertainty of the ranks. Each matrix has a row and a column per entry, best first."""

    def __init__(self, totals: pd.DataFrame, tally: Tally) -> None:
        ranked = totals[totals["rank"].notna()]
        self._names, self._ranks = ranked["entry"], ranked["rank"].to_numpy(int)
        self._tally, scores = tally, ranked["score"].to_numpy(float)
        self._gaps = (scores[:, np.newaxis] - scores) * (self._ranks[:, np.newaxis] < self._ranks)
        self._can_estimate = len(ranked) > 1 and len(tally.scores) >= FEWEST_PUZZLES

    def intervals(self) -> pd.DataFrame:
        """Each ranked entry's `best_rank`, `worst_rank` and `too_close`."""
        count = len(self._names)
        table = {"best_rank": 1, "worst_rank": count, "too_close": np.arange(count) < count - 1}
        if self._can_estimate:
            is_tied = np.append(np.diff(self._ranks) == 0, False)
            too_close = is_tied | self._names.isin(self.close_rivals)
            table = {"best_rank": self._ranges.best, "worst_rank": self._ranges.worst}
            table["too_close"] = too_close
        types = {"best_rank": "Int64", "worst_rank": "Int64", "too_close": "boolean"}
        return pd.DataFrame(table, index=self._names.index).astype(types)

    @cached_property
    def close_rivals(self) -> dict[str, str]:
        """Each entry whose lead is too close to call, best first, and the rival it is over.

        That is the entry one line down; or for a winner, whoever puts the lead most in doubt.
        """
        if not self._can_estimate:
            return {}
        lines, names = np.arange(len(self._names) - 1), list(self._names)
        leads = np.where(self._gaps > 0, self._ranges.z_scores, np.inf)[:-1]
        rivals = np.where(self._ranks[:-1] == 1, leads.argmin(axis=1), lines + 1)
        return {names[line]: names[rivals[line]] for line in lines[leads[lines, rivals] < SURE]}

    @cached_property
    def unsettled(self) -> list[str]:
        """The entries whose podium places are unsure mainly because they played in other heats."""
        if not self._can_estimate or not (hanging := self._podium_in_doubt(self._drift)).any():
            return []
        # A replay separates them from their heats, so include all who would then be in doubt.
        plays = self._tally.plays
        apart = plays.assign(sitting=plays["entry"], heat=plays["entry"])
        return list(self._names[hanging | self._podium_in_doubt(self._drift_in(apart))])[
            :_MAX_NAMED
        ]

    @cached_property
    def hurried(self) -> list[str]:
        """The entries that may be behind another only because they had to wait for a core."""
        if not (self._can_estimate and self._allowances.any()):
            return []
        both_count = self._errors.z_score(np.minimum(self._gaps, self._allowances)) >= SURE
        spared = both_count & (self._ranges.z_scores < SURE)
        return list(self._names[spared.any(axis=0)])[:_MAX_NAMED]

    @cached_property
    def _ranges(self) -> Ranges:
        return ranges_of(self._gaps - self._allowances, self._errors)

    @cached_property
    def _errors(self) -> Error:
        return self._sampling_error.plus(self._drift.within_heats + self._drift.between_heats)

    @cached_property
    def _sampling_error(self) -> Error:
        """The error that comes from the choice of puzzles."""
        table = self._tally.scores[self._names]
        sizes = table.groupby(["run", "dimension"]).ngroup().to_numpy()
        return errors_between(np.ascontiguousarray(table.to_numpy(float).T), sizes)

    @cached_property
    def _drift(self) -> drift.Variances:
        return self._drift_in(self._tally.plays)

    @cached_property
    def _allowances(self) -> np.ndarray:
        return self._tally.plays.groupby("entry")["points_at_risk"].sum()[self._names].to_numpy()

    def _drift_in(self, plays: pd.DataFrame) -> drift.Variances:
        is_timed = (plays["accepted"] > 0) & ~plays["is_exact"] & (plays["points_per_ms"] > 0)
        timed = plays[is_timed & plays["entry"].isin(self._names)]
        # Each run of a season has its own sequences, heats and sittings.
        keys = {"sequence": ["sequence"], "heat": ["heat"], "sitting": ["sitting", "host"]}
        apart = {key: timed.groupby(["run", *columns]).ngroup() for key, columns in keys.items()}
        rows = timed[drift.COLUMNS].assign(**apart)
        return drift.variances(rows, timed["points_per_ms"], list(self._names))

    def _podium_in_doubt(self, timing: drift.Variances) -> np.ndarray:
        """Mark the entries in a close pair for the podium whose error is mostly between heats."""
        in_one_heat = self._sampling_error.plus(timing.within_heats)
        is_close = in_one_heat.plus(timing.between_heats).z_score(self._gaps) < SURE
        pairs = np.triu(is_close & (timing.between_heats > in_one_heat.variance[0]), 1)
        pairs[_PODIUM:] = False
        return np.asarray(pairs.any(axis=0) | pairs.any(axis=1))
