"""Total the changes between two sides, each with its interval.

The puzzles are paired and get a t interval, widened by the errors in timing that turns can't
cancel, and by the luck of whole seeds.
"""

import math

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtrit

from egglob.results import drift
from egglob.results.uncertainty import CONFIDENCE, DRAWS, FEWEST_PUZZLES
from egglob.tools.regression.seeds import margin_from_seeds
from egglob.tools.regression.side import Side

MEASURES = ["word_points", "time_ms", "score"]
USUAL_TAIL = (1 - CONFIDENCE) / 2

_FEWEST_OF_A_SIZE = 3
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
    def __init__(self, old: Side, new: Side, passed: pd.DataFrame, anytime: bool) -> None:
        """`passed` has the puzzles that both passed, with each measure's _old and _new."""
        self._old, self._new, self._anytime = old, new, anytime
        is_unchanged = bool(old.code and new.code and old.code.digest == new.code.digest)
        self._may_hide_losses = anytime and not is_unchanged
        self._timed = _timed(old, new)
        groups = {str(size): group for size, group in passed.groupby("dimension")} | {"all": passed}
        errors = {size: self._time_errors(group["puzzle"]) for size, group in groups.items()}
        self.table = pd.DataFrame(
            {"size": size} | self._totals(group, math.hypot(*errors[size]))
            for size, group in groups.items()
        )
        #: The part of the score's margin that allows for sides which did not take turns.
        self.drift = -ndtri(USUAL_TAIL) * errors["all"][1] / new.rules.ms_per_point

    def _time_errors(self, puzzles: "pd.Series[int]") -> tuple[float, float]:
        """Standard errors in ms for the change on these puzzles: within heats, and between them."""
        rows = self._timed[self._timed["puzzle"].isin(puzzles)]
        if rows.empty or self._new.rules.is_counted:
            return 0, 0
        errors = drift.simulate(rows[drift.COLUMNS], rows["share"], DRAWS)
        within, between = (
            float((part["new"] - part["old"]).std())
            for part in (errors.within_heats, errors.between_heats)
        )
        return within, between

    def _totals(self, puzzles: pd.DataFrame, time_error_ms: float) -> dict[str, float]:
        tail = anytime_tail(len(puzzles)) if self._anytime else USUAL_TAIL
        of_seeds = margin_from_seeds(self._old, self._new, puzzles["puzzle"], tail)
        of_time = -ndtri(tail) * time_error_ms
        unpaired = {"word_points": of_seeds, "time_ms": of_time}
        unpaired["score"] = math.hypot(of_seeds, of_time / self._new.rules.ms_per_point)
        totals: dict[str, float] = {"puzzles": len(puzzles)}
        for measure in MEASURES:
            old, new = (puzzles[f"{measure}_{which}"].to_numpy(float) for which in ("old", "new"))
            change, margin = (new - old).sum() if len(old) else math.nan, math.nan
            if len(old) >= _FEWEST[measure]:
                paired = paired_margin(old, new, puzzles["dimension"].to_numpy(), tail)
                margin = math.hypot(paired, unpaired[measure])
            figures = {"old": old.sum(), "new": new.sum(), "change": change}
            figures |= {"low": change - margin, "high": change + margin}
            if measure == "time_ms":
                figures["low"] = np.maximum(figures["low"], -old.sum())
            elif self._may_hide_losses and len(old):
                figures["low"] = change - math.hypot(margin, unseen_margin(old, tail))
            totals |= {f"{measure}_{name}": float(figure) for name, figure in figures.items()}
        return totals


def unseen_margin(old: np.ndarray, tail: float) -> float:
    """For a bug that costs a whole puzzle now and then, and so may have shown no variance yet."""
    return float(-ndtri(tail) * math.sqrt(_UNSEEN_LOSSES * (old**2).mean()))


def _timed(old: Side, new: Side) -> pd.DataFrame:
    """Both sides' attempts, as drift.py wants them."""
    sides = []
    for which, side in (("old", old), ("new", new)):
        unknown = {"heat": which, "sitting": which, "machine": "; ".join(side.machines)}
        rows = pd.DataFrame(unknown | {"probe_ns": math.nan, "calls": 1} | dict(side.rows))
        share = 1 / rows.groupby("puzzle")["puzzle"].transform("size")  # repeats are averaged
        sides.append(rows.assign(entry=which, share=share).astype({"probe_ns": float}))
    timed = pd.concat(sides, ignore_index=True)
    shared = timed.groupby("heat")["entry"].transform("nunique") == 2
    return timed.assign(sequence=timed["heat"].where(shared, ""))


def paired_margin(old: np.ndarray, new: np.ndarray, sizes: np.ndarray, tail: float) -> float:
    """Half the width of the interval for the change in the sum.

    A large puzzle can be worth thirty small ones, and the mix is fixed, so each size gets its own
    variance, with Welch and Satterthwaite's degrees of freedom. If a size has too few puzzles for
    that, noise is taken to be in proportion to a puzzle's worth.
    """
    kinds, counts = np.unique(sizes, return_counts=True)
    if counts.min() >= _FEWEST_OF_A_SIZE:
        parts = counts * np.array([(new - old)[sizes == kind].var(ddof=1) for kind in kinds])
        variance = parts.sum()
        freedom = variance**2 / (parts**2 / (counts - 1)).sum() if variance else 1
    else:
        worth = ((abs(old) + abs(new)) / 2).clip(1)
        variance, freedom = ((new - old) / worth).var(ddof=1) * (worth**2).sum(), len(old) - 1
    return float(-stdtrit(freedom, tail) * math.sqrt(variance))
