"""Compute scores and ranks from stored facts. It is pure, so rescoring only reads."""

from collections.abc import Mapping

import pandas as pd

from egglob.model import Rules
from egglob.results import row

PARTS = ["word_points", "time_charge", "penalties"]  # the score is the first less the others


def score_attempts(attempts: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """Add the measurements in their usual units, and the score."""
    measured = {name: values.astype(float) for name, values in row.measured(attempts).items()}
    return score_timed(attempts.assign(**measured), rules)


def score_timed(attempts: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """Add `time_charge`, `penalties` and `score`, which is NaN where none is given."""
    verdicts, points = attempts["verdict"], attempts["word_points"]
    return attempts.assign(**row.scored(verdicts, points, attempts["time_ms"], rules))


def net(parts: pd.DataFrame) -> "pd.Series[float]":
    return parts["word_points"] - parts["time_charge"] - parts["penalties"]


def totals(plays: pd.DataFrame, listed: pd.DataFrame, puzzles: int) -> pd.DataFrame:
    """A row of totals for each competitor, best first. A rank needs a score on every puzzle."""
    sums = plays.groupby("entry")[[*PARTS, "puzzles", "failures", "unbuilt"]].sum()
    table = listed.join(sums.reindex(listed["entry"], fill_value=0), on="entry")
    kinds = {"puzzles": int, "failures": int, "time_charge": float, "penalties": float}
    table = table.astype(kinds | {"adjustment": float})
    table["word_points"] = pd.to_numeric(table["word_points"])

    table["status"] = pd.Series("incomplete", table.index).case_when(  # the first that holds
        [
            (table["disqualified"], "disqualified"),
            (table["absence"] != "", table["absence"]),
            (table["puzzles"] == puzzles, "finished"),
            (table["unbuilt"] > 0, "build_error"),
        ]
    )
    finished = table["status"] == "finished"
    score = net(table) + table["adjustment"]
    table = table.assign(
        rank=rank_of(score.where(finished)),
        behind=-score.where(~finished & (table["puzzles"] > 0)),  # orders the unranked
        score=score.where(table["puzzles"] > 0),
    )
    columns = ["rank", "entry", "language", "score", *PARTS, "puzzles", "failures", "status"]
    ordered = table.sort_values(["rank", "behind", "entry"], ignore_index=True)
    return ordered[[*columns, "adjustment", "reason", "id"]]


def shares_of_best(scores: pd.DataFrame) -> pd.DataFrame:
    """Each score as a share of the best on its puzzle. Where nobody scored over 0, all get 0."""
    best = scores.max()
    return (scores / best.where(best > 0)).clip(lower=0).fillna(0)


def relative(
    scores: pd.DataFrame, points: "pd.Series[float]", percents: Mapping[tuple[int, str], float]
) -> "pd.Series[float]":
    """Each entry's mean percentage of the best. `scores` has a column for each run and puzzle.

    Adjustments count too: `points` as a share of all the best scores, and `percents` of its own.
    """
    shares, at_stake = shares_of_best(scores), scores.max().clip(lower=0).sum()
    for (run, entry), percent in percents.items():
        shares.loc[shares.index == entry, shares.columns.get_level_values("run") == run] *= (
            1 + percent / 100
        )
    added = points[scores.index] / at_stake if at_stake else 0
    return (shares.mean(axis="columns") + added).clip(lower=0) * 100


def rank_of(scores: "pd.Series[float]") -> "pd.Series[int]":
    """Rank the scores. Ties share a rank (1, 1, 3), and rounding errors can't break one."""
    return scores.round(9).rank(method="min", ascending=False).astype("Int64")


def best_of_each(scored: pd.DataFrame) -> pd.DataFrame:
    """The row with the highest score, for each puzzle."""
    return scored.sort_values("score", kind="stable").drop_duplicates("puzzle", keep="last")
