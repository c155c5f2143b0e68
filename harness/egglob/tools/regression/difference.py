"""Compare two sides. Nothing here plays or stores.

Failures are compared by themselves, since one penalty would drown every other difference. On the
puzzles that both sides passed, the differences are paired and get a t interval, widened
by the errors in timing that turns can't cancel.
"""

import math
from dataclasses import asdict, dataclass
from typing import Literal

import pandas as pd
from scipy.special import ndtri, stdtrit

from egglob.errors import InputError
from egglob.games.registry import nouns_of
from egglob.model import Nouns, Rules, Verdict
from egglob.results import drift, scoring
from egglob.results.uncertainty import CONFIDENCE, DRAWS, FEWEST_PUZZLES
from egglob.tools.regression.seeds import margin_from_seeds, without_needless_seeds
from egglob.tools.regression.side import Side

TOLERANCE_PERCENT = 1.0
MEASURES = ["word_points", "time_ms", "score"]

_FEWEST_OF_A_SIZE = 3
_TELLING_LOSS = 0.05  # of the total

Conclusion = Literal["new_failure", "worse", "within_tolerance", "better", "same", "too_few"]


@dataclass(frozen=True)
class Difference:
    old: str
    new: str
    conclusion: Conclusion
    tolerance: float  # in points
    #: By size, then "all": `puzzles`, and for each measure its _old, _new, _change, _low and _high.
    totals: pd.DataFrame
    #: By puzzle, worst first: the verdict and each measure, _old and _new, and `score_change`.
    puzzles: pd.DataFrame
    warnings: tuple[str, ...]
    nouns: Nouns
    hangs_on_drift: bool

    @property
    def ok(self) -> bool:
        return self.conclusion not in ("new_failure", "worse")

    @property
    def change(self) -> float:
        """The change in the total score, over the puzzles that both sides passed."""
        return float(self.totals["score_change"].iloc[-1])

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `change`. NaN if there are too few puzzles."""
        return float(self.totals["score_low"].iloc[-1]), float(self.totals["score_high"].iloc[-1])

    @property
    def inconclusive(self) -> bool:
        """Whether no loss was shown, but one of 5% would not have been shown either."""
        telling = max(self.tolerance, _TELLING_LOSS * abs(self.totals["score_old"].iloc[-1]))
        return self.conclusion == "too_few" or (
            self.conclusion == "same" and bool(-self.interval[0] > telling)
        )

    @property
    def may_replace_old(self) -> bool:
        """Whether the new side may become the baseline. A loss that drift might excuse may not."""
        return self.ok and not (self.hangs_on_drift and -self.change > self.tolerance)

    @property
    def new_failures(self) -> pd.DataFrame:
        return self.puzzles[self.puzzles["new_failure"]]


def compare_sides(old: Side, new: Side, tolerance_percent: float) -> Difference:
    check_tolerance(tolerance_percent)
    require_alike(old, new.game, new.rules, new.puzzles, f"{old.entry} and {new.entry}")
    old.require_built(f"the old side, {old.entry},")

    one_seed_saved = old.is_baseline and not old.is_repeated
    old, new = without_needless_seeds(old, new)
    puzzles = _by_puzzle(old).merge(
        _by_puzzle(new), on=["puzzle", "dimension", "grid"], suffixes=("_old", "_new")
    )
    old_ok, new_ok = (puzzles[f"verdict_{which}"] == Verdict.OK for which in ("old", "new"))
    puzzles["score_change"] = puzzles["score_new"] - puzzles["score_old"]
    puzzles["new_failure"] = ~new_ok & (old_ok | (puzzles["verdict_new"] == Verdict.BUILD_ERROR))
    puzzles["command"] = [new.commands.get(number, "") for number in puzzles["puzzle"]]
    passed = puzzles[old_ok & new_ok]
    groups = {str(size): group for size, group in passed.groupby("dimension")} | {"all": passed}
    timed = _timed(old, new)
    errors = {size: _time_errors(timed, group["puzzle"]) for size, group in groups.items()}
    totals = pd.DataFrame(
        {"size": size}
        | _totals(
            group,
            math.hypot(*errors[size]),
            margin_from_seeds(old, new, group["puzzle"], (1 - CONFIDENCE) / 2),
            new.rules,
        )
        for size, group in groups.items()
    )

    overall = totals.iloc[-1]
    tolerance = abs(float(overall["score_old"])) * tolerance_percent / 100
    warnings = [*dict.fromkeys(old.warnings + new.warnings)]
    if set(old.machines) != set(new.machines):
        listed = " and ".join("; ".join(side.machines) for side in (old, new))
        warnings.append(f"the times come from different machines: {listed}")
    drift_points = errors["all"][1] / new.rules.ms_per_point
    margin = overall["score_high"] - overall["score_change"]
    hangs_on_drift = bool(drift_points > max(tolerance, margin / math.sqrt(2)))
    if hangs_on_drift and overall["score_low"] <= 0 <= overall["score_high"]:
        warnings.append(
            "the sides did not take turns, so most of the interval allows for a change in the"
            " machine's speed; to narrow it, compare the two entries themselves"
        )
    conclusion = _conclude(overall, tolerance)
    gains = passed["word_points_new"] > passed["word_points_old"]
    if one_seed_saved and conclusion == "worse" and gains.any():
        warnings.append(
            "the baseline holds one seed; if the entry uses chance, that may have been a lucky"
            " one, so save it with --repeat 5"
        )
    return Difference(
        old=old.entry,
        new=new.entry,
        conclusion="new_failure" if puzzles["new_failure"].any() else conclusion,
        tolerance=tolerance,
        totals=totals,
        puzzles=puzzles.sort_values(["score_change", "puzzle"], ignore_index=True),
        warnings=tuple(warnings),
        nouns=nouns_of(new.game),
        hangs_on_drift=hangs_on_drift,
    )


def check_tolerance(percent: float) -> None:
    if not 0 <= percent < math.inf:
        raise InputError(f"the tolerance must be a percentage of 0 or more, not {percent}")


def require_alike(side: Side, game: str, rules: Rules, puzzles: list[str], both: str) -> None:
    if side.game != game:
        raise InputError(f"{both} are of different games: {side.game} and {game}")
    if side.puzzles != puzzles:
        pairs = zip(side.puzzles, puzzles, strict=False)
        first = next((n for n, (one, other) in enumerate(pairs, 1) if one != other), None)
        cause = f"{len(side.puzzles):,} against {len(puzzles):,}"
        if len(side.puzzles) == len(puzzles):
            cause = f"the grid or the {nouns_of(game).attachment} of puzzle {first} differs"
        raise InputError(f"{both} have unlike puzzles ({cause}); use one --contest for both")
    for rule, value in asdict(rules).items():
        if rule != "load_limit_s" and getattr(side.rules, rule) != value:
            cause = f"{rule} is {getattr(side.rules, rule)} against {value}"
            raise InputError(f"{both} have unlike rules ({cause}); use one --contest for both")


def _by_puzzle(side: Side) -> pd.DataFrame:
    """A row for each puzzle. Repeats are averaged, and one failure among them is its verdict."""
    rows = scoring.score_timed(side.rows, side.rules)
    failures_first = rows.sort_values("verdict", key=lambda its: its == Verdict.OK, kind="stable")
    facts = failures_first.groupby("puzzle")[
        ["dimension", "grid", "verdict", "detail", "cause"]
    ].first()
    return facts.join(rows.groupby("puzzle")[MEASURES].mean()).reset_index()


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


def _time_errors(timed: pd.DataFrame, puzzles: "pd.Series[int]") -> tuple[float, float]:
    """Margins in ms for the change on these puzzles: from within heats, and from between them."""
    rows = timed[timed["puzzle"].isin(puzzles)]
    if rows.empty:
        return 0, 0
    errors = drift.simulate(rows[drift.COLUMNS], rows["share"], DRAWS)
    within, between = (
        float(ndtri((1 + CONFIDENCE) / 2) * (part["new"] - part["old"]).std())
        for part in (errors.within_heats, errors.between_heats)
    )
    return within, between


def _totals(
    puzzles: pd.DataFrame, time_margin_ms: float, seed_margin: float, rules: Rules
) -> dict[str, float]:
    unpaired = {"word_points": seed_margin, "time_ms": time_margin_ms}
    unpaired["score"] = math.hypot(seed_margin, time_margin_ms / rules.ms_per_point)
    totals: dict[str, float] = {"puzzles": len(puzzles)}
    for measure in MEASURES:
        old, new = puzzles[f"{measure}_old"], puzzles[f"{measure}_new"]
        change, margin = float((new - old).sum()), _margin(old, new, puzzles["dimension"])
        margin = math.hypot(margin, unpaired[measure])
        figures = {"old": float(old.sum()), "new": float(new.sum()), "change": change}
        figures |= {"low": change - margin, "high": change + margin}
        totals |= {f"{measure}_{name}": figure for name, figure in figures.items()}
    return totals


def _margin(old: "pd.Series[float]", new: "pd.Series[float]", sizes: "pd.Series[int]") -> float:
    """Half the width of the interval for the change in the sum.

    A large puzzle can be worth thirty small ones, and the mix is fixed, so each size gets its own
    variance, with Welch and Satterthwaite's degrees of freedom. If a size has too few puzzles for
    that, noise is taken to be in proportion to a puzzle's worth.
    """
    if len(old) < FEWEST_PUZZLES:
        return math.nan
    if sizes.value_counts().min() >= _FEWEST_OF_A_SIZE:
        strata = (new - old).groupby(sizes)
        parts = strata.var() * strata.size()
        variance = parts.sum()
        freedom = variance**2 / (parts**2 / (strata.size() - 1)).sum() if variance else 1
    else:
        worth = ((old.abs() + new.abs()) / 2).clip(lower=1)
        variance, freedom = ((new - old) / worth).var() * (worth**2).sum(), len(old) - 1
    return float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * math.sqrt(variance))


def _conclude(overall: "pd.Series[float]", tolerance: float) -> Conclusion:
    if overall["puzzles"] < FEWEST_PUZZLES:
        return "too_few"
    if overall["score_high"] < 0:
        return "worse" if -overall["score_change"] > tolerance else "within_tolerance"
    if overall["score_low"] > 0:
        return "better" if overall["score_change"] > tolerance else "within_tolerance"
    return "same"
