"""The methods that the judge calls on a game. Other packages build on it by way of kit.py."""

import inspect
import itertools
import re
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from egglob.errors import InputError
from egglob.execution.signature import Signature
from egglob.execution.worker.protocol import Memory
from egglob.games.chance import seeds_in
from egglob.games.drivers.tools import Tools, drivers
from egglob.inputs import limits
from egglob.inputs.folder import ContestFolder
from egglob.inputs.text import errors_at, lines_of, read_text
from egglob.inputs.values import Section
from egglob.inputs.yaml_file import validated
from egglob.model import (
    Answer,
    Attachment,
    Cause,
    Finding,
    GameRef,
    Nouns,
    Plan,
    Puzzle,
    Rules,
    Verdict,
)


class Solver(Protocol):
    """An entry in its worker process. Between calls it is frozen, so its memory is safe."""

    @property
    def native(self) -> bool:
        """False for Python, whose calls go through the signature's adapter."""

    @property
    def memory(self) -> Mapping[str, memoryview]:
        """The regions that the game declared. The entry sees these and its arguments alone."""

    @property
    def address(self) -> Mapping[str, int]:
        """Where each region begins, for the entry."""

    def is_touched(self, region: str, start: int) -> bool:
        """Whether any page of a region from `start` on may have been used. If not, all are 0."""

    def call(self, *arguments: int) -> int:
        """Call the entry. All the calls for a puzzle share its time limit, and are summed.

        If the entry fails, this raises an error that the game must not catch.
        """

    def run_program(self, given: bytes) -> bytes:
        """In place of `call` for a program: run it on this input, and return what it prints."""

    def prepare(self, *arguments: int, allowance_ns: int) -> None:
        """Let the adapter prepare its arguments. Only CPU time over the allowance is charged."""


@dataclass(frozen=True, slots=True)
class Case:
    """A puzzle of `egglob check`, and the rule that it tests."""

    rule: str
    puzzle: Puzzle


@dataclass(frozen=True, slots=True)
class Offence:
    """A claim that breaks a rule, and why."""

    claim: str
    reason: str
    personal: bool = False  # the claim is the entry's own text, which could name its author


@dataclass(frozen=True, slots=True)
class Review:
    """An answer laid out for people."""

    picture: str  # for a terminal
    drawing: Callable[[int | None], object]  # JSON for viewer.js, given the most claims to list
    offences: Sequence[Offence] = ()
    missed: Sequence[str] = ()  # what else would have scored, best first
    image: Callable[[], str] = str  # a data: URL for a page to show, or ""


Draft = Any  # a puzzle as the game has read or generated it, for `puzzle`; in most games, a grid
Accepted = Sequence[tuple[str, float]]  # the final grid and the points of answers to one puzzle


def game_bug(reason: str) -> Finding:
    """The `judge_error` finding for the exception, in a game's code, that is being handled."""
    return Finding(Verdict.JUDGE_ERROR, reason, cause=Cause.GAME_BUG, quote=traceback.format_exc())


