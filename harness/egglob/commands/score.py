"""`egglob score`: one number for a candidate, a row for each puzzle, and some feedback."""

import logging
import statistics
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from egglob.commands import wording
from egglob.errors import JudgeError
from egglob.figures import count_of, figure, points, scientific, ungrouped
from egglob.games.interface import Game
from egglob.judging.memory import Played, heats_of, play_in_memory, split_for_cores
from egglob.judging.scheduler import Executor
from egglob.model import MOST_VALUE, Cause, Entry, Nouns, Plan, Rules, Verdict
from egglob.options import ScoreRequest, takes
from egglob.output.escaping import GRID_SHOWN, inert, shorten
from egglob.results.row import is_logarithmic, most_lost_alone
from egglob.session import Session

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_FAILURE = 1e9  # points
_SHOWN = [
    "puzzle",
    "puzzle_name",
    "dimension",
    "verdict",
    "word_points",
    "value",
    "time_ms",
    "score",
]
_MOST_IN_VIEW = 10  # rows; after more, the first line may be off the screen
_MOST_KINDS = 3  # of failure
_MOST_SIZES = 6
_BUILD_LINES = 12
_DETAIL_SHOWN, _LOG_SHOWN = 1500, 300  # characters


@dataclass(frozen=True, slots=True)
class Score:
    score: float
    ok: bool
    failures: int  # the puzzles that it did not pass, whether or not it reached them
    time_ms: float
    feedback: str
    rows: list[dict[str, Any]] = field(repr=False, hash=False)  # for the puzzles that it reached
    nouns: Nouns = field(repr=False)

    @property
    def puzzles(self) -> "pd.DataFrame":
        import pandas as pd  # only now, since it takes longer to load than many a score

        return pd.DataFrame(self.rows)

    def as_record(self) -> dict[str, Any]:
        keys = ("score", "ok", "failures", "time_ms", "feedback")
        return {key: getattr(self, key) for key in keys} | {"puzzles": self.rows}

    def __str__(self) -> str:
        return render(self)


@takes(ScoreRequest)
def score(request: ScoreRequest) -> Score:
    """Play a set of puzzles, for one number. A bad candidate scores low, and raises nothing."""
    session = Session(request, request.entry)
    plan, entry = session.plan, session.candidate(request.entry, request.params)
    parts = split_for_cores(plan, request.jobs)  # as asked, so that no machine changes the result
    if len(parts.sequences) > len(plan.sequences):
        log.info("for --jobs, it plays in %d parts, each with new storage", len(parts.sequences))
    with session.executor(plan, [entry], request.jobs) as executor:
        attempts = _play(parts, entry, request.seed, executor)

    rows, puzzles = [played.row for played in attempts], len(plan.puzzles)
    nouns = session.game.nouns.under(plan.rules)
    failed = [played for played in attempts if played.verdict is not Verdict.OK]
    if failures := puzzles - len(attempts) + len(failed):
        # More than a candidate that works can lose, whatever the contest's own penalty.
        cost = max(_FAILURE, 2 * puzzles * most_lost_alone(plan.rules))
        total = -cost * (failures + (failed[0].verdict is Verdict.BUILD_ERROR))
        lines = _failure_feedback(failed, len(attempts), puzzles, nouns)
    else:
        total = sum(row["score"] for row in rows)
        lines = _points_feedback(attempts, session.game, plan.rules)
    time_ms, feedback = sum(row["time_ms"] for row in rows), inert("\n".join(filter(None, lines)))
    return Score(total, not failures, failures, time_ms, feedback, rows, nouns)


def render(found: Score) -> str:
    """The number first, so that a script can read it. Then the puzzles, and the feedback."""
    rows = [
        {column: row[column] for column in _SHOWN} | {"grid": shorten(row["grid"], GRID_SHOWN)}
        for row in found.rows
        if row["verdict"] != Verdict.BUILD_ERROR
    ]
    table = wording.table(rows, found.nouns) if rows else ""
    places = 2 if "value" in found.nouns.hidden else None  # values may differ in any digit
    number, grouped = ungrouped(found.score, places), figure(found.score, places)
    if found.score < -MOST_VALUE:  # a failure under a total of values, which has over 100 digits
        number = grouped = scientific(found.score)
    total = f"Score: {grouped}" if len(rows) > _MOST_IN_VIEW else ""
    return wording.paragraphs([number, table, found.feedback, total])


