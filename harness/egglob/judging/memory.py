"""Play heats whose attempts are not stored."""

import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from egglob.errors import JudgeError
from egglob.judging.collector import AttemptSink
from egglob.judging.heat import Heat
from egglob.judging.scheduler import Executor, play_all
from egglob.model import Attempt, Entry, Plan, Puzzle, PuzzleSequence, Verdict
from egglob.results.row import row_of


@dataclass(frozen=True)
class Played:
    """An attempt, and where it was made."""

    heat: Heat
    entry: Entry
    puzzle: Puzzle
    attempt: Attempt

    @property
    def verdict(self) -> Verdict:
        return self.attempt.finding.verdict

    @cached_property
    def row(self) -> dict[str, Any]:
        """As in `results`."""
        heat = self.heat
        return row_of(self.entry.name, heat.sequence, self.puzzle, self.attempt, heat.rules)

    def require_judged(self) -> None:
        """Raise JudgeError for a `judge_error`, in a command that can't do without the attempt."""
        if self.verdict is Verdict.JUDGE_ERROR:
            raise JudgeError(f"puzzle {self.puzzle.number}: {self.attempt.finding.detail}")


def play_in_memory(
    heats: Sequence[Heat],
    executor: Executor,
    is_last: Callable[[Played], bool] = lambda _: False,
    *,
    keep: bool = True,
    **scheduling: Any,
) -> list[Played]:
    """Play the heats to their end, or to the first attempt that `is_last`. Returns the attempts.

    `is_last` is called from one thread at a time. Without `keep`, it alone sees the attempts,
    whose answers may be large. `scheduling` is for `play_all`.
    """
    sink = _MemorySink(is_last, keep)
    with contextlib.suppress(_EnoughError):
        play_all(heats, executor, sink, **scheduling)
    return [played for attempts in sink.heats.values() for played in attempts]


def heats_of(plan: Plan, entry: Entry, **keys: Any) -> list[Heat]:
    """A heat for each sequence, which the entry plays alone. `keys` are a Heat's other fields."""
    return [Heat(plan.game, (entry,), sequence, plan.rules, **keys) for sequence in plan.sequences]


def split_for_cores(plan: Plan, cores: int) -> Plan:
    """The plan, with its sequences cut into parts if they are too few to keep the cores busy.

    A part begins with empty storage, so a clock that repeats exactly gets whole sequences.
    """
    parts = 1 if plan.rules.timer.is_exact else math.ceil(cores / len(plan.sequences))
    sequences: list[PuzzleSequence] = []
    for sequence in plan.sequences:
        length = math.ceil(len(sequence.puzzles) / parts)
        for start in range(0, len(sequence.puzzles), length):
            sequences.append(replace(sequence, puzzles=sequence.puzzles[start : start + length]))
    return replace(plan, sequences=tuple(sequences))


class _EnoughError(Exception):
    """Ends the play early."""


class _MemorySink(AttemptSink):
    def __init__(self, is_last: Callable[[Played], bool], keep: bool) -> None:
        self._is_last, self._keep, self._has_ended = is_last, keep, False
        self._puzzles: dict[Heat, dict[int, Puzzle]] = {}
        self.heats: dict[Heat, list[Played]] = {}

    def start(self, heat: Heat) -> None:
        self._puzzles[heat] = {puzzle.number: puzzle for puzzle in heat.sequence.puzzles}

    def discard(self, heat: Heat) -> None:
        self.heats.pop(heat, None)

    def add(self, heat: Heat, entry: Entry, attempt: Attempt) -> None:
        if not self._has_ended:  # in another heat
            played = Played(heat, entry, self._puzzles[heat][attempt.puzzle], attempt)
            if self._keep:
                self.heats.setdefault(heat, []).append(played)
            self._has_ended = self._is_last(played)
        if self._has_ended:
            raise _EnoughError
