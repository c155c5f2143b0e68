"""The records that pass between the stages. docs/developing.md has the glossary."""

import hashlib
import json
import math
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

from egglob.competitor import Competitor
from egglob.figures import count_of, figure
from egglob.ruling import Ruling
from egglob.stages import Schedule

MEGABYTE = 2**20
MOST_MIPS = 10**6
MOST_VALUE = 1e100  # of an answer, so that no total or variance overflows
SUBMISSIONS_PER_DAY = 20  # of each kind: real ones, and practice
WITHHELD = "withheld, since it may name an entry"

ClockKind = Literal["measured", "counted"]
Scoring = Literal["total", "relative"]
#: What a legal answer has: points, from which its time is taken; or a value to make small or large.
Objective = Literal["points", "min", "max"]
SandboxMode = Literal["required", "auto", "off"]

_as_json = json.JSONEncoder(sort_keys=True).encode


class Verdict(StrEnum):
    OK = "ok"
    ILLEGAL_GRID = "illegal_grid"
    ILLEGAL_WORD = "illegal_word"
    ILLEGAL_MOVE = "illegal_move"
    BAD_OUTPUT = "bad_output"
    TIMEOUT = "timeout"
    CRASH = "crash"
    MEMORY = "memory"
    BUILD_ERROR = "build_error"
    JUDGE_ERROR = "judge_error"


UNSCORED = frozenset({Verdict.BUILD_ERROR, Verdict.JUDGE_ERROR})
PENALISED = frozenset(Verdict) - UNSCORED - {Verdict.OK}


class Phase(StrEnum):
    """The step of an attempt at which its verdict was reached."""

    BUILDING = "building"
    LOADING = "loading"
    PLAYING = "playing"
    JUDGING = "judging"


class Cause(StrEnum):
    """Why an entry left no answer. docs/rules.md describes each."""

    NONE = ""
    REFUSED = "refused"
    NO_COMPILER = "no_compiler"
    COMPILER_ERROR = "compiler_error"
    COMPILER_LIMIT = "compiler_limit"
    DEFINED_TWICE = "defined_twice"
    NO_FUNCTION = "no_function"
    TIME_LIMIT = "time_limit"
    MEMORY_LIMIT = "memory_limit"
    ALLOCATION_REFUSED = "allocation_refused"
    THREAD_LIMIT = "thread_limit"
    SCRATCH_LIMIT = "scratch_limit"
    OUTPUT_LIMIT = "output_limit"
    STACK_OVERFLOW = "stack_overflow"
    SIGNAL = "signal"
    EXIT = "exit"
    EXCEPTION = "exception"
    SANITIZER = "sanitizer"
    SHORTAGE = "shortage"  # of the machine's, which fewer workers at once may avoid
    MACHINE = "machine"
    GAME_BUG = "game_bug"


@dataclass(frozen=True, slots=True)
class Clock:
    """What sets one clock apart from the other, for the code that schedules, scores and reports."""

    is_exact: bool  # the same play always costs the same, so it needs no turns and has no error
    time_noun: str
    decimals: int  # that a comparison of its times can bear
    rules: tuple[str, ...] = ()  # those that only it has
    columns: tuple[str, ...] = ()  # likewise, of the results


_CLOCKS = {
    "measured": Clock(False, "time", 1),
    "counted": Clock(True, "counted time", 3, rules=("mips",), columns=("instructions",)),
}


