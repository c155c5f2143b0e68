"""Total the changes between two sides, each with its interval.

It is the paired interval of the standings, widened by the luck of whole seeds.
"""

import math

import numpy as np
import pandas as pd
from scipy.special import ndtr

from egglob.commands.compare.scores import Scores
from egglob.commands.compare.seeds import margin_from_seeds
from egglob.results import drift
from egglob.results.paired import CONFIDENCE, FEWEST_PUZZLES, TAIL, lead_error, upper_quantile

MEASURES = ["word_points", "time_ms", "score"]

# Times never agree by chance, as points may, so two are enough for an interval.
_FEWEST = {"word_points": FEWEST_PUZZLES, "time_ms": 2, "score": FEWEST_PUZZLES}
# The variance of the changes that are expected, in units of one puzzle's. Any value is sound. This
# one is narrowest near 40 puzzles, and only a fifth wider at 5,000.
_MIXING = 0.2
_UNSEEN_LOSSES = 2  # puzzles. With one, such a bug would pass about twice as often as it may


def anytime_tail(puzzles: int) -> float:
    """The chance to leave beyond each end of one interval, if all are to hold together.

    It is Robbins's boundary, which turns a sequential probability ratio test, mixed over a normal
    spread of changes, into intervals that hold however often they are looked at.
    """
    weight = _MIXING * max(puzzles, 1)
    return float(
        ndtr(-math.sqrt((1 + 1 / weight) * math.log((1 + weight) / (1 - CONFIDENCE) ** 2)))
    )


class Totals:
    def __init__(self, old: Scores, new: Scores, passed: pd.DataFrame, anytime: bool) -> None:
        """`passed` has the puzzles that both passed, with each measure's _old and _new."""
        self._old, self._new, self._anytime = old, new, anytime
        is_unchanged = bool(old.code and new.code and old.code.digest == new.code.digest)
        self._may_hide_losses = anytime and not is_unchanged
        self._attempts = _attempts_for_drift(old, new)
        # Where time is free, puzzles are often files, each of a size that no other has.
        fewest = 1 if new.rules.charges_time else FEWEST_PUZZLES
        by_size = passed.groupby("dimension")
        groups = {str(size): group for size, group in by_size if size and len(group) >= fewest}
        groups["all"] = passed
        variances = {size: self._time_variances(group["puzzle"]) for size, group in groups.items()}
        self.table = pd.DataFrame(
            {"size": size} | self._totals(group, sum(variances[size]))
            for size, group in groups.items()
        )
        #: The part of the score's margin that allows for sides which did not take turns.
        self.drift = upper_quantile(TAIL) * math.sqrt(variances["all"][1]) * new.rules.points_per_ms

    def _time_variances(self, puzzles: "pd.Series[int]") -> tuple[float, float]:
        """Of the change in milliseconds on these puzzles: within heats, and between them."""
        if self._new.rules.timer.is_exact:
            return 0, 0
        rows = self._attempts[self._attempts["puzzle"].isin(puzzles)]
        within, between = drift.variances(rows[drift.COLUMNS], rows["share"], ["old", "new"])
        return float(within[0, 1]), float(between[0, 1])

    def _totals(self, puzzles: pd.DataFrame, time_variance: float) -> dict[str, float]:
        tail = anytime_tail(len(puzzles)) if self._anytime else TAIL
        of_seeds = {
            measure: margin_from_seeds(self._old, self._new, column, puzzles["puzzle"], tail)
            for measure, column in {"word_points": "word_points", "score": "earned"}.items()
        }
        worth_of_ms = {"word_points": 0, "time_ms": 1, "score": self._new.rules.points_per_ms}
        sizes = puzzles["dimension"].to_numpy()
        totals: dict[str, float] = {"puzzles": len(puzzles)}
        for measure in MEASURES:
            old, new = (puzzles[f"{measure}_{which}"].to_numpy(float) for which in ("old", "new"))
            change = (new - old).sum() if len(old) else math.nan
            below = above = math.nan
            if len(old) >= _FEWEST[measure]:
                timing = time_variance * worth_of_ms[measure] ** 2
                seeds = of_seeds.get(measure, 0)
                below, above = (
                    math.hypot(lead_error(ahead, behind, sizes).plus(timing).margin(tail), seeds)
                    for ahead, behind in ((new, old), (old, new))
                )
            if measure == "time_ms":
                below = np.minimum(below, new.sum())  # no time is less than none
            elif self._may_hide_losses and len(old):
                if measure == "word_points" and self._new.rules.sign < 0:  # a loss raises it
                    above = math.hypot(above, unseen_margin(old, tail))
                else:
                    below = math.hypot(below, unseen_margin(old, tail))
            figures = {"old": old.sum(), "new": new.sum(), "change": change}
            figures |= {"low": change - below, "high": change + above}
            totals |= {f"{measure}_{name}": float(figure) for name, figure in figures.items()}
        return totals


def unseen_margin(old: np.ndarray, tail: float) -> float:
    """For a bug that costs a whole puzzle now and then, and so may have shown no variance yet."""
    return upper_quantile(tail) * math.sqrt(_UNSEEN_LOSSES * (old**2).mean())


def _attempts_for_drift(old: Scores, new: Scores) -> pd.DataFrame:
    """Both sides' attempts in one table, with repeats weighted and shared heats marked."""
    sides = []
    for which, side in (("old", old), ("new", new)):
        unknown = {"heat": which, "sitting": which, "machine": "; ".join(side.machines)}
        rows = pd.DataFrame(unknown | {"probe_ns": math.nan, "calls": 1} | dict(side.rows))
        share = 1 / rows.groupby("puzzle")["puzzle"].transform("size")  # repeats are averaged
        sides.append(rows.assign(entry=which, share=share).astype({"probe_ns": float}))
    timed = pd.concat(sides, ignore_index=True)
    shared = timed.groupby("heat")["entry"].transform("nunique") == 2
    return timed.assign(sequence=timed["heat"].where(shared, ""))
