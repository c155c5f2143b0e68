"""What repeats add to a comparison. A puzzle's rows are in the order of their seeds, from 1."""

import math
from dataclasses import replace

import pandas as pd
from scipy.special import chdtri, stdtrit

from egglob.commands.compare.scores import Scores
from egglob.model import Verdict

_SIGNIFICANCE = 0.05


def without_needless_seeds(old: Scores, new: Scores) -> tuple[Scores, Scores]:
    """Drop the seeds that only one side has, on puzzles where the shared seeds scored alike."""
    if len(old.rows) == len(new.rows):
        return old, new
    before, after = (_by_seed(side, "word_points") for side in (old, new))
    shared = before.columns.intersection(after.columns)
    passed = before.notna().all(axis="columns") & after.notna().all(axis="columns")
    alike = before.index[passed & (before[shared] == after[shared]).all(axis="columns")]

    def trimmed(side: Scores) -> Scores:
        needless = side.rows["puzzle"].isin(alike) & (_repeats(side) >= len(shared))
        return replace(side, rows=side.rows[~needless])

    return trimmed(old), trimmed(new)


def margin_from_seeds(
    old: Scores, new: Scores, column: str, puzzles: "pd.Series[int]", tail: float
) -> float:
    """The extra margin in a column, for luck that a seed brings to all these puzzles at once.

    It is 0 unless the seeds' totals differ by more than the puzzles' own noise explains.
    """
    if not (old.is_repeated or new.is_repeated):
        return 0
    before, after = (_by_seed(side, column).loc[puzzles] for side in (old, new))
    if before.shape == after.shape:  # then luck that both sides share cancels
        samples, weight = [after - before], 1 / before.shape[1]
    else:
        samples, weight = [before, after], 1 / before.shape[1] + 1 / after.shape[1]
    margins = [0.0]
    for sample in (sample.dropna() for sample in samples if sample.shape[1] > 1):
        freedom = sample.shape[1] - 1
        of_totals, explained = sample.sum().to_numpy().var(ddof=1), sample.var(axis="columns").sum()
        if of_totals > explained * chdtri(freedom, _SIGNIFICANCE) / freedom:
            margins.append(stdtrit(freedom, 1 - tail) * math.sqrt((of_totals - explained) * weight))
    return float(max(margins))


def _repeats(side: Scores) -> "pd.Series[int]":
    return side.rows.groupby("puzzle").cumcount()


def _by_seed(side: Scores, column: str) -> pd.DataFrame:
    """A row for each puzzle, and a column for each seed. A failure is NaN."""
    rows = side.rows
    points = rows[column].astype(float).where(rows["verdict"] == Verdict.OK)
    table = pd.DataFrame({"puzzle": rows["puzzle"], "repeat": _repeats(side), "points": points})
    return table.pivot(index="puzzle", columns="repeat", values="points")
