"""Compute scores and ranks from stored facts. It is pure, so rescoring only reads."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from egglob.model import Rules, Verdict
from egglob.results import row
from egglob.results.store.reader import StoredRun

PARTS = ["earned", "time_charge", "penalties"]  # the score is the first less the others
#: What an answer is held against if time is free: its rivals' extreme values, and one from outside.
FIELD = ["lowest", "highest", "best_known"]


def score_attempts(
    attempts: pd.DataFrame, run: StoredRun, rules: Rules | None = None
) -> pd.DataFrame:
    """Add the measurements in their usual units, and the score. `rules` replace the run's."""
    rules = rules or run.rules
    added = {name: values.astype(float) for name, values in row.measured(attempts).items()}
    if not rules.charges_time:
        added |= {str(end): attempts["puzzle_id"].map(ends) for end, ends in run.extremes.items()}
    return score_timed(attempts.assign(**added), rules)


def score_timed(attempts: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """Add `value`, PARTS and `score`, which is NaN where none is given.

    If time is free it needs FIELD, and also adds `best_value`, the answer's `share` of that, and
    the `stake` that an adjustment is measured against.
    """
    verdicts, time_ms = attempts["verdict"], attempts["time_ms"]
    value = values_of(attempts)
    if rules.charges_time:
        earned = attempts["word_points"]
        return attempts.assign(
            value=value, earned=earned, **row.scored(verdicts, earned, time_ms, rules)
        )

    # With the sign, higher is better. An answer is in its own field, so that no share passes 1.
    own = rules.sign * value
    lowest, highest, known = (rules.sign * attempts[name].astype(float) for name in FIELD)
    best = np.fmax.reduce([own, lowest, highest, known])
    share = row.share(own, best).fillna(0)
    if rules.scoring == "relative":
        earned, stake, penalty = row.FULL_MARKS * share, row.FULL_MARKS, None
    else:
        earned, stake = own.fillna(0), abs(best)
        penalty = np.fmax(rules.penalty_points, -2 * np.fmin.reduce([lowest, highest, known]))
    scores = row.scored(verdicts, earned + 0.0, time_ms, rules, penalty)  # and never -0.0
    return attempts.assign(
        value=value, earned=earned, best_value=rules.sign * best, share=share, stake=stake, **scores
    )


def values_of(attempts: pd.DataFrame) -> "pd.Series[float]":
    """Each legal answer's value, and NaN for any other attempt."""
    return attempts["word_points"].astype(float).where(attempts["verdict"] == Verdict.OK)


def net(parts: pd.DataFrame) -> "pd.Series[float]":
    return parts["earned"] - parts["time_charge"] - parts["penalties"]


def totals(plays: pd.DataFrame, listed: pd.DataFrame, puzzles: int) -> pd.DataFrame:
    """A row of totals for each competitor, best first. A rank needs a score on every puzzle."""
    summed = [*PARTS, "word_points", "puzzles", "failures", "unbuilt", "accepted"]
    sums = plays.groupby("entry")[summed].sum()
    table = listed.join(sums.reindex(listed["entry"], fill_value=0), on="entry")
    kinds = {"puzzles": int, "failures": int, "time_charge": float, "penalties": float}
    table = table.astype(kinds | {"earned": float, "adjustment": float})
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
        rank=rank_of(score.where(finished), table["earned"]),
        behind=-score.where(~finished & (table["puzzles"] > 0)),  # orders the unranked
        score=score.where(table["puzzles"] > 0),
        value=table["word_points"].astype(float).where(table["accepted"] > 0),
    )
    columns = ["rank", "entry", "language", "score", "word_points", "time_charge", "penalties"]
    columns += ["puzzles", "failures", "status"]
    ordered = table.sort_values(["rank", "behind", "entry"], ignore_index=True)
    return ordered[[*columns, "adjustment", "reason", "id", "value"]]


def shares_of_best(scores: pd.DataFrame) -> pd.DataFrame:
    """Each score as a share of the best on its puzzle. Where nobody scored over 0, all get 0."""
    best = scores.max()
    return (scores / best.where(best > 0)).clip(lower=0).fillna(0)


def relative(
    shares: pd.DataFrame,
    at_stake: float,
    points: "pd.Series[float]",
    percents: Mapping[tuple[int, str], float],
) -> "pd.Series[float]":
    """Each entry's mean percentage of the best. `shares` has a column for each run and puzzle.

    Adjustments count too: `points` as a share of all that is at stake, and `percents` of its own.
    """
    shares = shares.copy()
    for (run, entry), percent in percents.items():
        shares.loc[shares.index == entry, shares.columns.get_level_values("run") == run] *= (
            1 + percent / 100
        )
    added = points[shares.index] / at_stake if at_stake else 0
    return (shares.mean(axis="columns") + added).clip(lower=0) * 100


def rank_of(scores: "pd.Series[float]", earned: "pd.Series[float] | int" = 1) -> "pd.Series[int]":
    """Rank the scores. Ties share a rank (1, 1, 3), and rounding errors can't break one.

    Those errors are in proportion to what was `earned`, which may be tiny.
    """
    sizes = pd.Series(earned, scores.index, float).abs()
    places = 9 - np.log10(sizes.where(sizes > 0, 1).clip(upper=1)).astype(int)
    rounded = pd.Series(map(round, scores.astype(float), places), scores.index, float)
    return rounded.rank(method="min", ascending=False).astype("Int64")


def best_of_each(scored: pd.DataFrame) -> pd.DataFrame:
    """The row with the highest score, for each puzzle."""
    return scored.sort_values("score", kind="stable").drop_duplicates("puzzle", keep="last")
