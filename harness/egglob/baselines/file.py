"""A baseline's JSON file. It holds no entry's code and no secret puzzle, so it can be handed out.

Formats 1 and 2 are format 3 without some of the keys that have defaults.
"""

import base64
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, Self

import pydantic

from egglob.contest.schema import RulesSection
from egglob.entries.revisions import on_disk, without_revision
from egglob.entries.settings import Params
from egglob.errors import InputError
from egglob.games.registry import load_game
from egglob.inputs.text import read_text
from egglob.model import (
    MOST_VALUE,
    Attachment,
    GameRef,
    Objective,
    Plan,
    Puzzle,
    PuzzleSequence,
    Sample,
    Verdict,
)

BASELINE_VERSION = 3
DIGEST_LENGTH = 16  # of a puzzle's
MARK = re.compile(rb'"format"\s*:\s*"egglob-baseline"')

_FORMAT = "egglob-baseline"
_MOST_BYTES = 512 * 2**20

_MOST_COUNTED = 10**9
_LARGEST = 10**18  # so that it fits in 64 bits, and no total or variance overflows

Count = Annotated[int, pydantic.Field(ge=0, le=_MOST_COUNTED)]
Points = (
    Annotated[int, pydantic.Field(ge=-_LARGEST, le=_LARGEST)]
    | Annotated[float, pydantic.Field(ge=-MOST_VALUE, le=MOST_VALUE)]
)
Amount = Annotated[float, pydantic.Field(ge=0, le=_LARGEST)]


