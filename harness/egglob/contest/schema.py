"""The keys of a contest file and of an entry.yaml."""

import functools
import re
import unicodedata
from datetime import datetime
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    create_model,
    model_validator,
)

from egglob.contest import limits
from egglob.execution.build.languages import BY_NAME
from egglob.games import registry
from egglob.inputs.section import Section
from egglob.inputs.suggestions import did_you_mean
from egglob.model import SUBMISSIONS_PER_DAY, ClockKind, Rules, check_ms_per_point
from egglob.output.escaping import inert

_DEFAULT = Rules()
# fromisoformat takes more than people mean by it: to it, 23.59 is 23:00:00.59.
_TIME = re.compile(
    r"""(\d{4}-?\d\d-?\d\d) [T\s] (\d\d :?\d\d (?: :?\d\d (?:[.,]\d+)? )?)
    \s? (Z | [+-] (?:0\d|1[0-4]) (?: :?[0-5]\d )?)?""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def clean_name(text: str) -> str:
    name = _composed(text)
    if not 0 < len(name) <= limits.NAME_LENGTH:
        raise ValueError(f"a name needs 1 to {limits.NAME_LENGTH} characters, not {len(name):,}")
    if any(unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") for c in name):
        raise ValueError(f"the name {name!a} has a control character or is not Unicode")
    return name


def clean_params(params: dict[str, str]) -> dict[str, str]:
    """Check the params, and put their names in capitals for the environment."""
    cleaned = {name.upper(): value for name, value in params.items()}
    for name, value in params.items():
        if not re.fullmatch(r"\w{1,100}", name, re.ASCII):
            raise ValueError(f"the param {name!r} must be named with letters, digits and _")
        if len(value) > 10_000 or "\0" in value:
            raise ValueError(f"the param {name!r} must be text of at most 10,000 characters")
    if sum(map(len, [*params, *params.values()])) > limits.PARAMS_LENGTH:
        raise ValueError(f"params are limited to {limits.PARAMS_LENGTH:,} characters in all")
    if len(cleaned) < len(params):
        raise ValueError("two params differ only in the case of their names")
    return cleaned


def _few_enough(flags: list[str]) -> list[str]:
    if sum(map(len, flags)) > limits.FLAGS_LENGTH:
        raise ValueError(f"flags are limited to {limits.FLAGS_LENGTH:,} characters in all")
    return flags


def clean_reason(text: str) -> str:
    if not 0 < len(reason := " ".join(text.split())) <= limits.REASON_LENGTH:
        raise ValueError(f"a reason needs 1 to {limits.REASON_LENGTH:,} characters")
    return inert(reason)


def parse_time(value: Any) -> datetime:
    example = "as in 2027-03-15 17:00+01:00"
    text = " ".join(str(value).split())
    if not (parts := _TIME.fullmatch(text)):
        raise ValueError(f"{text[:40]!r} is no time; write one {example}")
    date, time, offset = parts.groups()
    if not offset:
        raise ValueError(f"the time {text} needs its offset from UTC, {example}")
    try:
        return datetime.fromisoformat(f"{date}T{time}{offset.upper()}")
    except ValueError as error:
        raise ValueError(f"{text[:40]!r} is no time, since its {error}") from None


def _rows_as_text(value: Any) -> Any:
    if isinstance(value, list):
        rows = [
            " ".join(str(cell or "") for cell in row) if isinstance(row, list) else row
            for row in value
        ]
        if all(isinstance(row, str) for row in rows):
            return "\n".join(rows)
    return value


def _without_percent_sign(value: Any) -> Any:
    return value.removesuffix("%").rstrip() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _known_language(name: str) -> str:
    if name not in BY_NAME:
        raise ValueError(f"unknown language {name!r}; {did_you_mean(name, BY_NAME)}")
    return name


def _tidy_path(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/")).as_posix()


RelativePath = Annotated[str, AfterValidator(_tidy_path)]
Name = Annotated[str, AfterValidator(clean_name)]
Whom = Annotated[str, Field(min_length=1), AfterValidator(_composed)]  # a path may be long
Params = Annotated[dict[str, str], AfterValidator(clean_params)]
Limit = Annotated[float, Field(gt=0, le=1e9)]
Time = Annotated[datetime, BeforeValidator(parse_time)]


class RulesSection(Section):
    ms_per_point: Annotated[float, Field(gt=0, le=1e15), AfterValidator(check_ms_per_point)] = (
        _DEFAULT.ms_per_point
    )
    time_limit_s: Limit = _DEFAULT.time_limit_s
    load_limit_s: Limit = _DEFAULT.load_limit_s
    memory_mb: int = Field(default=_DEFAULT.memory_mb, gt=0, le=10**9)
    time_rounding: Literal["exact", "floor"] = _DEFAULT.time_rounding
    penalty: Annotated[float, Field(ge=-1e15, le=1e15), AfterValidator(abs)] | None = (
        None  # a loss, whichever its sign
    )
    clock: ClockKind = _DEFAULT.clock
    mips: float = Field(default=_DEFAULT.mips, ge=1, le=1e6)

    @model_validator(mode="after")
    def _require_counting(self) -> Self:
        if self.mips != _DEFAULT.mips and self.clock != "counted":
            raise ValueError("mips is for the counted clock; add `clock: counted`, or take it out")
        return self

    def as_rules(self) -> Rules:
        return Rules(**self.model_dump())


class GenerateSection(Section):
    count: int = Field(gt=0, le=limits.PUZZLES)
    sizes: Annotated[list[int], BeforeValidator(_listed), Field(min_length=1)] | None = None
    seed: int = 1


class PuzzleSection(Section):
    """Any other keys spell out one puzzle, and are the game's to check."""

    model_config = ConfigDict(extra="allow")
    shorthand = "puzzle"
    __pydantic_extra__: dict[str, Annotated[str | None, BeforeValidator(_rows_as_text)]]
    puzzle: Annotated[str, BeforeValidator(_rows_as_text)] | None = None
    file: str | None = None
    generate: GenerateSection | None = None


class SequenceSection(Section):
    name: Name
    puzzles: list[PuzzleSection] = Field(min_length=1)
    secret: bool | None = None
    final: bool = False


class RosterSection(Section):
    shorthand = "file"
    file: str
    id: str | None = None  # a heading
    name: str | None = None  # likewise
    encoding: str | None = None


class EntrySettings(Section):
    """What both a contest file and an entry.yaml may say of an entry."""

    name: Name | None = None
    params: Params = Field(default={})
    language: Annotated[str, AfterValidator(_known_language)] | None = None
    dialect: Annotated[Literal["classic-mac"], BeforeValidator(lambda v: str(v).lower())] | None = (
        None
    )
    main: RelativePath | None = None
    exclude: Annotated[list[RelativePath], BeforeValidator(_listed)] = Field(default=[])
    keep: Annotated[list[RelativePath], BeforeValidator(_listed)] = Field(default=[])
    flags: Annotated[
        list[str],
        BeforeValidator(lambda v: v.split() if isinstance(v, str) else v),
        AfterValidator(_few_enough),
    ] = Field(default=[])


class EntryFile(EntrySettings):
    author: Name | None = None


class EntrySection(EntrySettings):
    shorthand = "path"
    path: str = Field(min_length=1)


class RulingSection(Section):
    void: int | None = None
    disqualify: Whom | None = None
    adjust: Whom | None = None
    points: Annotated[float, Field(ge=-1e15, le=1e15)] | None = None
    percent: (
        Annotated[float, Field(ge=-100, le=1000), BeforeValidator(_without_percent_sign)] | None
    ) = None
    removed: bool = False
    reason: Annotated[str, AfterValidator(clean_reason)]


class ContestFile(Section):
    name: Name | None = None
    game: str = registry.DEFAULT
    rules: RulesSection = RulesSection()
    entries: Annotated[list[EntrySection], BeforeValidator(_listed)] = Field(default=[])
    puzzles: Annotated[list[PuzzleSection], Field(min_length=1)] | None = None
    sequences: Annotated[list[SequenceSection], Field(min_length=1)] | None = None
    secret: bool | None = None  # for each sequence that does not say
    opens: Time | None = None
    closes: Time | None = None
    submissions_per_day: int = Field(default=SUBMISSIONS_PER_DAY, gt=0, le=10**6)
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
    puzzles = _puzzles_with(settings)
    sequences = _some(_with(settings, SequenceSection, puzzles=(puzzles, ...)))
    lists = {"puzzles": (puzzles | None, None), "sequences": (sequences | None, None)}
    schema: type[ContestFile] = _with(settings, ContestFile, **lists)
    return schema


@functools.cache
def puzzle_list_schema(settings: type[Section]) -> type[PuzzleList]:
    return create_model("PuzzleList", __base__=PuzzleList, puzzles=(_puzzles_with(settings), ...))


def _puzzles_with(settings: type[Section]) -> Any:
    generate = _with(settings, GenerateSection)
    return _some(_with(settings, PuzzleSection, generate=(generate | None, None)))


def _with(settings: type[Section], base: type[Section], **fields: Any) -> Any:
    own: dict[str, Any] = {
        k: (field.annotation, field) for k, field in settings.model_fields.items()
    }
    return create_model(base.__name__, __base__=base, **own, **fields)


def _some(section: Any) -> Any:
    return Annotated[list[section], Field(min_length=1)]