def _play(plan: Plan, entry: Entry, seed: int, executor: Executor) -> list[Played]:
    """The attempts in the puzzles' order, up to the first timeout, since the rest may be as slow.

    That is the first in order and not in time, so that the luck of the cores decides nothing.
    """
    waiting, arrived = deque(puzzle.number for puzzle in plan.puzzles), dict[int, Played]()
    in_order: list[Played] = []

    def is_last(played: Played) -> bool:
        played.require_judged()
        if played.attempt.finding.cause is Cause.NO_COMPILER:  # it would fail every candidate alike
            raise JudgeError(played.attempt.finding.detail)
        arrived[played.puzzle.number] = played
        while waiting and waiting[0] in arrived:
            in_order.append(arrived[waiting.popleft()])
            if in_order[-1].verdict in (Verdict.BUILD_ERROR, Verdict.TIMEOUT):
                return True
        return False

    play_in_memory(heats_of(plan, entry, seed=seed), executor, is_last, keep=False)
    return in_order


def _failure_feedback(
    failed: Sequence[Played], reached: int, puzzles: int, nouns: Nouns
) -> Iterator[str]:
    if failed[-1].verdict is Verdict.BUILD_ERROR:
        first_lines = "\n".join(failed[-1].attempt.finding.detail.splitlines()[:_BUILD_LINES])
        yield wording.section("It did not build", shorten(first_lines, _DETAIL_SHOWN))
        return
    rest = f"; after its timeout, the rest count as failed too ({puzzles - reached:,})"
    share = f"{len(failed):,} of {count_of(reached, 'puzzles')}"
    yield f"It failed {share}{rest if reached < puzzles else ''}."
    kinds = defaultdict(list)
    for played in failed:
        kinds[played.verdict, played.attempt.finding.cause].append(played)
    room = _DETAIL_SHOWN // min(len(kinds), _MOST_KINDS)
    for (verdict, _), (first, *more) in list(kinds.items())[:_MOST_KINDS]:
        others = f", and {len(more):,} more" if more else ""
        detail = shorten(first.attempt.finding.detail, room)
        puzzle = wording.puzzle_in_words(first.row, nouns)
        yield wording.section(f"{verdict} on {puzzle}{others}", detail)
    yield wording.section("It last printed", failed[0].attempt.log[-_LOG_SHOWN:].strip())


def _points_feedback(attempts: Sequence[Played], game: Game, rules: Rules) -> Iterator[str]:
    nouns, by_size = game.nouns.under(rules), defaultdict(list)
    for played in attempts:
        by_size[played.puzzle.size].append(played.row)
    yield f"In all: {_earnings([played.row for played in attempts], nouns)}."
    if len(by_size) > _MOST_SIZES:
        yield f"The {_MOST_SIZES} largest of {len(by_size):,} sizes:"
    for size in sorted(by_size)[-_MOST_SIZES:] if len(by_size) > 1 else ():
        yield f"Size {size}: {_earnings(by_size[size], nouns)}."
    if rules.sign < 0:
        yield "A lower value is better, and gives a higher score."
    if any(is_logarithmic(rules, played.puzzle.best_known) for played in attempts):
        yield (
            "Where a puzzle has no best_known, its score is by the logarithm of its value, and is"
            " only for comparing candidates: a gain of 1% adds about a point, as in the contest."
        )
        return
    if rules.scoring == "relative":  # so all puzzles are on one scale
        weakest, against = min(attempts, key=lambda played: played.row["score"]), ""
    else:
        means = {size: statistics.fmean(row["score"] for row in by_size[size]) for size in by_size}
        weakest = min(attempts, key=lambda played: played.row["score"] - means[played.puzzle.size])
        against = f", against a mean of {points(means[weakest.puzzle.size])} for its size"
    puzzle = wording.puzzle_in_words(weakest.row, nouns)
    yield f"The weakest is {puzzle}: it scores {points(weakest.row['score'])}{against}."
    if (review := game.review(weakest.puzzle, weakest.attempt.answer)).missed:
        yield wording.describe_missed(review)


def _earnings(rows: Sequence[dict[str, Any]], nouns: Nouns) -> str:
    value, charge, time_ms = (
        sum(row[column] for row in rows) for column in ("value", "time_charge", "time_ms")
    )
    paid = "in" if "time_charge" in nouns.hidden else f"less {figure(charge, 2)} for"
    return f"{nouns.amount(value)}, {paid} {figure(time_ms, 1)} ms"
