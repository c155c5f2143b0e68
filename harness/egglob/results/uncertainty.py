"""Is the win real? Draw the puzzles again with replacement, and see how the ranks hold."""

import numpy as np
import pandas as pd

DRAWS = 2000
CONFIDENCE = 0.95
FEWEST_PUZZLES = 5  # with fewer, a bootstrap is sure of what is only luck

_TAIL = (1 - CONFIDENCE) / 2
_DRAWS_AT_ONCE = 100


def with_rank_intervals(standings: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Add `best_rank`, `worst_rank` and `too_close`, which is about the entry one line down."""
    names = standings.loc[standings["rank"].notna(), "entry"]
    intervals = pd.DataFrame(
        {"best_rank": 1, "worst_rank": len(names), "too_close": names.index < len(names) - 1},
        index=names.index,
    )
    scores = rows.pivot(index=["run", "puzzle"], columns="entry", values="score")[names].to_numpy()
    if len(names) and len(scores) >= FEWEST_PUZZLES:
        totals = pd.DataFrame(_redrawn_totals(scores)).round(6)
        ranks = totals.rank(axis="columns", method="min", ascending=False).to_numpy()
        intervals["best_rank"] = np.quantile(ranks, _TAIL, axis=0, method="lower")
        intervals["worst_rank"] = np.quantile(ranks, 1 - _TAIL, axis=0, method="higher")
        beats_next = (ranks[:, :-1] < ranks[:, 1:]).mean(axis=0)
        intervals["too_close"] = [*(beats_next < 1 - _TAIL), False]
    types = {"best_rank": "Int64", "worst_rank": "Int64", "too_close": "boolean"}
    return standings.join(intervals.astype(types))


def _redrawn_totals(scores: np.ndarray) -> np.ndarray:
    puzzles = len(scores)
    random = np.random.RandomState(1998)  # its stream is frozen, so a report can be made again
    batches = [
        random.multinomial(puzzles, np.full(puzzles, 1 / puzzles), _DRAWS_AT_ONCE) @ scores
        for _ in range(DRAWS // _DRAWS_AT_ONCE)
    ]
    return np.concatenate(batches)
