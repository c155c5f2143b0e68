"""A few lines on what went wrong, or where the points were lost, for the next candidate."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from egglob.figures import count_of, figure
from egglob.games.interface import Game
from egglob.model import Attempt, Puzzle, Verdict
from egglob.output.escaping import GRID_SHOWN, inert, shorten
from egglob.tools.wording import describe_missed, section

_MOST_KINDS = 3  # of failure
_MOST_SIZES = 6
_BUILD_LINES = 12
_DETAIL_SHOWN, _LOG_SHOWN = 1500, 300  # characters


@dataclass(frozen=True, slots=True)
class Played:
    puzzle: Puzzle
    attempt: Attempt
    row: dict[str, Any]  # as in `results`

    @property
    def is_ok(self) -> bool:
        return self.attempt.finding.verdict is Verdict.OK

    @property
    def place(self) -> str:
        return f"puzzle {self.puzzle.number} ({shorten(self.puzzle.grid, GRID_SHOWN)})"


def feedback_on(played: Sequence[Played], puzzles: int, game: Game) -> str:
    failed = [its for its in played if not its.is_ok]
    lines = _of_failures(failed, len(played), puzzles) if failed else _of_points(played, game)
    return inert("\n".join(filter(None, lines)))


def _of_failures(failed: Sequence[Played], reached: int, puzzles: int) -> Iterator[str]:
    if (last := failed[-1].attempt.finding).verdict is Verdict.BUILD_ERROR:
        first_lines = "\n".join(last.detail.splitlines()[:_BUILD_LINES])
        yield section("It did not build", shorten(first_lines, _DETAIL_SHOWN))
        return
    rest = f"; after its timeout, the rest count as failed too ({puzzles - reached:,})"
    share = f"{len(failed):,} of {count_of(reached, 'puzzles')}"
    yield f"It failed {share}{rest if reached < puzzles else ''}."
    kinds = defaultdict(list)
    for its in failed:
        kinds[its.attempt.finding.verdict, its.attempt.finding.cause].append(its)
    for (verdict, _), (first, *more) in list(kinds.items())[:_MOST_KINDS]:
        others = f", and {len(more):,} more" if more else ""
        detail = shorten(
            first.attempt.finding.detail, _DETAIL_SHOWN // min(len(kinds), _MOST_KINDS)
        )
        yield section(f"{verdict} on {first.place}{others}", detail)
    yield section("It last printed", failed[0].attempt.log[-_LOG_SHOWN:].strip())


def _of_points(played: Sequence[Played], game: Game) -> Iterator[str]:
    by_size = defaultdict(list)
    for its in played:
        by_size[its.puzzle.size].append(its)
    yield f"In all: {_earnings(played, game)}."
    for size in sorted(by_size)[-_MOST_SIZES:] if len(by_size) > 1 else ():
        yield f"Size {size}: {_earnings(by_size[size], game)}."
    usual = {n: statistics.fmean(one.row["score"] for one in its) for n, its in by_size.items()}
    weakest = min(played, key=lambda its: its.row["score"] - usual[its.puzzle.size])
    mean = f"against a mean of {figure(usual[weakest.puzzle.size], 2)} for its size"
    yield f"The weakest is {weakest.place}: it scores {figure(weakest.row['score'], 2)}, {mean}."
    if (seen := game.review(weakest.puzzle, weakest.attempt.answer)).missed:
        yield describe_missed(seen)


def _earnings(played: Sequence[Played], game: Game) -> str:
    points, charge, time_ms = (
        sum(its.row[column] for its in played)
        for column in ("word_points", "time_charge", "time_ms")
    )
    earned = count_of(points, game.nouns.points)
    return f"{earned}, less {figure(charge, 2)} for {figure(time_ms, 1)} ms"