class _Part(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(allow_inf_nan=False, defer_build=True)


class _Stamp(_Part):
    """What every version of the format has."""

    format: object = None
    version: object = None


class _Attempt(_Part):
    puzzle: Count
    digest: str
    dimension: Count
    grid: str
    verdict: Verdict
    word_points: Points
    time_ms: Amount
    sequence: str | None = None
    attachment: int | None = None  # its place in `attachments`
    sample: Sample | None = None
    puzzle_name: str | None = None
    best_known: Points | None = None


class _Attachment(_Part):
    name: str
    sha256: str
    #: Its count of items and a newline, then itself, by zlib and base64. None if it is the game's.
    content: str | None = None


class _Rules(RulesSection):
    objective: Objective = "points"


class Baseline(_Stamp):
    entry: str
    game: str
    game_files: dict[str, str] | None = None  # as text, if the game is not an installed one
    rules: _Rules
    machines: tuple[str, ...]
    params: Params = pydantic.Field(default={})
    source_sha256: str | None = None  # of the archive
    secret_puzzles: Count = 0  # that were left out
    attachments: list[_Attachment] = pydantic.Field(default=[])
    attempts: list[_Attempt]
    _path: Path = Path()

    @classmethod
    def of(
        cls, game: GameRef, facts: Mapping[str, Any], rows: list[dict[Any, Any]], plan: Plan | None
    ) -> Self:
        """With a plan, the rows of its secret puzzles are left out, and the rest renumbered."""
        files = {name: content.decode() for name, content in game.files.items()}
        stamp = {"format": _FORMAT, "version": BASELINE_VERSION}
        stamp |= {"game": game.name, "game_files": files or None}
        if plan is None:
            return cls.model_validate({**facts, **stamp, "attempts": rows})
        public = [
            (sequence.name, puzzle) for sequence in plan.public for puzzle in sequence.puzzles
        ]
        shared = {
            attachment.digest: attachment
            for _, puzzle in public
            if (attachment := puzzle.attachment)
        }
        places = {digest: place for place, digest in enumerate(shared)}
        about = {
            puzzle.number: {
                "puzzle": number,
                "sequence": sequence,
                "attachment": puzzle.attachment and places[puzzle.attachment.digest],
                "sample": puzzle.sample and asdict(puzzle.sample),
                "puzzle_name": puzzle.name or None,
                "best_known": puzzle.best_known,
            }
            for number, (sequence, puzzle) in enumerate(public, 1)
        }
        puzzles = {
            "secret_puzzles": len(plan.puzzles) - len(public),
            "attachments": [_packed(attachment, plan.game) for attachment in shared.values()],
            "attempts": [row | about[row["puzzle"]] for row in rows if row["puzzle"] in about],
        }
        return cls.model_validate({**facts, **stamp, **puzzles})

    def as_text(self) -> str:
        """A key or an item on each line, so that a commit shows what moved."""
        lines = []
        for key, value in self.model_dump(mode="json", exclude_none=True).items():
            written = json.dumps(value)
            if key in ("attachments", "attempts") and value:
                written = "[\n" + ",\n".join(f"  {json.dumps(item)}" for item in value) + "\n ]"
            lines.append(f" {json.dumps(key)}: {written}")
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @property
    def game_ref(self) -> GameRef:
        files = {name: text.encode() for name, text in (self.game_files or {}).items()}
        return GameRef(self.game, files)

    @property
    def has_only_scores(self) -> bool:
        return any(row.sequence is None for row in self.attempts)

    def plan(self) -> Plan | None:
        """Its puzzles and rules. None if it has only their scores, or if all were secret."""
        if not self.attempts or self.has_only_scores:
            return None
        attachments = dict(enumerate(map(self._unpacked, self.attachments)))
        rows = sorted({row.puzzle: row for row in self.attempts}.items())
        sequences = (
            PuzzleSequence(str(name), tuple(self._puzzles((row for _, row in played), attachments)))
            for name, played in groupby(rows, lambda numbered: numbered[1].sequence)
        )
        rules, private = self.rules.as_rules(), (str(self._path),)
        return Plan(
            str(self._path), self.game_ref, rules, (), tuple(sequences), private_paths=private
        )

    def require_plan(self) -> Plan:
        if plan := self.plan():
            return plan
        cause = "they were secret" if self.secret_puzzles else "it has only their scores"
        raise InputError(f"{self._path} holds no puzzles, since {cause}; give their --contest")

    def _puzzles(
        self, rows: Iterable[_Attempt], attachments: Mapping[int, Attachment]
    ) -> Iterator[Puzzle]:
        for row in rows:
            attachment = None if row.attachment is None else attachments.get(row.attachment)
            facts = (row.sample, "", row.puzzle_name or "", row.best_known)
            puzzle = Puzzle(row.puzzle, row.grid, row.dimension, attachment, *facts)
            if puzzle.digest[:DIGEST_LENGTH] != row.digest:
                raise self._damaged(f"puzzle {row.puzzle}", "it does not match its digest")
            yield puzzle

    def _unpacked(self, stored: _Attachment) -> Attachment:
        if stored.content is None:
            for bundled in load_game(self.game_ref).bundled_attachments():
                if bundled.digest == stored.sha256:
                    return bundled
            problem = f"it was saved with another {stored.name} than this egglob has"
            raise InputError(f"{self._path}: {problem}; save it again")
        try:
            whole = zlib.decompressobj().decompress(base64.b64decode(stored.content), _MOST_BYTES)
            size, content = whole.split(b"\n", 1)
            if not 0 <= int(size) <= _MOST_COUNTED:
                raise ValueError("its count of items is impossible")
            return Attachment.of(stored.name, int(size), content)
        except (ValueError, zlib.error) as error:
            raise self._damaged(stored.name, str(error)) from None

    def _damaged(self, place: str, cause: str) -> InputError:
        return InputError(f"{self._path}: the baseline is damaged at {place}: {cause}")


def is_baseline(path: Path) -> bool:
    """Whether it is meant as one. A contest file may be JSON too."""
    is_json = without_revision(path).suffix.lower() == ".json"
    return is_json and bool(MARK.search(_text_of(path).encode()))


def read_baseline(path: Path) -> Baseline:
    text = _text_of(path)
    try:
        _check_stamp(_Stamp.model_validate_json(text), path)
        baseline = Baseline.model_validate_json(text)
    except pydantic.ValidationError as failure:
        first = failure.errors()[0]
        place = ".".join(map(str, first["loc"]))
        problem = (
            f"the baseline is damaged at {place}" if place else "this is not an egglob baseline"
        )
        raise InputError(f"{path}: {problem}: {first['msg']}") from None
    baseline._path = path
    if not (baseline.attempts or baseline.secret_puzzles):
        raise baseline._damaged("attempts", "there are none")
    return baseline


def _text_of(path: Path) -> str:
    with on_disk(path) as copy:
        return read_text(copy, _MOST_BYTES)


def _check_stamp(stamp: _Stamp, path: Path) -> None:
    if stamp.format != _FORMAT or not isinstance(stamp.version, int) or stamp.version < 1:
        raise InputError(f"{path}: this is not an egglob baseline")
    if stamp.version > BASELINE_VERSION:
        formats = f"baseline format {stamp.version}, and this egglob reads up to {BASELINE_VERSION}"
        raise InputError(f"{path}: a newer egglob wrote this, in {formats}; upgrade egglob")


def _packed(attachment: Attachment, game: GameRef) -> _Attachment:
    named = _Attachment(name=attachment.name, sha256=attachment.digest)
    if not any(
        bundled.digest == attachment.digest for bundled in load_game(game).bundled_attachments()
    ):
        whole = b"%d\n" % attachment.size + attachment.content
        named.content = base64.b64encode(zlib.compress(whole, level=9)).decode()
    return named
