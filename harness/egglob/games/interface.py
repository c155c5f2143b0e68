"""The seam between the judge and a game. A game is a folder that fills this in; see games.py."""

import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from egglob.execution.signature import Signature
from egglob.model import Answer, Dictionary, Finding, Puzzle, Review, Verdict


@dataclass(frozen=True, slots=True)
class Opening:
    """The first two arguments of a native call. The other four are alike in every game."""

    first: int
    second: int
    extra: bytes = b""  # to lay after the grid and its NUL
    words_at: Mapping[int, str] = field(default_factory=dict)  # pointers that count as claims


@dataclass(frozen=True, slots=True)
class Case:
    """A puzzle of the conformance suite, and the rule that it tries."""

    rule: str
    grid: str
    words: Iterable[str]


def as_puzzles(cases: Iterable[Case]) -> tuple[Puzzle, ...]:
    """Cases with the same words share one dictionary, as the puzzles of a contest do."""
    known: dict[tuple[str, ...], Dictionary] = {}
    listed = ((case, tuple(sorted(set(case.words)))) for case in cases)
    return tuple(
        Puzzle(number, case.grid, known.setdefault(words, Dictionary(case.rule, words)))
        for number, (case, words) in enumerate(listed, 1)
    )


@dataclass(frozen=True, slots=True)
class Game:
    """A puzzle is one line of text, called its grid, which only the game can read."""

    name: str
    signature: Signature
    starters: Path  # a starter for each language, and a contest.yaml
    samples: Path  # the entries that `builtin:` names
    demo: Path  # a contest file
    benchmark: Path  # the contest file that `compare` uses by default

    # Puzzles.
    puzzle_keys: tuple[str, ...]  # of one puzzle in a contest file
    sizes: Sequence[int]  # that `generate` may ask for
    default_sizes: Sequence[int]
    parse: Callable[[str], str]  # the values of those keys, a line each -> a grid
    parse_file: Callable[[str, Path], Iterator[str]]
    generate: Callable[[int, Sequence[int], int, Dictionary], list[str]]  # count, sizes, seed
    size_of: Callable[[str], int]

    # Playing.
    opening: Callable[[str, int], Opening]  # a grid, and its address in the worker
    judge: Callable[[Puzzle, Answer], Finding]
    cases: Callable[[], Iterable[Case]]

    # Explaining.
    review: Callable[[Puzzle, Answer | None], Review]
    anatomy: Callable[[Puzzle, str, float], Mapping[str, float]]  # a final grid and its points
    anatomy_note: str

    # If words count one by one, and not only together, `explain` can judge one by itself.
    words_stand_alone: bool = False
    vet: Callable[[str, Dictionary], None] = lambda grid, words: None  # may raise InputError

    def finding(self, puzzle: Puzzle, answer: Answer) -> Finding:
        """As `judge`, but a bug in the referee costs only this attempt."""
        try:
            return self.judge(puzzle, answer)
        except Exception:
            return Finding(Verdict.JUDGE_ERROR, f"the referee failed\n{traceback.format_exc()}")
