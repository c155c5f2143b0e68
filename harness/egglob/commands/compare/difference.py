"""Compare two sides. Nothing here plays or stores.

Failures are compared by themselves, since one penalty would drown every other difference.
"""

import math
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import pandas as pd

from egglob.commands.compare.intervals import MEASURES, Totals
from egglob.commands.compare.scores import Scores, scored_together
from egglob.commands.compare.seeds import without_needless_seeds
from egglob.errors import InputError
from egglob.games.registry import nouns_of
from egglob.model import Clock, GameRef, Nouns, Rules, Verdict
from egglob.options import CompareRequest
from egglob.output.tables import records
from egglob.results.paired import FEWEST_PUZZLES

_TELLING_LOSS = 0.05  # of the total

Conclusion = Literal[
    "new_failure", "too_few", "worse", "slower", "within_tolerance", "better", "same"
]


class Gate(NamedTuple):
    """What a comparison lets pass."""

    tolerance_percent: float = CompareRequest.tolerance_percent
    max_slowdown_percent: float | None = None
    until_sure: bool = False  # so the intervals must hold at every look
    can_roll: bool = True  # more puzzles like these


@dataclass(frozen=True)
class Difference:
    old: str
    new: str
    gate: Gate
    #: By size, then "all": `puzzles`, and for each measure its _old, _new, _change, _low and _high.
    totals: pd.DataFrame
    #: By puzzle, worst first: the verdict, value and measures, _old and _new, and `score_change`.
    puzzles: pd.DataFrame
    nouns: Nouns
    stored: dict[str, str]  # "old" or "new", if it was not played just now; and where it is kept
    has_secrets: bool
    drift: float  # the points of the score's margin that allow for the machine's speed
    remarks: tuple[str, ...]
    clock: Clock
    is_cut_short: bool = False  # before the contest's own puzzles were all played

    @cached_property
    def conclusion(self) -> Conclusion:
        overall = self.overall
        if len(self.new_failures):
            return "new_failure"
        if overall["puzzles"] < FEWEST_PUZZLES:
            return "too_few"
        if overall["score_high"] < 0 and -overall["score_change"] > self.tolerance:
            return "worse"
        if self.slowdowns:
            return "slower"
        if overall["score_low"] > 0 and overall["score_change"] > self.tolerance:
            return "better"
        return "same" if overall["score_low"] <= 0 <= overall["score_high"] else "within_tolerance"

    @property
    def ok(self) -> bool:
        return self.conclusion in ("within_tolerance", "better", "same")

    @cached_property
    def overall(self) -> dict[str, Any]:
        return records(self.totals)[-1]

    @property
    def tolerance(self) -> float:
        """In points."""
        return abs(float(self.overall["score_old"])) * self.gate.tolerance_percent / 100

    @property
    def change(self) -> float | None:
        """The change in the total score, over the puzzles that both sides passed, if any."""
        change: float | None = self.overall["score_change"]
        return change

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `change`. NaN if there are too few puzzles."""
        return float(self.totals["score_low"].iloc[-1]), float(self.totals["score_high"].iloc[-1])

    @property
    def new_failures(self) -> pd.DataFrame:
        return self.puzzles[self.puzzles["new_failure"]]

    @property
    def slowdowns(self) -> list[dict[str, Any]]:
        """What is clearly slower, by more than the gate allows: the whole, or else some sizes."""
        if self.gate.max_slowdown_percent is None:
            return []
        totals = self.totals
        slower = records(totals[(totals["time_ms_low"] > 0) & self._is_over("time_ms_change")])
        return [total for total in slower if total["size"] == "all"] or slower

    @property
    def possible_loss(self) -> bool:
        """Whether the interval still holds a loss that would matter."""
        telling = 0 if self.gate.until_sure else _TELLING_LOSS * abs(self.overall["score_old"])
        return not -self.interval[0] <= max(self.tolerance, telling)

    @property
    def possible_slowdowns(self) -> list[str]:
        """The sizes, and perhaps "all", whose interval still holds too much of a slowdown."""
        if self.gate.max_slowdown_percent is None:
            return []
        unknown = self.totals["time_ms_high"].isna()
        return list(self.totals.loc[self._is_over("time_ms_high") | unknown, "size"])

    @property
    def inconclusive(self) -> bool:
        """Whether nothing was found, though what would matter is not ruled out either."""
        in_doubt = self.is_cut_short or self.possible_loss or bool(self.possible_slowdowns)
        return self.conclusion == "too_few" or (self.ok and in_doubt)

    @property
    def hangs_on_drift(self) -> bool:
        """Whether the allowance for drift passes the tolerance, and is most of the interval."""
        margin = self.interval[1] - (self.change or 0)
        return self.drift > max(self.tolerance, margin / math.sqrt(2))

    @property
    def may_replace_old(self) -> bool:
        """Whether the new side may become the baseline. A loss that drift might excuse may not."""
        return self.ok and not (self.hangs_on_drift and -(self.change or 0) > self.tolerance)

    @property
    def warnings(self) -> tuple[str, ...]:
        if not (self.hangs_on_drift and self.interval[0] <= 0 <= self.interval[1]):
            return self.remarks
        return (
            *self.remarks,
            "the sides did not take turns, so most of the interval allows for a change in the"
            " machine's speed; to narrow it, compare the two entries themselves",
        )

    def _is_over(self, column: str) -> "pd.Series[bool]":
        share = (self.gate.max_slowdown_percent or 0) / 100
        return self.totals[column] > self.totals["time_ms_old"] * share


def difference_of(old: Scores, new: Scores, gate: Gate = Gate()) -> Difference:
    require_alike(old, new.game, new.rules, new.digests, f"{old.entry} and {new.entry}")
    old.require_built(f"the old side, {old.entry},")

    one_seed_saved = old.stored_in == "baseline" and not old.is_repeated
    old, new = scored_together(*without_needless_seeds(old.numbered(new.numbers), new))
    puzzles = (
        _by_puzzle(old)
        .drop(columns="puzzle_name")
        .merge(_by_puzzle(new), on=["puzzle", "dimension", "grid"], suffixes=("_old", "_new"))
    )
    old_ok, new_ok = (puzzles[f"verdict_{which}"] == Verdict.OK for which in ("old", "new"))
    puzzles["score_change"] = puzzles["score_new"] - puzzles["score_old"]
    puzzles["new_failure"] = puzzles["puzzle"].isin(_new_failures(old, new))
    puzzles["command"] = [new.commands.get(number, "") for number in puzzles["puzzle"]]
    passed = puzzles[old_ok & new_ok]
    totals = Totals(old, new, passed, anytime=gate.until_sure)

    remarks = [*dict.fromkeys(old.warnings + new.warnings)]
    if set(old.machines) != set(new.machines):
        listed = " and ".join("; ".join(side.machines) for side in (old, new))
        remarks.append(f"the times come from different machines: {listed}")
    sides = {"old": old, "new": new}
    found = Difference(
        old=old.entry,
        new=new.entry,
        gate=gate,
        totals=totals.table,
        puzzles=puzzles.sort_values(["score_change", "puzzle"], ignore_index=True),
        nouns=nouns_of(new.game).under(new.rules),
        stored={which: side.stored_in for which, side in sides.items() if side.stored_in},
        has_secrets=any(s.plan and len(s.plan.public) < len(s.plan.sequences) for s in (old, new)),
        drift=totals.drift,
        remarks=tuple(remarks),
        clock=new.rules.timer,
    )
    gains = new.rules.sign * (passed["value_new"] - passed["value_old"]) > 0
    if one_seed_saved and gains.any() and found.conclusion == "worse":
        lucky = (
            "the baseline holds one seed; if the entry uses chance, that may have been a lucky"
            " one, so save it with --repeat 5"
        )
        return replace(found, remarks=(*remarks, lucky))
    return found


def require_alike(side: Scores, game: GameRef, rules: Rules, puzzles: list[str], both: str) -> None:
    if side.game.name != game.name:
        raise InputError(f"{both} are of different games: {side.game.name} and {game.name}")
    if side.game != game:
        raise InputError(f"{both} were judged by different code; use one --contest for both")
    if side.digests != puzzles:
        pairs = zip(side.digests, puzzles, strict=False)
        first = next((n for n, (ours, theirs) in enumerate(pairs, 1) if ours != theirs), None)
        cause = f"{len(side.digests):,} against {len(puzzles):,}"
        if len(side.digests) == len(puzzles):
            cause = f"the grid or the {nouns_of(game).attachment} of puzzle {first} differs"
        raise InputError(f"{both} have unlike puzzles ({cause}); use one --contest for both")
    for rule, value in asdict(rules).items():
        if rule != "load_limit_s" and getattr(side.rules, rule) != value:
            cause = f"{rule} is {getattr(side.rules, rule)} against {value}"
            raise InputError(f"{both} have unlike rules ({cause}); use one --contest for both")


def _new_failures(old: Scores, new: Scores) -> "pd.Series[int]":
    """A failure is excused if the old side fails there too, with the same seed if that is known."""
    keys = ["puzzle", "seed"] if "seed" in old.rows and "seed" in new.rows else ["puzzle"]
    excuses, failures = old.failures, new.failures
    excuses = excuses[~excuses["puzzle"].isin(old.passed_when_saved)]
    is_excused = failures.set_index(keys).index.isin(excuses.set_index(keys).index)
    return failures.loc[~is_excused | (failures["verdict"] == Verdict.BUILD_ERROR), "puzzle"]


def _by_puzzle(side: Scores) -> pd.DataFrame:
    """A row for each puzzle. Repeats are averaged, and one failure among them is its verdict."""
    rows = side.rows
    failures_first = rows.sort_values(
        "verdict", key=lambda verdicts: verdicts == Verdict.OK, kind="stable"
    )
    facts = failures_first.groupby("puzzle")[
        ["dimension", "grid", "verdict", "detail", "cause", "puzzle_name"]
    ].first()
    return facts.join(rows.groupby("puzzle")[[*MEASURES, "value"]].mean()).reset_index()
