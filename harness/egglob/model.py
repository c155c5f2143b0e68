"""The records that pass between the parts of the judge.

Glossary:
    entry       a solver in a contest: its source files and its params
    puzzle      a grid, which is the puzzle as one line of text, and its dictionary
    sequence    puzzles that one process of an entry meets in order, with one storage
    worker      that process
    answer      what a call left behind: the final grid, a count and the claimed words
    finding     what the referee makes of an answer
    attempt     one entry's call on one puzzle: its answer, its finding and its cost
    run         the stored attempts of one contest, in one folder
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Literal, Self

MEGABYTE = 2**20


class Verdict(StrEnum):
    OK = "ok"
    ILLEGAL_GRID = "illegal_grid"
    ILLEGAL_WORD = "illegal_word"
    BAD_OUTPUT = "bad_output"
    TIMEOUT = "timeout"
    CRASH = "crash"
    MEMORY = "memory"
    BUILD_ERROR = "build_error"
    JUDGE_ERROR = "judge_error"


UNSCORED = frozenset({Verdict.BUILD_ERROR, Verdict.JUDGE_ERROR})
PENALISED = frozenset(Verdict) - UNSCORED - {Verdict.OK}


@dataclass(frozen=True, slots=True)
class Rules:
    ms_per_point: float = 20
    time_limit_s: float = 300
    load_limit_s: float = 60
    memory_mb: int = 2048
    time_rounding: Literal["exact", "floor"] = "exact"
    penalty: float | None = None

    @property
    def penalty_points(self) -> float:
        """The points that a failure loses: unless set, what the whole time limit would cost."""
        return (
            self.time_limit_s * 1000 / self.ms_per_point if self.penalty is None else self.penalty
        )


@dataclass(frozen=True, eq=False)
class Dictionary:
    name: str
    words: tuple[str, ...] = field(repr=False)  # upper-case A-Z, sorted, unique

    @cached_property
    def text(self) -> bytes:
        """Each word followed by a NUL, as C wants them."""
        return "\0".join((*self.words, "")).encode("ascii")

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text).hexdigest()

    @cached_property
    def longest(self) -> int:
        return max(map(len, self.words), default=0)

    @cached_property
    def word_set(self) -> frozenset[str]:
        return frozenset(self.words)

    @classmethod
    def from_text(cls, name: str, text: bytes) -> Self:
        return cls(name, tuple(text.decode("ascii").split("\0")[:-1]))


@dataclass(frozen=True, slots=True)
class Sample:
    """A seeded choice of words. Stored runs rest on this method, so it must never change."""

    size: int
    key: str

    def of(self, words: tuple[str, ...]) -> tuple[str, ...]:
        import numpy as np

        lots = np.frombuffer(hashlib.shake_256(self.key.encode()).digest(8 * len(words)), ">u8")
        chosen = np.sort(np.argsort(lots, kind="stable")[: self.size])
        return tuple(words[index] for index in chosen.tolist())


@dataclass(frozen=True, slots=True)
class Puzzle:
    number: int  # from 1, through the whole contest
    grid: str
    word_list: Dictionary
    sample: Sample | None = None  # the part of the list that is in force, if not all
    origin: str = ""  # such as the seed that rolled it

    @property
    def dictionary(self) -> Dictionary:
        return _draw(self.word_list, self.sample) if self.sample else self.word_list

    @property
    def digest(self) -> str:
        """Equal for puzzles that look the same to an entry."""
        sample = self.sample and [self.sample.size, self.sample.key]
        return digest_of([self.grid, self.word_list.digest, sample])


@lru_cache(maxsize=16)  # drawn on demand: a thousand samples would not fit in memory
def _draw(word_list: Dictionary, sample: Sample) -> Dictionary:
    return Dictionary(f"{sample.size:,} of {word_list.name}", sample.of(word_list.words))


@dataclass(frozen=True, slots=True)
class PuzzleSequence:
    name: str
    puzzles: tuple[Puzzle, ...]


@dataclass(frozen=True)
class Source:
    """An entry's code, read once so that later edits can't reach a run."""

    language: str
    files: Mapping[str, bytes] = field(repr=False)  # by relative path
    main: str  # the file to start from, or `module:function` for an installed entry
    flags: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> str:
        files = {name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()}
        return digest_of([self.language, files, self.main, self.flags])


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    source: Source
    params: Mapping[str, str] = field(default_factory=dict)  # by upper-case name
    author: str = ""

    @property
    def digest(self) -> str:
        """Changes whenever the entry might play differently."""
        return digest_of([self.source.digest, dict(self.params)])


@dataclass(frozen=True, slots=True)
class Plan:
    """A contest with every file read and every die rolled."""

    name: str
    game: str
    rules: Rules
    entries: tuple[Entry, ...]
    sequences: tuple[PuzzleSequence, ...]
    private_paths: tuple[str, ...] = ()  # where it came from, which no entry may read

    @property
    def puzzles(self) -> list[Puzzle]:
        return [puzzle for sequence in self.sequences for puzzle in sequence.puzzles]


@dataclass(frozen=True, slots=True)
class Timing:
    cpu_ns: int = 0
    wall_ns: int = 0
    queued_ns: int = 0  # the part of wall_ns spent waiting for a core

    @property
    def charged_ns(self) -> int:
        """An entry pays for computing and for sleeping, but not for a busy machine."""
        return max(self.cpu_ns, self.wall_ns - self.queued_ns)


@dataclass(frozen=True, slots=True)
class Answer:
    grid: str
    count: int
    claims: tuple[str, ...]  # one that is no text at all is described, as in "<null pointer>"
    defect: str = ""  # why the count and the claims could not be read


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Verdict
    detail: str = ""
    words: int = 0
    word_points: float = 0


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    points: float
    path: tuple[int, ...] = ()  # cells of the final board, counted row by row from 0


@dataclass(frozen=True, slots=True)
class Review:
    """An answer laid out for people. Words come best first."""

    before: tuple[tuple[str, ...], ...]  # rows of cells
    after: tuple[tuple[str, ...], ...] = ()
    words: tuple[Word, ...] = ()
    offences: tuple[tuple[str, str], ...] = ()  # a claim, and the rule that it breaks
    missed: tuple[Word, ...] = ()


@dataclass(frozen=True, slots=True)
class Setup:
    """The conditions under which an attempt was made."""

    host: str
    machine: str
    sandbox: str  # the mechanisms in force
    not_enforced: str
    toolchain: str
    egglob_version: str


@dataclass(frozen=True, slots=True)
class Attempt:
    puzzle: int
    finding: Finding
    setup: Setup
    answer: Answer | None = None  # none if the call never returned
    timing: Timing = Timing()
    peak_memory: int = 0  # bytes
    load_ns: int = 0  # if the worker was started for this puzzle
    restarted: bool = False  # in mid-sequence, so with zeroed storage
    log: str = ""


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
