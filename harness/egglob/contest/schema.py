"""The keys of a contest file."""

import functools
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    create_model,
    model_validator,
)

from egglob.courses.roster import RosterSection
from egglob.entries.settings import EntrySection
from egglob.errors import InputError
from egglob.games import registry
from egglob.inputs import limits
from egglob.inputs.values import Name, Section, as_list, composed, parse_time
from egglob.model import (
    MOST_MIPS,
    MOST_VALUE,
    SUBMISSIONS_PER_DAY,
    ClockKind,
    Rules,
    Scoring,
    check_ms_per_point,
)
from egglob.output.escaping import inert
from egglob.ruling import Ruling, RulingKind

_DEFAULT = Rules()


def clean_reason(text: str) -> str:
    if not 0 < len(reason := " ".join(text.split())) <= limits.REASON_LENGTH:
        raise ValueError(f"a reason needs 1 to {limits.REASON_LENGTH:,} characters")
    return inert(reason)


def _rows_as_text(value: Any) -> Any:
    if isinstance(value, list):
        rows = [
            " ".join(str(cell or "") for cell in row) if isinstance(row, list) else row
            for row in value
        ]
        if all(isinstance(row, str) for row in rows):
            return "\n".join(rows)
    return value


def _by_place(value: Any) -> Any:
    listed = value if isinstance(value, list) else [value]
    pairs = value.items() if isinstance(value, dict) else enumerate(listed)
    return {key: None if known in ("null", "~") else known for key, known in pairs}


def _without_percent_sign(value: Any) -> Any:
    return value.removesuffix("%").rstrip() if isinstance(value, str) else value


CompetitorName = Annotated[str, Field(min_length=1), AfterValidator(composed)]  # may be long
Limit = Annotated[float, Field(gt=0, le=1e9)]
Points = Annotated[float, Field(ge=-1e15, le=1e15)]
Value = Annotated[float, Field(ge=-MOST_VALUE, le=MOST_VALUE)]
#: By each puzzle's name, or by its place among an item's puzzles.
BestKnown = Annotated[dict[str | int, Value | None], BeforeValidator(_by_place)]
Time = Annotated[datetime, BeforeValidator(parse_time)]


class RulesSection(Section):
    ms_per_point: Annotated[float, Field(gt=0, le=1e15), AfterValidator(check_ms_per_point)] = (
        _DEFAULT.ms_per_point
    )
    time_limit_s: Limit = _DEFAULT.time_limit_s
    load_limit_s: Limit = _DEFAULT.load_limit_s
    memory_mb: int = Field(default=_DEFAULT.memory_mb, gt=0, le=10**9)
    time_rounding: Literal["exact", "floor"] = _DEFAULT.time_rounding
    penalty: Annotated[Points, AfterValidator(abs)] | None = None  # a loss, whichever its sign
    clock: ClockKind = _DEFAULT.clock
    mips: float = Field(default=_DEFAULT.mips, ge=1, le=MOST_MIPS)
    scoring: Scoring = _DEFAULT.scoring

    @model_validator(mode="after")
    def _require_counted_clock(self) -> Self:
        if self.mips != _DEFAULT.mips and self.clock != "counted":
            raise ValueError("mips is for the counted clock; add `clock: counted`, or take it out")
        return self

    def as_rules(self, usual: Rules = _DEFAULT) -> Rules:
        return replace(usual, **self.model_dump(exclude_unset=True))


class GenerateSection(Section):
    count: int = Field(gt=0, le=limits.PUZZLES)
    sizes: Annotated[list[int], BeforeValidator(as_list), Field(min_length=1)] | None = None
    seed: int = 1


class PuzzleSection(Section):
    """An item of `puzzles`. Any other keys spell out one puzzle, and the game checks them."""

    model_config = ConfigDict(extra="allow")
    shorthand = "puzzle"
    __pydantic_extra__: dict[str, Annotated[str | None, BeforeValidator(_rows_as_text)]]
    puzzle: Annotated[str, BeforeValidator(_rows_as_text)] | None = None
    file: str | None = None
    files: Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)] | None = None
    generate: GenerateSection | None = None
    best_known: BestKnown | None = None