@dataclass(frozen=True, slots=True)
class Rules:
    ms_per_point: float = 20
    time_limit_s: float = 300
    load_limit_s: float = 60
    memory_mb: int = 2048
    time_rounding: Literal["exact", "floor"] = "exact"
    penalty: float | None = None
    clock: ClockKind = "measured"
    mips: float = 200  # millions of instructions in a counted second
    scoring: Scoring = "total"
    objective: Objective = "points"  # the game's, and no key of a contest file

    @property
    def charges_time(self) -> bool:
        """Whether time costs points. If not, it is free up to the limit."""
        return self.scoring == "total" and self.objective == "points"

    @property
    def points_per_ms(self) -> float:
        return 1 / self.ms_per_point if self.charges_time else 0

    @property
    def sign(self) -> int:
        """The factor that makes a higher value the better one."""
        return -1 if self.objective == "min" else 1

    @property
    def timer(self) -> Clock:
        """The clock that `clock` names."""
        return _CLOCKS[self.clock]

    @property
    def clock_in_words(self) -> str:
        counted = f"counted, at {figure(self.mips)} million instructions a second"
        return counted if self.clock == "counted" else "measured"

    @property
    def address_space_mb(self) -> int:
        """The cap on its address space. It backs up `memory_mb`, and leaves Numba room."""
        return 2 * self.memory_mb + 1024

    @property
    def penalty_points(self) -> float:
        """The least that a failure loses: unless set, the cost of the whole time limit, or 1."""
        if self.scoring == "relative":
            return 0
        if self.penalty is not None:
            return self.penalty
        return self.time_limit_s * 1000 / self.ms_per_point if self.charges_time else 1

    def by_measured_clock(self) -> "Rules":
        return replace(self, clock="measured", mips=Rules().mips)

    def for_play(self) -> "Rules":
        """The rules without those that only score. A play counts while these are unchanged."""
        return replace(
            self, penalty=None, time_rounding="exact", scoring="total", objective="points"
        )

    def in_force(self) -> dict[str, Any]:
        """Each rule's value, but for those that have no effect beside the others."""
        idle = {rule for clock in _CLOCKS.values() if clock != self.timer for rule in clock.rules}
        idle |= set() if self.charges_time else {"ms_per_point", "time_rounding"}
        idle |= {"penalty"} if self.scoring == "relative" else set()
        idle |= {"objective"} if self.objective == "points" else set()
        values = asdict(self) | {"penalty": self.penalty_points}
        return {rule: value for rule, value in values.items() if rule not in idle}

    @property
    def idle_columns(self) -> frozenset[str]:
        """The columns that tell people nothing under these rules."""
        idle = ["value"] if self.objective == "points" else ["grid", "words", "word_points"]
        idle += [] if self.charges_time else ["time_charge"]
        idle += ["penalties"] if self.scoring == "relative" else []
        return frozenset(idle)

    def differences(self, other: "Rules") -> list[str]:
        return [rule for rule, value in asdict(self).items() if getattr(other, rule) != value]


def check_ms_per_point(ms_per_point: float) -> float:
    if not 1e-15 < ms_per_point < math.inf:  # any smaller, and a total could overflow
        raise ValueError(f"ms_per_point must be a number over 0, not {ms_per_point}")
    return ms_per_point


@dataclass(frozen=True, slots=True)
class Nouns:
    """What a game calls things, in messages, tables and pages."""

    points: str = "points"
    claims: str = "moves"
    attachment: str = "attachment"
    attachments: str = "attachments"
    hidden: frozenset[str] = frozenset()  # the columns that tables for people leave out

    def under(self, *rules: Rules) -> "Nouns":
        """These nouns, hiding the columns that are idle under all of these rules."""
        return replace(self, hidden=frozenset.intersection(*(each.idle_columns for each in rules)))

    def amount(self, value: float) -> str:
        """What a legal answer has, as in 12 word points, or value 7,542."""
        is_points = "word_points" not in self.hidden
        return count_of(value, self.points) if is_points else f"value {figure(value)}"

    @property
    def headings(self) -> dict[str, str]:
        """The game's own headings for the two columns that have EggLob's names."""
        return {"word_points": self.points, "words": self.claims}


@dataclass(frozen=True, slots=True)
class GameRef:
    """A game as plans, runs and baselines hold it: its name, and any files that are not installed.

    Two are equal if they have the same code. Only `games/` knows what the files mean.
    """

    name: str
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False, compare=False)
    digest: str = field(init=False)  # of its code

    def __post_init__(self) -> None:
        hashes = {name: hashlib.sha256(text).hexdigest() for name, text in self.code.items()}
        object.__setattr__(self, "digest", digest_of(hashes) if hashes else "")

    @property
    def in_a_contest(self) -> tuple[str, dict[str, bytes]]:
        """The `game:` of a contest file, and the files that must lie beside that, by path."""
        files = {f"{self.name}/{path}": content for path, content in self.files.items()}
        return f"./{self.name}" if files else self.name, files

    @property
    def code(self) -> dict[str, bytes]:
        """Its Python modules, without what is only for competitors to read."""
        return {n: text for n, text in self.files.items() if n.endswith(".py") and "/" not in n}


@dataclass(frozen=True, eq=False)
class Attachment:
    """Bulky data that many puzzles share. It is stored and sent once; only the game can read it.

    It stays compressed, since a contest holds all of its attachments and uses few at a time.
    """

    name: str
    size: int  # of its items
    digest: str
    packed: bytes = field(repr=False)  # by zlib

    @classmethod
    def of(cls, name: str, size: int, content: bytes, level: int = 1) -> Self:
        return cls(name, size, hashlib.sha256(content).hexdigest(), zlib.compress(content, level))

    @property
    def content(self) -> bytes:
        return zlib.decompress(self.packed)


@dataclass(frozen=True, slots=True)
class Sample:
    """A seeded choice of an attachment's items."""

    size: int
    key: str  # sample/SEED/NUMBER

    @property
    def seed(self) -> int:
        return int(self.key.split("/")[1])

    @property
    def number(self) -> int:
        """The number of the puzzle for which it was drawn."""
        return int(self.key.split("/")[2])


