"""Score an attempt, and lay it out as a row of `results`.

The formulas take one attempt's values, or pandas columns of them. This module imports no pandas,
which takes as long to load as `egglob try` takes in all.
"""

import math
from collections.abc import Collection
from typing import Any

from egglob.model import (
    MEGABYTE,
    MOST_VALUE,
    PENALISED,
    UNSCORED,
    Attempt,
    Finding,
    Puzzle,
    PuzzleSequence,
    Rules,
    Verdict,
    charged_ns,
)
from egglob.output.escaping import printable_grid

COLUMNS = [
    *("entry", "sequence", "puzzle", "dimension", "grid", "final_grid", "verdict", "detail"),
    *("words", "word_points", "time_ms", "cpu_ms", "wall_ms", "peak_memory_mb", "score"),
    *("time_charge", "penalties", "load_ms", "restarted", "host", "machine", "sandbox"),
    *("heat", "void", "phase", "cause"),
]

FULL_MARKS = 100  # for the best answer to a puzzle, under relative scoring

_LEAST_SCALE = 1e-9  # of a value. Nearer to zero, its logarithm gives way to a straight line
_BELOW_ANY_LOGARITHM = 30_000  # points lost


def columns_under(rules: Rules) -> list[str]:
    return [*COLUMNS, *rules.timer.columns, "id", "stage", "puzzle_name", "value"]


def share(value: Any, best: Any) -> Any:
    """How near a value is to the best: the smaller size over the larger, or 0 if signs differ."""
    own, other = abs(value), abs(best)
    smaller = own * (own < other) + other * (own >= other)
    larger = other * (own < other) + own * (own >= other)
    are_zero = larger == 0
    return (smaller + are_zero) / (larger + are_zero) * ((value > 0) == (best > 0))


def scored(
    verdict: Any, earned: Any, time_ms: Any, rules: Rules, penalty: Any = None
) -> dict[str, Any]:
    """Compute `time_charge`, `penalties` and `score`. An unscored verdict has no score.

    `earned` is what the answer itself is worth, and `penalty` takes the place of the rules' own.
    """
    is_charged = _is_in(verdict, {Verdict.OK}) & rules.charges_time
    time_charge = time_ms / rules.ms_per_point * is_charged
    if rules.time_rounding == "floor":
        time_charge = round(time_charge, 9) // 1  # 0.6 / 0.2 is a hair under 3
    penalty = float(rules.penalty_points) if penalty is None else penalty
    penalties = penalty * _is_in(verdict, PENALISED)
    score, unscored = earned - time_charge - penalties, _is_in(verdict, UNSCORED)
    if isinstance(verdict, str):
        score = None if unscored else score
    else:
        score = score.astype(float).mask(unscored)
    return {"time_charge": time_charge, "penalties": penalties, "score": score}


def is_logarithmic(rules: Rules, best_known: float | None) -> bool:
    """Whether an entry that plays a puzzle alone has no best value to be a share of."""
    return rules.scoring == "relative" and best_known is None


def earned_alone(value: float, best_known: float | None, rules: Rules) -> float:
    """What a legal answer is worth where there are no rivals. A better one always earns more.

    Under relative scoring, a gain of 1% adds about a point, as it would in the contest.
    """
    if rules.scoring == "total":
        return rules.sign * value
    if best_known is None:
        logarithm = math.asinh(value / (2 * _LEAST_SCALE)) + math.log(_LEAST_SCALE)
        return rules.sign * FULL_MARKS * logarithm
    near = float(share(value, best_known))
    return FULL_MARKS * (2 - near if rules.sign * (value - best_known) > 0 else near)


def most_lost_alone(rules: Rules) -> float:
    """How far below zero a legal answer can score where there are no rivals."""
    if rules.charges_time:
        return rules.time_limit_s * 1000 / rules.ms_per_point
    return _BELOW_ANY_LOGARITHM if rules.scoring == "relative" else MOST_VALUE


def measured(facts: Any) -> dict[str, Any]:
    """The measurements in the units of `results`, from the stored nanoseconds and bytes."""
    return {
        "time_ms": charged_ns(facts["cpu_ns"], facts["wall_ns"], facts["queued_ns"]) / 1e6,
        **{f"{name}_ms": facts[f"{name}_ns"] / 1e6 for name in ("cpu", "wall", "load")},
        "peak_memory_mb": facts["peak_memory"] / MEGABYTE,
    }


def facts_of_finding(finding: Finding) -> dict[str, Any]:
    detail, anonymous = finding.detail, finding.anonymous_detail
    return {
        "verdict": finding.verdict.value,
        "phase": finding.phase.value,
        "cause": finding.cause.value,
        "detail": detail,
        "anonymous_detail": None if anonymous == detail else anonymous,
        "words": finding.words,
        "word_points": finding.word_points,
    }


def facts_of(attempt: Attempt) -> dict[str, Any]:
    """An attempt's own columns in the store."""
    timing, answer = attempt.timing, attempt.answer
    return facts_of_finding(attempt.finding) | {
        "final_grid": answer and printable_grid(answer.grid),
        "cpu_ns": timing.cpu_ns,
        "wall_ns": timing.wall_ns,
        "queued_ns": timing.queued_ns,
        "instructions": timing.instructions,
        "load_ns": attempt.load_ns,
        "peak_memory": attempt.peak_memory,
        "restarted": attempt.restarted,
        "calls": attempt.calls,
        "probe_ns": attempt.probe_ns,
    }


def row_of(
    entry: str, sequence: PuzzleSequence, puzzle: Puzzle, attempt: Attempt, rules: Rules
) -> dict[str, Any]:
    """The row of `results` for an attempt that is not stored, and so has no rivals."""
    row, setup = facts_of(attempt), attempt.setup
    row |= measured(row)
    value = row["word_points"] if row["verdict"] == Verdict.OK else None
    earned = 0 if value is None else earned_alone(value, puzzle.best_known, rules)
    penalty = float(_BELOW_ANY_LOGARITHM) if is_logarithmic(rules, puzzle.best_known) else None
    row |= scored(row["verdict"], earned, row["time_ms"], rules, penalty)
    if value is None and rules.scoring == "total" and not rules.charges_time:
        row |= {"score": None, "penalties": None}  # only rivals' values can say what it costs
    row |= {"value": value, "puzzle_name": puzzle.name}
    row |= {"entry": entry, "sequence": sequence.name, "heat": 1, "void": False, "id": ""}
    row["stage"] = "final" if sequence.final else "provisional"
    row |= {"puzzle": puzzle.number, "dimension": puzzle.size, "grid": puzzle.grid}
    row |= {"host": setup.host, "machine": setup.machine, "sandbox": setup.sandbox}
    return {column: row[column] for column in columns_under(rules)}


def _is_in(verdict: Any, verdicts: Collection[Verdict]) -> Any:
    return verdict in verdicts if isinstance(verdict, str) else verdict.isin(verdicts)
