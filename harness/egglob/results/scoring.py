"""Stored facts and rules in, scores and ranks out. Pure, so rescoring is just reading."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from egglob.errors import InputError
from egglob.model import Rules, check_ms_per_point
from egglob.results import row

PARTS = ["word_points", "time_charge", "penalties"]  # the score is the first less the others


def repriced(
    rules: Rules,
    ms_per_point: float | None = None,
    penalty: float | None = None,
    time_rounding: str | None = None,
) -> Rules:
    """The rules with other prices; None keeps a price as it is."""
    if ms_per_point is not None:
        try:
            rules = replace(rules, ms_per_point=check_ms_per_point(ms_per_point))
        except ValueError as error:
            raise InputError(str(error)) from None
    if penalty is not None:
        if not abs(penalty) <= 1e15:
            raise InputError(f"penalty must be a number, not {penalty}")
        rules = replace(rules, penalty=abs(penalty))
    if time_rounding is not None:
        if time_rounding not in ("exact", "floor"):
            raise InputError(f"time_rounding must be exact or floor, not {time_rounding!r}")
        rules = replace(rules, time_rounding="exact" if time_rounding == "exact" else "floor")
    return rules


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
    """A row for each competitor, best first. Only one that has scored every puzzle is ranked."""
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