@dataclass(frozen=True)
class Puzzle:
    number: int  # from 1, through the whole contest
    grid: str  # the puzzle as one line of text, which only the game can read
    size: int
    attachment: Attachment | None = None
    sample: Sample | None = None  # the part of it that is in force, if not all
    origin: str = ""  # such as the seed that rolled it
    name: str = ""  # of its file, if it has one to itself
    best_known: float | None = None  # the best value from outside the contest

    @cached_property
    def digest(self) -> str:
        """A hash that is equal for puzzles that look the same to an entry."""
        sample = self.sample and [self.sample.size, self.sample.key]
        return digest_of([self.grid, self.attachment and self.attachment.digest, sample])


@dataclass(frozen=True, slots=True)
class PuzzleSequence:
    name: str
    puzzles: tuple[Puzzle, ...]
    secret: bool = False
    final: bool = False  # played once the contest has closed, and then the only kind that counts
    declared_public: bool = False  # its file says `secret: false`

    @property
    def grids(self) -> set[str]:
        return {puzzle.grid for puzzle in self.puzzles}


@dataclass(frozen=True)
class Source:
    """An entry's code, read once so that later edits can't reach a run."""

    language: str
    files: Mapping[str, bytes] = field(repr=False)  # by relative path
    main: str  # a file; `module:function` if installed; "" to let the build of C or C++ find it
    flags: tuple[str, ...] = ()
    dialect: str = ""
    refusal: str = ""  # why the submission could not be read, which is its build error

    @cached_property
    def digest(self) -> str:
        """A hash of the code. Stored runs know an entry by it, so a change needs a migration."""
        files = {name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()}
        return digest_of([self.language, files, self.main, self.flags, self.dialect, self.refusal])


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    source: Source
    params: Mapping[str, str] = field(default_factory=dict)  # by upper-case name
    author: str = ""
    sha256: str = ""  # of the submission as it was sent, by which its author can know it
    path: str = ""  # of the submission, from the contest file's folder
    key: str = ""  # its competitor's, in a contest
    upload: int | None = None  # the number of the one that it came in, if a server took it
    is_practice: bool = False  # that upload is; it is then a version of its own, whatever its code
    overrides_uploads: bool = False  # the organiser has named it as this person's
    is_builtin: bool = False  # installed with the judge, so no stranger's code
    left_out: tuple[str, ...] = ()  # the submission's folders of tests and the like

    @property
    def digest(self) -> str:
        """A hash that changes whenever the entry might play differently."""
        own = [self.upload] if self.is_practice else []
        return digest_of([self.source.digest, dict(self.params), *own])


class Uploaded(NamedTuple):
    """A person's latest upload that works; or if none does, their latest that did not build."""

    entry: Entry
    works: bool


@dataclass(frozen=True, slots=True)
class Gradebook:
    """The part of a roster that its system needs in order to take the scores back."""

    headings: Sequence[str]
    rows: Mapping[str, Sequence[str]]  # by id
    score: str  # the heading for it
    out_of: float = 100
    is_bounded: bool = False  # the system takes only grades from 0 to that
    grades: Mapping[str, str] = field(default_factory=dict)  # that it has already, by id


@dataclass(frozen=True, slots=True)
class FileDigest:
    path: str
    digest: str  # of what it says, whatever its layout and comments


class Announcement(NamedTuple):
    at: datetime  # it is shown from then on
    text: str


@dataclass(frozen=True, slots=True)
class Plan:
    """A contest with every file read and every puzzle generated."""

    name: str
    game: GameRef
    rules: Rules
    entries: tuple[Entry, ...]
    sequences: tuple[PuzzleSequence, ...]
    nouns: Nouns = Nouns()
    private_paths: tuple[str, ...] = ()  # where it came from, which no entry may read
    roster: tuple[Competitor, ...] = ()
    rulings: tuple[Ruling, ...] = ()
    gradebook: Gradebook | None = None
    schedule: Schedule = field(default_factory=Schedule)
    submissions_per_day: int = SUBMISSIONS_PER_DAY
    practice_per_day: int = SUBMISSIONS_PER_DAY
    statement: str = ""  # Markdown, in place of the game's own
    announcements: tuple[Announcement, ...] = ()
    file: FileDigest | None = None  # the contest file, as it was read
    states_time_limit: bool = True  # or else it has the default

    @property
    def has_final(self) -> bool:
        return any(sequence.final for sequence in self.sequences)

    @property
    def deciding(self) -> list[PuzzleSequence]:
        """The sequences that decide the ranks in the end: the final, if there is one."""
        return [sequence for sequence in self.sequences if sequence.final] or self.provisional

    @property
    def public(self) -> list[PuzzleSequence]:
        return [sequence for sequence in self.sequences if not sequence.secret]

    @property
    def provisional(self) -> list[PuzzleSequence]:
        """The sequences that are played before any final."""
        return [sequence for sequence in self.sequences if not sequence.final]

    @property
    def competitors(self) -> dict[str, Competitor]:
        """Each person on the roster and each other entry's owner, by key."""
        competitors = {person.key: person for person in self.roster}
        for entry in self.entries:
            owner = competitors.get(entry.key) or Competitor(entry.key, entry.name)
            competitors[entry.key] = replace(owner, path=entry.path)
        return competitors

    @property
    def puzzles(self) -> list[Puzzle]:
        return [puzzle for sequence in self.sequences for puzzle in sequence.puzzles]