class SequenceSection(Section):
    name: Name
    puzzles: list[PuzzleSection] = Field(min_length=1)
    secret: bool | None = None
    final: bool = False


class RulingSection(Section):
    void: int | None = None
    disqualify: CompetitorName | None = None
    adjust: CompetitorName | None = None
    extend: CompetitorName | None = None
    reject: Annotated[str, AfterValidator(str.lower)] | None = None
    until: Time | None = None
    points: Points | None = None
    percent: (
        Annotated[float, Field(ge=-100, le=1000), BeforeValidator(_without_percent_sign)] | None
    ) = None
    removed: bool = False
    reason: Annotated[str, AfterValidator(clean_reason)]

    def as_ruling(self, place: str) -> Ruling:
        kinds = [kind for kind in get_args(RulingKind) if self.has(kind)]
        if len(kinds) != 1:
            each = "`void`, `disqualify`, `adjust`, `extend` and `reject`"
            raise InputError(f"a ruling needs just one of {each}")
        if self.has("points") + self.has("percent") != self.has("adjust"):
            raise InputError("`adjust` and either `points` or `percent` go together")
        if self.has("until") != self.has("extend"):
            raise InputError("`extend` and `until` go together")
        return Ruling(
            kinds[0],
            self.reason,
            puzzle=self.void,
            entry=self.adjust or self.disqualify or self.extend,
            points=self.points or 0,
            percent=self.percent or 0,
            removed=self.removed and self.void is None,
            upload=self.reject,
            until=self.until,
            place=place,
        )


class AnnouncementSection(Section):
    at: Time
    text: str = Field(min_length=1, max_length=limits.ANNOUNCEMENT_LENGTH)


class ContestFile(Section):
    name: Name | None = None
    game: str = registry.DEFAULT
    rules: RulesSection = RulesSection()
    entries: Annotated[list[EntrySection], BeforeValidator(as_list)] = Field(default=[])
    puzzles: Annotated[list[PuzzleSection], Field(min_length=1)] | None = None
    sequences: Annotated[list[SequenceSection], Field(min_length=1)] | None = None
    secret: bool | None = None  # for each sequence that does not say
    opens: Time | None = None
    closes: Time | None = None
    submissions_per_day: int = Field(default=SUBMISSIONS_PER_DAY, gt=0, le=10**6)
    practice_per_day: int = Field(default=SUBMISSIONS_PER_DAY, ge=0, le=10**6)
    statement: str | None = None
    announcements: list[AnnouncementSection] = Field(default=[])
    roster: RosterSection | None = None
    rulings: list[RulingSection] = Field(default=[])


class GameChoice(Section):
    """The one key that must be read before the rest: the game."""

    model_config = ConfigDict(extra="ignore")
    game: str = registry.DEFAULT


class PuzzleList(Section):
    """A YAML file that an item of `puzzles` names."""

    puzzles: list[PuzzleSection]


@functools.cache
def contest_schema(settings: type[Section]) -> type[ContestFile]:
    """The schema of a contest file, with a game's own settings allowed at every level."""
    puzzles = _puzzles_type(settings)
    sequences = _nonempty_list(_with_settings(settings, SequenceSection, puzzles=(puzzles, ...)))
    lists = {"puzzles": (puzzles | None, None), "sequences": (sequences | None, None)}
    schema: type[ContestFile] = _with_settings(settings, ContestFile, **lists)
    return schema


@functools.cache
def puzzle_list_schema(settings: type[Section]) -> type[PuzzleList]:
    return create_model("PuzzleList", __base__=PuzzleList, puzzles=(_puzzles_type(settings), ...))


def _puzzles_type(settings: type[Section]) -> Any:
    generate = _with_settings(settings, GenerateSection)
    return _nonempty_list(_with_settings(settings, PuzzleSection, generate=(generate | None, None)))


def _with_settings(settings: type[Section], base: type[Section], **fields: Any) -> Any:
    own: dict[str, Any] = {
        k: (field.annotation, field) for k, field in settings.model_fields.items()
    }
    return create_model(base.__name__, __base__=base, **own, **fields)


def _nonempty_list(section: Any) -> Any:
    return Annotated[list[section], Field(min_length=1)]
