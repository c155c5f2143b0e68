"""Is the win real? Draw the puzzles again, and the clock's errors, and see how the ranks hold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from egglob.model import Verdict
from egglob.results import drift

DRAWS = 2000
CONFIDENCE = 0.95
FEWEST_PUZZLES = 5  # with fewer, a bootstrap is sure of what is only luck
PODIUM = 3

_TAIL = (1 - CONFIDENCE) / 2
_DRAWS_AT_ONCE = 100
_MOST_NAMED = 16


@dataclass(frozen=True, slots=True)
class Doubts:
    #: `best_rank`, `worst_rank` and `too_close`, which is about the entry one line down.
    intervals: pd.DataFrame
    #: Entries whose place on the podium hangs on their having played in different heats.
    unsettled: list[str]


def doubts(totals: pd.DataFrame, rows: pd.DataFrame) -> Doubts:
    names = totals.loc[totals["rank"].notna(), "entry"]
    intervals = pd.DataFrame(
        {"best_rank": 1, "worst_rank": len(names), "too_close": names.index < len(names) - 1},
        index=names.index,
    )
    unsettled = []
    scores = rows.pivot(index=["run", "puzzle"], columns="entry", values="score")[names].to_numpy()
    if len(names) > 1 and len(scores) >= FEWEST_PUZZLES:
        within, between = _clock_errors(rows, list(names))
        adjustments = totals.loc[names.index, "adjustment"].to_numpy()
        as_if_in_one_heat = _redrawn_totals(scores) + adjustments + within
        redrawn = pd.DataFrame(as_if_in_one_heat + between).round(6)
        ranks = redrawn.rank(axis="columns", method="min", ascending=False).to_numpy()
        intervals["best_rank"] = np.quantile(ranks, _TAIL, axis=0, method="lower")
        intervals["worst_rank"] = np.quantile(ranks, 1 - _TAIL, axis=0, method="higher")
        beats_next = (ranks[:, :-1] < ranks[:, 1:]).mean(axis=0)
        intervals["too_close"] = [*(beats_next < 1 - _TAIL), False]
        if (hanging := _hanging_on_drift(as_if_in_one_heat, between)).any():
            # A replay parts them from their present company, so it takes in all who are that close.
            _, if_parted = _clock_errors(
                rows.assign(sitting=rows["entry"], heat=rows["entry"]), list(names)
            )
            hanging |= _hanging_on_drift(as_if_in_one_heat, if_parted)
            unsettled = list(names[hanging])[:_MOST_NAMED]
    types = {"best_rank": "Int64", "worst_rank": "Int64", "too_close": "boolean"}
    return Doubts(intervals.astype(types), unsettled)


def _clock_errors(rows: pd.DataFrame, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    timed = rows[(rows["verdict"] == Verdict.OK) & rows["entry"].isin(names)]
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
    """A mask of those in a close contest for the podium that one heat would tell more of."""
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