@dataclass(frozen=True, slots=True)
class Timing:
    cpu_ns: int = 0
    wall_ns: int = 0
    queued_ns: int = 0  # the part of wall_ns spent waiting for a core
    instructions: int | None = None  # under the counted clock

    @property
    def charged_ns(self) -> int:
        return int(charged_ns(self.cpu_ns, self.wall_ns, self.queued_ns))

    def __add__(self, other: "Timing") -> "Timing":
        count = other.instructions
        return Timing(
            self.cpu_ns + other.cpu_ns,
            self.wall_ns + other.wall_ns,
            self.queued_ns + other.queued_ns,
            self.instructions if count is None else count + (self.instructions or 0),
        )


def charged_ns(cpu_ns: Any, wall_ns: Any, queued_ns: Any) -> Any:
    """The time to charge: computing and sleeping, but no wait for a core. It takes columns too."""
    asleep_ns = wall_ns - queued_ns - cpu_ns
    return cpu_ns + asleep_ns * (asleep_ns > 0)


@dataclass(frozen=True, slots=True)
class Answer:
    """What an entry left behind, as text. Stored answers can be judged again."""

    grid: str  # as it ended
    count: int
    claims: tuple[str, ...]  # one that is no text at all is described, as in "<null pointer>"
    defect: str = ""  # why the count and the claims could not be read


@dataclass(frozen=True, slots=True)
class Finding:
    """A verdict, and why. Logic reads `phase` and `cause`; the texts are only for people."""

    verdict: Verdict
    reason: str = ""  # in the judge's own words, which can't name an entry's author
    words: int = 0  # the claims that count, in any game
    word_points: float = 0
    _: KW_ONLY
    phase: Phase = Phase.JUDGING
    cause: Cause = Cause.NONE
    call: int = 0  # which of a puzzle's calls failed, if there were several
    quote: str = ""  # what came from the entry, its compiler or the machine
    hint: str = ""
    place: str = ""  # in the entry's code, if known

    @property
    def detail(self) -> str:
        joint = "\n" if "\n" in self.quote else ": "
        text = self._when + joint.join(filter(None, [self.reason, self.quote]))
        return f"{text} ({self.hint})" if self.hint else text

    @property
    def anonymous_detail(self) -> str:
        """As `detail`, without anything that could name the entry's author."""
        if not self.quote:
            return self._when + self.reason
        if not self.reason:
            return f"{self._when}(the reason is {WITHHELD})"
        return f"{self._when}{self.reason} (the rest is {WITHHELD})"

    @property
    def _when(self) -> str:
        if self.phase is Phase.LOADING:
            return "while loading: "
        return f"in call {self.call}: " if self.call else ""


@dataclass(frozen=True, slots=True)
class Setup:
    """The conditions under which an attempt was made."""

    host: str
    machine: str
    sandbox: str  # the mechanisms in force
    not_enforced: str
    toolchain: str
    egglob_version: str
    build_log: str = ""  # the compiler's warnings
    left_out: str = ""  # the folders and files of the submission that were not built
    reads_real_time: bool = False  # it can, so a wait for a core may have hurried it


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
    calls: int = 1
    probe_ns: int | None = None  # what a fixed piece of work took on its core just after, if tried
    so_far: Answer | None = None  # if there is no answer, what a puzzle's earlier calls gave

    @property
    def given(self) -> Answer | None:
        """The answer, or as much of one as there was when it failed: to show, never to judge."""
        return self.answer or self.so_far


def own_files(puzzles: Iterable[Puzzle]) -> dict[str, bytes]:
    """The original files, by name, of the puzzles that each have one."""
    return {p.name: p.attachment.content for p in puzzles if p.name and p.attachment}


def digest_of(value: object) -> str:
    return hashlib.sha256(_as_json(value).encode()).hexdigest()


def sha256_of_files(hashes: Iterable[str]) -> str:
    """One hash from the files' own, whatever their names. docs/reports.md has it as a command."""
    ordered = sorted(hashes)
    if len(ordered) <= 1:
        return "".join(ordered)
    return hashlib.sha256("".join(f"{digest}\n" for digest in ordered).encode()).hexdigest()
