"""Stored facts and rules in, scores and ranks out. Pure, so rescoring is just reading."""

from dataclasses import replace

import numpy as np
import pandas as pd

from egglob.errors import InputError
from egglob.model import PENALISED, UNSCORED, Rules, Verdict, charged_ns, check_ms_per_point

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
    """Add `time_ms`, as charged, and score with it."""
    charged = charged_ns(attempts["cpu_ns"], attempts["wall_ns"], attempts["queued_ns"])
    return score_timed(attempts.assign(time_ms=charged.astype(float) / 1e6), rules)


def score_timed(attempts: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """Add `time_charge`, `penalties` and `score`, which is NaN where none is given."""
    time_charge = attempts["time_ms"] / rules.ms_per_point
    if rules.time_rounding == "floor":
        time_charge = time_charge.round(9) // 1  # 0.6 / 0.2 is a hair under 3
    scored = attempts.assign(
        time_charge=time_charge.where(attempts["verdict"] == Verdict.OK, 0.0),
        penalties=attempts["verdict"].isin(PENALISED) * float(rules.penalty_points),
    )
    return scored.assign(score=net(scored).astype(float).mask(attempts["verdict"].isin(UNSCORED)))


def net(parts: pd.DataFrame) -> "pd.Series[float]":
    return parts["word_points"] - parts["time_charge"] - parts["penalties"]


def totals(scored: pd.DataFrame, listed: pd.DataFrame, puzzles: int) -> pd.DataFrame:
    """A row for each competitor, best first. Only one that has scored every puzzle is ranked."""
    by_entry = scored.assign(
        puzzles=scored["score"].notna(),
        failures=scored["verdict"].isin(PENALISED),
        unbuilt=scored["verdict"] == Verdict.BUILD_ERROR,
    ).groupby("entry")
    sums = by_entry[[*PARTS, "puzzles", "failures", "unbuilt"]].sum()
    table = listed.join(sums.reindex(listed["entry"], fill_value=0), on="entry")
    table = table.astype(dict.fromkeys(["puzzles", "failures"], int))
    table = table.astype(dict.fromkeys(["time_charge", "penalties", "adjustment"], float))
    table["word_points"] = pd.to_numeric(table["word_points"])

    statuses = {  # the first that holds
        "disqualified": table["disqualified"],
        "missing": ~table["sent"],
        "finished": table["puzzles"] == puzzles,
        "build_error": table["unbuilt"] > 0,
    }
    table["status"] = np.select(list(statuses.values()), list(statuses), "incomplete")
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
    """From 0 to 1, with a column for each puzzle. Where nobody scored over 0, all get 0."""
    best = scores.max()
    return (scores / best.where(best > 0)).clip(lower=0).fillna(0)


def relative(scores: pd.DataFrame, adjustments: "pd.Series[float]") -> "pd.Series[float]":
    """Each entry's mean percentage of the best. An adjustment is a share of all the best scores."""
    at_stake = scores.max().clip(lower=0).sum()
    adjusted = shares_of_best(scores).mean(axis="columns") + (
        adjustments / at_stake if at_stake else 0
    )
    return adjusted.clip(lower=0) * 100


def rank_of(scores: "pd.Series[float]") -> "pd.Series[int]":
    """Ties share a rank (1, 1, 3), and the order of a sum can't break one."""
    return scores.round(9).rank(method="min", ascending=False).astype("Int64")


def best_of_each(scored: pd.DataFrame) -> pd.DataFrame:
    """The row with the highest score, for each puzzle."""
    return scored.sort_values("score", kind="stable").drop_duplicates("puzzle", keep="last")
