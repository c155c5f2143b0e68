"""One row of `results`, without pandas, which takes longer to import than `try` may take in all."""

from typing import Any

from egglob.model import MEGABYTE, PENALISED, UNSCORED, Attempt, Puzzle, Rules, Verdict
from egglob.output.escaping import printable_grid

COLUMNS = [
    *("entry", "sequence", "puzzle", "dimension", "grid", "final_grid", "verdict", "detail"),
    *("words", "word_points", "time_ms", "cpu_ms", "wall_ms", "peak_memory_mb", "score"),
    *("time_charge", "penalties", "load_ms", "restarted", "host", "machine", "sandbox"),
    *("heat", "void"),
]


def row_of(
    entry: str, sequence: str, puzzle: Puzzle, attempt: Attempt, rules: Rules
) -> dict[str, Any]:
    """scoring.py does the same for whole tables, and a test holds the two together."""
    finding, timing, setup = attempt.finding, attempt.timing, attempt.setup
    time_ms = timing.charged_ns / 1e6
    time_charge = time_ms / rules.ms_per_point * (finding.verdict is Verdict.OK)
    if rules.time_rounding == "floor":
        time_charge = round(time_charge, 9) // 1
    penalties = float(rules.penalty_points) * (finding.verdict in PENALISED)
    score = None if finding.verdict in UNSCORED else finding.word_points - time_charge - penalties
    final_grid = attempt.answer and printable_grid(attempt.answer.grid)
    values = [
        *(entry, sequence, puzzle.number, puzzle.size, puzzle.grid, final_grid),
        *(finding.verdict.value, finding.detail, finding.words, finding.word_points),
        *(time_ms, timing.cpu_ns / 1e6, timing.wall_ns / 1e6, attempt.peak_memory / MEGABYTE),
        *(score, time_charge, penalties, attempt.load_ns / 1e6, attempt.restarted),
        *(setup.host, setup.machine, setup.sandbox, 1, False),
    ]
    return dict(zip(COLUMNS, values, strict=True))
