"""Play entries in turns, and make a side of each. Nothing is stored."""

import contextlib
import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from egglob.judging.collector import Keeper
from egglob.judging.heat import Heat
from egglob.judging.scheduler import EnoughError, Place, play_all, require_judged
from egglob.model import Attempt, Entry, Plan, Puzzle, PuzzleSequence, Verdict
from egglob.results.row import facts_of, measured
from egglob.tools.baselines.file import DIGEST_LENGTH
from egglob.tools.regression.side import COLUMNS, SETTING, Side

_OF_PLAY = ["seed", "answer", "process_began"]  # the second is a hash, and the third a puzzle

#: Hears of a puzzle and each entry's verdict on it, and says whether to end the match there.
IsOver = Callable[[int, list[str]], bool]


def never(puzzle: int, verdicts: list[str]) -> bool:
    return False


class Match(Keeper):
    """The entries play each sequence `repeat` times, each time with the next seed."""

    def __init__(self, entries: Sequence[Entry], plan: Plan, repeat: int, place: Place) -> None:
        self._entries, self.plan, self._repeat, self.place = entries, plan, repeat, place
        self._puzzles: dict[int, Puzzle] = {}
        self._rows: dict[tuple[int, int], dict[int, dict[str, Any]]] = {}  # by seed, puzzle, id
        self._whole: Counter[int] = Counter()  # the seeds with which all have played each puzzle
        self._heats: dict[Heat, int] = {}
        self._began: dict[tuple[Heat, int], int] = {}  # the first puzzle of an entry's process
        self._is_over: IsOver = never
        self.has_ended = False

    def play(self, sequences: Sequence[PuzzleSequence], is_over: IsOver = never) -> None:
        """Play these too. An entry that does not build ends the match at once."""
        done = len(self._puzzles) * self._repeat * len(self._entries)
        self._puzzles |= {puzzle.number: puzzle for one in sequences for puzzle in one.puzzles}
        self._is_over = is_over
        plays = list(itertools.product(sequences, range(1, self._repeat + 1)))
        needs_turns = not self.plan.rules.is_counted or len(plays) >= self.place.slots()
        companies = [tuple(self._entries)] if needs_turns else [(its,) for its in self._entries]
        heats = [
            Heat(self.plan.game, company, sequence, self.plan.rules, seed)
            for sequence, seed in plays
            for company in companies
        ]
        with contextlib.suppress(EnoughError):
            play_all(heats, self.place, self, done)

    def for_every_job(self, sequences: Sequence[PuzzleSequence]) -> list[PuzzleSequence]:
        """The sequences, cut into parts if there would be too few heats for the cores."""
        parts = math.ceil(self.place.slots() / (len(sequences) * self._repeat))
        return [
            replace(one, puzzles=one.puzzles[start : start + length])
            for one in sequences
            for length in [math.ceil(len(one.puzzles) / parts)]
            for start in range(0, len(one.puzzles), length)
        ]

    def has_played(self, puzzle: int) -> bool:
        return self._whole[puzzle] == self._repeat

    def sides(self, up_to: float = math.inf) -> list[Side]:
        """Of the puzzles up to that number, those that every entry has played."""
        turns = [
            turn
            for (_, puzzle), turn in sorted(self._rows.items())
            if puzzle <= up_to and len(turn) == len(self._entries)
        ]
        sides = [self._side(entry, [turn[id(entry)] for turn in turns]) for entry in self._entries]
        # Under the counted clock, a param may well change nothing but the cost.
        if (
            len(sides) == 2
            and not self.plan.rules.is_counted
            and (warning := _of_idle_params(self._entries, sides))
        ):
            sides[1] = replace(sides[1], warnings=(*sides[1].warnings, warning))
        return sides

    def start(self, heat: Heat) -> None:
        self._heats.setdefault(heat, len(self._heats))

    def add(self, heat: Heat, entry: Entry, attempt: Attempt) -> None:
        if self.has_ended:  # in another heat
            raise EnoughError
        require_judged(attempt)
        number, turn = attempt.puzzle, self._rows.setdefault((heat.seed, attempt.puzzle), {})
        is_again = id(entry) in turn  # as after a shortage, and then it replaces the first
        turn[id(entry)] = self._row(heat, entry, attempt)
        if len(turn) == len(self._entries) and not is_again:
            self._whole[number] += 1
            verdicts = [turn[id(its)]["verdict"] for its in self._entries]
            self.has_ended = Verdict.BUILD_ERROR in verdicts or self._is_over(number, verdicts)
        if self.has_ended:
            raise EnoughError

    def _row(self, heat: Heat, entry: Entry, attempt: Attempt) -> dict[str, Any]:
        puzzle, row = self._puzzles[attempt.puzzle], facts_of(attempt)
        if attempt.restarted or puzzle is heat.sequence.puzzles[0]:
            self._began[heat, id(entry)] = puzzle.number
        row |= measured(row)
        row |= {"puzzle": puzzle.number, "digest": puzzle.digest[:DIGEST_LENGTH]}
        row |= {"dimension": puzzle.size, "grid": puzzle.grid, "machine": attempt.setup.machine}
        row |= {"heat": f"now {self._heats[heat]}", "sitting": "now", "seed": heat.seed}
        row |= {"answer": hash(attempt.answer), "process_began": self._began[heat, id(entry)]}
        return row

    def _side(self, entry: Entry, listed: list[dict[str, Any]]) -> Side:
        plan, rows = self.plan, pd.DataFrame(listed, columns=COLUMNS + SETTING + _OF_PLAY)
        machines = tuple(rows["machine"].unique())
        side = Side(entry.name, plan.game, plan.rules, machines, rows, plan=plan, code=entry)
        if side.is_repeated and _one_answer_each(rows):
            warning = (
                f"every repeat of {entry.name} gave identical answers, so the repeats tell only of"
                " its time; if it uses chance, seed that from EGGLOB_SEED"
            )
            return replace(side, warnings=(warning,))
        return side


def _of_idle_params(entries: Sequence[Entry], sides: Sequence[Side]) -> str:
    old, new = entries
    changed = sorted({name.lower() for name, _ in old.params.items() ^ new.params.items()})
    if not changed or old.source.digest != new.source.digest:
        return ""
    if _one_answer_each(pd.concat([side.rows for side in sides]), "seed"):
        return (
            f"changing the param {' and '.join(changed)} changed nothing: every answer is"
            " identical. Is the name misspelt?"
        )
    return ""


def _one_answer_each(rows: pd.DataFrame, *within: str) -> bool:
    passed = bool((rows["verdict"] == Verdict.OK).any())
    return passed and bool(rows.groupby(["puzzle", *within])["answer"].nunique().max() == 1)
