"""Find how sure each rank is, by drawing the puzzles and the clock's errors again."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from egglob.results import drift
from egglob.results.tally import LEAST_BUDGET_MS, Tally

DRAWS = 2000
CONFIDENCE = 0.95
FEWEST_PUZZLES = 5  # with fewer, a bootstrap is sure of what is only luck
PODIUM = 3

_TAIL = (1 - CONFIDENCE) / 2
_DRAWS_AT_ONCE = 100
_MOST_NAMED = 16
_BUSY = 0.05  # of all the calls' time, spent waiting


@dataclass(frozen=True, slots=True)
class Lead:
    share: float  # of the draws, in which those in first place are ahead of everyone else
    challenger: int  # the rank of the entry that most often stands in their way

    @property
    def is_sure(self) -> bool:
        return self.share >= 1 - _TAIL


@dataclass(frozen=True, slots=True)
class Uncertainty:
    #: `best_rank`, `worst_rank` and `too_close`. That is about the entry one line down; or for the
    #: winner, about everyone.
    intervals: pd.DataFrame
    lead: Lead | None
    #: Finds the entries whose place on the podium hangs on their having played in different heats.
    unsettled: Callable[[], list[str]]
    widened_by_waits: bool


def uncertainty_of(totals: pd.DataFrame, tally: Tally) -> Uncertainty:
    names = totals.loc[totals["rank"].notna(), "entry"]
    intervals = pd.DataFrame(
        {"best_rank": 1, "worst_rank": len(names), "too_close": names.index < len(names) - 1},
        index=names.index,
    )
    lead, widened = None, False
    unsettled: Callable[[], list[str]] = list
    plays, scores = tally.plays, tally.scores[names].to_numpy()
    if len(names) > 1 and len(scores) >= FEWEST_PUZZLES:
        within, between = _clock_errors(plays, list(names))
        adjustments = totals.loc[names.index, "adjustment"].to_numpy()
        as_if_in_one_heat = _redrawn_totals(scores) + adjustments + within
        as_if_quiet = as_if_in_one_heat + between
        ranks = _ranks(as_if_quiet + _lost_to_waits(plays, list(names)))
        places = totals.loc[names.index, "rank"].to_numpy(int)
        best = np.quantile(ranks, _TAIL, axis=0, method="lower")
        worst = np.quantile(ranks, 1 - _TAIL, axis=0, method="higher")
        intervals["best_rank"] = np.minimum(best, places)
        intervals["worst_rank"] = np.maximum(worst, places)
        too_close = _too_close(ranks)
        widened = _share_waited(plays) > _BUSY and any(
            too_close > _too_close(-as_if_quiet.round(6))
        )
        if lead := _lead(ranks, places):
            too_close[(places == 1).sum() - 1] = not lead.is_sure
        intervals["too_close"] = too_close
        unsettled = functools.partial(_unsettled, plays, names, as_if_in_one_heat, between)
    types = {"best_rank": "Int64", "worst_rank": "Int64", "too_close": "boolean"}
    return Uncertainty(intervals.astype(types), lead, unsettled, widened)


def _unsettled(
    plays: pd.DataFrame, names: "pd.Series[str]", steady: np.ndarray, between: np.ndarray
) -> list[str]:
    if (hanging := _hanging_on_drift(steady, between)).any():
        # A replay parts them from their present company, so it takes in all who are that close.
        apart = plays.assign(sitting=plays["entry"], heat=plays["entry"])
        hanging |= _hanging_on_drift(steady, _clock_errors(apart, list(names))[1])
    return list(names[hanging])[:_MOST_NAMED]


def _ranks(redrawn: np.ndarray) -> np.ndarray:
    """In each draw. Ties share the best rank, and pandas takes three times as long to find that."""
    order = np.argsort(behind := -redrawn.round(6))
    is_new = np.diff(np.take_along_axis(behind, order, axis=1), prepend=-np.inf) > 0
    places = np.maximum.accumulate(is_new * np.arange(1, order.shape[1] + 1, dtype=np.int32), 1)
    np.put_along_axis(ranks := np.empty_like(places), order, places, axis=1)
    return ranks


def _too_close(ranks: np.ndarray) -> np.ndarray:
    """Any numbers that are in the order of the ranks will do."""
    return np.append((ranks[:, :-1] < ranks[:, 1:]).mean(axis=0) < 1 - _TAIL, False)


def _lead(ranks: np.ndarray, places: np.ndarray) -> Lead | None:
    if (winners := (places == 1).sum()) == len(places):
        return None
    caught_by = ranks[:, winners:] <= ranks[:, :winners].max(axis=1, keepdims=True)
    challenger = places[winners + caught_by.sum(axis=0).argmax()]
    return Lead(float((~caught_by.any(axis=1)).mean()), int(challenger))


def _lost_to_waits(plays: pd.DataFrame, names: list[str]) -> np.ndarray:
    """The points that a busy machine may have cost, for each draw and entry.

    An entry that times itself by rdtsc or an alarm stops early when it must wait for a core, and
    the judge can't tell which entries do. So in half of the draws, each is given a share of its
    points, of up to the share of its time that it waited.
    """
    most = plays.groupby("entry")["points_at_risk"].sum()[names].to_numpy()
    shares = np.random.RandomState(1999).uniform(-1, 1, (DRAWS, len(names))).clip(0)
    return np.asarray(shares * most)


def _share_waited(plays: pd.DataFrame) -> float:
    return float(plays["waited_ms"].sum() / max(LEAST_BUDGET_MS, plays["wall_ms"].sum()))


def _clock_errors(plays: pd.DataFrame, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    timed = plays[(plays["accepted"] > 0) & plays["entry"].isin(names) & ~plays["is_counted"]]
    # Each run of a season has its own sequences, heats and sittings.
    keys = {"sequence": ["sequence"], "heat": ["heat"], "sitting": ["sitting", "host"]}
    apart = {key: timed.groupby(["run", *columns]).ngroup() for key, columns in keys.items()}
    errors = drift.simulate(timed[drift.COLUMNS].assign(**apart), 1 / timed["ms_per_point"], DRAWS)
    within, between = (
        part.reindex(columns=names, fill_value=0).to_numpy(float)
        for part in (errors.within_heats, errors.between_heats)
    )
    return within, between


def _hanging_on_drift(steady: np.ndarray, between: np.ndarray) -> np.ndarray:
    """A mask of the entries whose podium places one shared heat would help to settle."""
    hanging = np.zeros(steady.shape[1], bool)
    for place in range(min(PODIUM, len(hanging))):
        lead, drifted = (part[:, [place]] - part[:, place + 1 :] for part in (steady, between))
        close = (lead + drifted > 0).mean(axis=0) < 1 - _TAIL
        otherwise_sure = (lead > 0).mean(axis=0) >= 1 - _TAIL
        rivals = close & (otherwise_sure | (drifted.std(axis=0) > lead.std(axis=0)))
        hanging[place] |= rivals.any()
        hanging[place + 1 :] |= rivals
    return hanging


def _redrawn_totals(scores: np.ndarray) -> np.ndarray:
    puzzles = len(scores)
    random = np.random.RandomState(1998)  # its stream is frozen, so a report can be made again
    batches = [
        random.multinomial(puzzles, np.full(puzzles, 1 / puzzles), _DRAWS_AT_ONCE) @ scores
        for _ in range(DRAWS // _DRAWS_AT_ONCE)
    ]
    return np.concatenate(batches)