class Game(ABC):
    interface = 1  # the version of kit.py that it was written for
    name: str
    signature: Signature
    nouns = Nouns()
    needs_time_limit = False  # whether its contests must state one

    @property
    def ref(self) -> GameRef:
        return GameRef(self.name)

    @property
    def usual_rules(self) -> Rules:
        """The rules that hold where a contest file states none."""
        return Rules()

    # Its files, which by default lie beside its module.

    @property
    def folder(self) -> Path:
        return Path(inspect.getfile(type(self))).parent

    @property
    def starters(self) -> Path:
        """The folder with a starter for each language, and a contest.yaml."""
        return self.folder / "starters"

    @property
    def samples(self) -> Path:
        """The folder of the entries that `builtin:` names."""
        return self.folder / "entries"

    @property
    def demo(self) -> Path:
        return self.folder / "demo.yaml"

    @property
    def benchmark(self) -> Path:
        """The contest file that `compare` uses by default."""
        return self.demo

    @property
    @abstractmethod
    def viewer(self) -> Sequence[Path]:
        """The folders in which the report looks for viewer.html, viewer.css and viewer.js."""

    def require(self, file: Path) -> Path:
        """Return one of the game's files, or raise InputError if its package lacks it."""
        if not file.is_file():
            raise InputError(f"the game {self.name} comes with no {file.name} (in {file.parent})")
        return file

    def starter(self, suffix: str) -> bytes:
        """An entry to start from, in the language whose files have this ending."""
        return self.require(self.starters / f"starter{suffix}").read_bytes()

    def any_starter(self, suffix: str) -> bytes:
        """As `starter`, but empty if it has none."""
        try:
            return self.starter(suffix)
        except InputError:
            return b""

    def first_starter(self) -> str:
        """The ending of a starter that it has, or ""."""
        return next(filter(self.any_starter, (".c", ".cpp", ".py", ".rs", ".pas")), "")

    # For competitors who have no egglob.

    def statement(self) -> str:
        """The task in Markdown, without the limits and the scoring that a contest sets."""
        if (file := self.folder / "statement.md").is_file():
            return file.read_text("utf-8")
        call = f"Write the function `{self.signature.name}`. In Python it has the same arguments."
        header = Path(self.signature.header).read_text("utf-8") if self.signature.header else ""
        parts = [f"# {self.name}", self.scoring, call, header and f"```c\n{header.strip()}\n```"]
        return "\n\n".join(filter(None, parts))

    def kit_tools(self) -> Tools:
        """What a competitor's kit has for running a starter."""
        return drivers(self.signature, self.folder / "driver", self.any_starter(".pas"))

    def kit_puzzle(self, puzzle: Puzzle, path: str) -> dict[str, bytes]:
        """A puzzle's files in that kit, by path. The first is the one that the tools read."""
        lines = [f"{key}: {value}" for key, value in self.settings_of(puzzle).items()]
        return {path: "\n".join([*lines, self.as_written(puzzle.grid).strip(), ""]).encode()}

    # From a contest file to puzzles. These raise InputError.

    puzzle_keys: tuple[str, ...]  # that spell out one puzzle
    sizes: Sequence[int]  # that `generate` may ask for
    #: Other keys, each with a default. They may stand at any level, and the innermost counts.
    settings: type[Section] = Section

    def usual_sizes(self, settings: Any) -> Sequence[int]:
        """The sizes for a `generate` that names none."""
        return self.sizes

    def sizes_for(self, asked: Sequence[int] | None, settings: Any) -> Sequence[int]:
        """The sizes to generate: those asked for, if the game has them, or else the usual."""
        if wrong := [size for size in asked or () if size not in self.sizes]:
            sizes = self.sizes if isinstance(self.sizes, range) else sorted(self.sizes)
            least, most = sizes[0], sizes[-1]  # a range may be too long to go through
            allowed = f"from {least} to {most}"
            if len(self.sizes) != most - least + 1:
                allowed = f"one of {', '.join(map(str, self.sizes))}"
            raise InputError(f"sizes has {min(wrong)}; a size is {allowed}")
        return asked or self.usual_sizes(settings)

    def read_settings(self, settings: Any, folder: ContestFolder) -> Any:
        """Read any files that the settings name. The methods below get what this returns."""
        return settings

    @abstractmethod
    def parse(self, text: str, settings: Any) -> str:
        """Make a grid from the values of `puzzle_keys`, which are given a line each."""

    def read_file(self, path: Path, settings: Any) -> tuple[list[Draft], set[int]]:
        """A file's puzzles, and any seeds from which it says that they were generated."""
        text = read_text(path, limits.PUZZLE_FILE_BYTES)
        grids = list(itertools.islice(self.parse_file(text, path, settings), limits.PUZZLES + 1))
        if not grids:
            raise InputError(f"{path}: there is no puzzle in this file")
        return grids, seeds_in(text)

    def parse_file(self, text: str, path: Path, settings: Any) -> Iterator[str]:
        """Read a file of puzzles. By default each line has one, and `#` begins a comment."""
        for number, line in lines_of(text):
            written = line.partition("#")[0].strip()
            heading = re.findall(r"\w+", written.lower()) == list(self.puzzle_keys)
            if written.strip(",;") and not heading:
                with errors_at(f"{path}:{number}"):
                    yield self.parse(written, settings)

    def as_written(self, grid: str) -> str:
        """A grid in the form that `parse_file` reads."""
        return grid

    def settings_of(self, puzzle: Puzzle) -> dict[str, object]:
        """The settings that an export needs so that `parse` reads this puzzle back."""
        return {}

    def files_of(self, puzzle: Puzzle) -> dict[str, bytes]:
        """The files that `settings_of` names, by their paths."""
        return {}

    def bundled_files_of(self, puzzle: Puzzle) -> dict[str, bytes]:
        """Copies of the bundled files that `settings_of` names, for a competitor to read."""
        return {}

    def bundled_attachments(self) -> Iterable[Attachment]:
        """The attachments that come with the game, which a baseline need only name."""
        return ()

    def settings_like(self, puzzle: Puzzle) -> Any:
        """The settings under which `generate` makes similar puzzles, after `read_settings`."""
        known = self.settings_of(puzzle)
        if unknown := self.settings.model_fields.keys() - known.keys():
            raise InputError(
                f"the game {self.name} needs a `settings_like` to generate a similar puzzle,"
                f" since its `settings_of` does not give `{min(unknown)}`"
            )
        return self.read_settings(validated(self.settings, known), ContestFolder(Path()))

    @property
    def can_generate(self) -> bool:
        return True

    def size_like(self, puzzle: Puzzle) -> int:
        """The size at which `generate` makes similar puzzles."""
        return puzzle.size

    @abstractmethod
    def generate(self, count: int, sizes: Sequence[int], seed: int, settings: Any) -> list[Draft]:
        """Generate puzzles. What a seed gives must never change."""

    @abstractmethod
    def puzzle(self, number: int, draft: Draft, settings: Any, /) -> Puzzle: ...

    def rehearse(self, puzzles: Sequence[Puzzle]) -> None:  # noqa: B027 - most need none
        """Before a contest, raise InputError if the referee could not cope with bad answers."""

    # Playing.

    @abstractmethod
    def memory(self, puzzles: Sequence[Puzzle], native: bool) -> Memory:
        """The memory that one worker needs in order to play any of these puzzles."""

    @abstractmethod
    def player(self, solver: Solver) -> Callable[[Puzzle], Answer]:
        """Make the function that plays a puzzle on this worker, in one call or many."""

    @abstractmethod
    def judge(self, puzzle: Puzzle, answer: Answer) -> Finding:
        """Judge an answer. The same puzzle and answer must always get the same finding."""

    def finding(self, puzzle: Puzzle, answer: Answer) -> Finding:
        """As `judge`, but a bug in the referee costs only this attempt."""
        try:
            return self.judge(puzzle, answer)
        except InputError:  # a stored attachment is damaged
            raise
        except Exception:
            return game_bug("the referee failed")

    @abstractmethod
    def cases(self, contest: Plan | None = None) -> Iterable[Case]:
        """The puzzles that `egglob check` plays, as one sequence. The first is an ordinary one.

        They may draw on a contest, but show none of its secrets.
        """

    # Explaining.

    @abstractmethod
    def review(self, puzzle: Puzzle, answer: Answer | None) -> Review: ...

    def describe(self, puzzle: Puzzle) -> str:
        """Facts about a puzzle that its picture does not show."""
        return ""

    def explain_claim(self, puzzle: Puzzle, answer: Answer, written: str) -> str:
        """Say why a claim is legal or not, for `egglob explain --word`."""
        raise InputError(f"the game {self.name} has no words for --word to look for")

    scoring = ""  # how points are earned, in a sentence
    draws_best_claims = False  # whether a drawing can leave out all but the best
    point_sources_note = "Over the answers that were accepted."
    point_losses: Sequence[str] = ()  # the columns that count against the score

    def point_sources(self, puzzle: Puzzle, answers: Accepted) -> Iterable[Mapping[str, float]]:
        """Split each answer's points into named parts, for the report's table."""
        return ({"points": points} for _, points in answers)
