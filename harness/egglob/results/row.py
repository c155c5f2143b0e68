"""Score an attempt, and lay it out as a row of `results`.

Each function takes one attempt's values, or pandas columns of them. This module imports no pandas,
which takes as long to load as `egglob try` takes in all.
"""

from collections.abc import Collection
from typing import Any

from egglob.model import (
    MEGABYTE,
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


def columns_under(rules: Rules) -> list[str]:
    return [*COLUMNS, *rules.timer.columns, "id", "stage"]


def scored(verdict: Any, word_points: Any, time_ms: Any, rules: Rules) -> dict[str, Any]:
    """Compute `time_charge`, `penalties` and `score`. An unscored verdict has no score."""
    time_charge = time_ms / rules.ms_per_point * _is_in(verdict, {Verdict.OK})
    if rules.time_rounding == "floor":
        time_charge = round(time_charge, 9) // 1  # 0.6 / 0.2 is a hair under 3
    penalties = float(rules.penalty_points) * _is_in(verdict, PENALISED)
    score, unscored = word_points - time_charge - penalties, _is_in(verdict, UNSCORED)
    if isinstance(verdict, str):
        score = None if unscored else score
    else:
        score = score.astype(float).mask(unscored)
    return {"time_charge": time_charge, "penalties": penalties, "score": score}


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
    """The row of `results` for an attempt that is not stored."""
    row, setup = facts_of(attempt), attempt.setup
    row |= measured(row)
    row |= scored(row["verdict"], row["word_points"], row["time_ms"], rules)
    row |= {"entry": entry, "sequence": sequence.name, "heat": 1, "void": False, "id": ""}
    row["stage"] = "final" if sequence.final else "provisional"
    row |= {"puzzle": puzzle.number, "dimension": puzzle.size, "grid": puzzle.grid}
    row |= {"host": setup.host, "machine": setup.machine, "sandbox": setup.sandbox}
    return {column: row[column] for column in columns_under(rules)}


def _is_in(verdict: Any, verdicts: Collection[Verdict]) -> Any:
    return verdict in verdicts if isinstance(verdict, str) else verdict.isin(verdicts)
