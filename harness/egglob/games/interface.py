"""The seam between the judge and a game. A game subclasses Game; see docs/developing.md."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from egglob.errors import InputError
from egglob.execution.signature import Signature
from egglob.execution.worker.protocol import Memory
from egglob.inputs.folder import ContestFolder
from egglob.inputs.section import Section
from egglob.inputs.text import lines_of
from egglob.model import Answer, Finding, Nouns, Puzzle, Verdict


class Solver(Protocol):
    """An entry in its process. It is frozen, and its memory safe to touch, except in a call."""

    @property
    def native(self) -> bool:
        """False for Python, whose calls go through the signature's adapter."""

    @property
    def memory(self) -> Mapping[str, memoryview]:
        """The regions that the game declared. The entry sees these and its arguments alone."""

    @property
    def address(self) -> Mapping[str, int]:
        """Where each region begins, for the entry."""

    def call(self, *arguments: int) -> int:
        """All the calls for a puzzle share its time limit, and are charged as their sum.

        If the entry fails, this raises an error that the game should let pass.
        """

    def prepare(self, *arguments: int, allowance_ns: int) -> None:
        """Let the adapter make ready. Only CPU time beyond the allowance is charged."""


@dataclass(frozen=True, slots=True)
class Case:
    """A puzzle of the conformance suite, and the rule that it tries."""

    rule: str
    puzzle: Puzzle


@dataclass(frozen=True, slots=True)
class Offence:
    claim: str
    reason: str
    personal: bool = False  # the claim is the entry's own text, which could name its author


@dataclass(frozen=True, slots=True)
class Review:
    """An answer laid out for people."""

    picture: str  # for a terminal
    offences: Sequence[Offence] = ()
    missed: Sequence[str] = ()  # what was there to be had, best first
    #: JSON for the game's viewer.js, given the most claims to list. By default, the picture.
    drawing: Callable[[int | None], object] | None = None


class Game(ABC):
    name: str
    signature: Signature
    nouns = Nouns()

    starters: Path  # a starter for each language, and a contest.yaml
    samples: Path  # the entries that `builtin:` names
    demo: Path  # a contest file
    benchmark: Path  # the contest file that `compare` uses by default
    viewer: Path | None = None  # viewer.html, viewer.css and viewer.js, for the report

    # From a contest file to puzzles. These raise InputError.

    puzzle_keys: tuple[str, ...]  # that spell out one puzzle
    sizes: Sequence[int]  # that `generate` may ask for
    default_sizes: Sequence[int]
    #: Other keys, each with a default. They may stand at any level, and the innermost counts.
    settings: type[Section] = Section

    def read_settings(self, settings: Any, folder: ContestFolder) -> Any:
        """Read any files that they name. The methods below get what this returns."""
        return settings

    @abstractmethod
    def parse(self, text: str, settings: Any) -> str:
        """The grid, from the values of `puzzle_keys`, a line each."""

    def parse_file(self, text: str, path: Path, settings: Any) -> Iterator[str]:
        """By default, a puzzle on each line. `#` begins a comment."""
        for number, line in lines_of(text):
            if written := line.partition("#")[0].strip():
                try:
                    yield self.parse(written, settings)
                except InputError as error:
                    raise InputError(f"{path}:{number}: {error}") from None

    @abstractmethod
    def generate(self, count: int, sizes: Sequence[int], seed: int, settings: Any) -> list[str]:
        """Grids. What a seed gives must never change."""

    @abstractmethod
    def size_of(self, grid: str) -> int: ...

    def puzzle(self, number: int, grid: str, settings: Any) -> Puzzle:
        return Puzzle(number, grid, self.size_of(grid))

    # Playing.

    @abstractmethod
    def memory(self, puzzles: Sequence[Puzzle], native: bool) -> Memory:
        """What one worker needs in order to play any of these."""

    @abstractmethod
    def player(self, solver: Solver) -> Callable[[Puzzle], Answer]:
        """Made once for each worker. It plays a puzzle, in one call or many."""

    @abstractmethod
    def judge(self, puzzle: Puzzle, answer: Answer) -> Finding:
        """The referee. The same puzzle and answer must always get the same finding."""

    def finding(self, puzzle: Puzzle, answer: Answer) -> Finding:
        """As `judge`, but a bug in the referee costs only this attempt."""
        try:
            return self.judge(puzzle, answer)
        except Exception:
            return Finding(Verdict.JUDGE_ERROR, f"the referee failed\n{traceback.format_exc()}")

    @abstractmethod
    def cases(self) -> Iterable[Case]:
        """What `egglob check` plays, as one sequence. The first is an ordinary puzzle."""

    # Explaining.

    @abstractmethod
    def review(self, puzzle: Puzzle, answer: Answer | None) -> Review: ...

    def describe(self, puzzle: Puzzle) -> str:
        """Anything that its picture does not show."""
        return ""

    def explain_claim(self, puzzle: Puzzle, answer: Answer, written: str) -> str:
        """For `egglob explain --word`."""
        raise InputError(f"--word is of no use in {self.name}")

    point_sources_note = "Over the answers that were accepted."

    def point_sources(self, puzzle: Puzzle, final_grid: str, points: float) -> Mapping[str, float]:
        """Where an accepted answer's points came from, by the names of columns."""
        return {"points": points}
