"""Play a candidate, and give it one number."""

import contextlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from egglob.entries.naming import entry_named, game_of, with_params
from egglob.entries.reader import refused_entry
from egglob.errors import InputError, JudgeError
from egglob.execution.log import overflow
from egglob.execution.resources import is_shortage
from egglob.execution.sandbox.policy import SandboxMode
from egglob.figures import ungrouped
from egglob.games.interface import Game
from egglob.games.registry import game_named
from egglob.judging.confinement import mode_for
from egglob.judging.heat import Heat
from egglob.judging.scheduler import play_alone, require_judged
from egglob.model import Attempt, Cause, Entry, Rules, Verdict
from egglob.results.row import row_of
from egglob.tools.entry_options import ClockChoice, warn_of_unread, with_time_limit
from egglob.tools.scoring import kept
from egglob.tools.scoring.feedback import Played, feedback_on

_FAILURE = 1e9  # points


@dataclass(frozen=True, slots=True)
class Score:
    score: float
    ok: bool
    failures: int  # the puzzles that it did not pass, whether or not it reached them
    time_ms: float
    feedback: str

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=1)

    def __str__(self) -> str:
        return f"{ungrouped(self.score, 2)}\n{self.feedback}"


def score_entry(
    name: str,
    contest: Path | None,
    game: str | None,
    params: Mapping[str, object],
    seed: int,
    time_limit_s: float | None,
    sandbox: SandboxMode | None,
    clock: ClockChoice,
) -> Score:
    if not (isinstance(seed, int) and seed >= 1):
        raise InputError(f"the seed must be a whole number from 1, not {seed!r}")
    plan = kept.plan_for(contest, game or (None if contest else game_of(name).name))
    rules = clock.announced_for(with_time_limit(plan.rules, time_limit_s))
    its_game = game_named(plan.game)
    entry = with_params(_candidate(name, its_game), params)
    if entry.source.files:
        warn_of_unread(entry, params)
    place = kept.place_for(mode_for([entry], sandbox), plan.private_paths)
    folder = contextlib.nullcontext() if entry.is_builtin else kept.build_folder(entry.source)

    played: list[Played] = []
    with folder as builds, overflow.running():  # the second, once for all the sequences
        for sequence in plan.sequences:
            heat = Heat(plan.game, (entry,), sequence, rules, seed, builds=builds)
            attempts = play_alone(heat, place, _is_last)
            played += [
                Played(puzzle, attempt, row_of(entry.name, sequence, puzzle, attempt, rules))
                for puzzle, attempt in zip(sequence.puzzles, attempts, strict=False)
            ]
            if _is_last(attempts[-1]):
                break

    puzzles = len(plan.puzzles)
    failures = puzzles - sum(its.is_ok for its in played)
    if failures:
        is_unbuilt = played[0].attempt.finding.verdict is Verdict.BUILD_ERROR
        total = -_failure_cost(rules, puzzles) * (failures + is_unbuilt)
    else:
        total = sum(its.row["score"] for its in played)
    time_ms = sum(its.row["time_ms"] for its in played)
    return Score(total, not failures, failures, time_ms, feedback_on(played, puzzles, its_game))


def _candidate(name: str, game: Game) -> Entry:
    """A file that is no entry is a bad candidate. One that is not there is the caller's mistake."""
    try:
        return entry_named(name, game)
    except Exception as error:  # whatever it holds, the search must go on
        if is_shortage(error) or not os.path.exists(name):  # noqa: PTH110 - Path's may raise
            raise
        return refused_entry(Path(name), error)


def _is_last(attempt: Attempt) -> bool:
    """After a timeout, each further puzzle might take as long."""
    require_judged(attempt)
    if attempt.finding.cause is Cause.NO_COMPILER:  # it would fail every candidate alike
        raise JudgeError(attempt.finding.detail)
    return attempt.finding.verdict in (Verdict.BUILD_ERROR, Verdict.TIMEOUT)


def _failure_cost(rules: Rules, puzzles: int) -> float:
    """More than a candidate that works can lose, whatever the contest's own penalty."""
    return max(_FAILURE, 2 * puzzles * rules.time_limit_s * 1000 / rules.ms_per_point)
