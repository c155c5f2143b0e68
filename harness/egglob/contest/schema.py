"""The keys of a contest file and of an entry.yaml."""

import re
import unicodedata
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from egglob.games import registry
from egglob.inputs import limits
from egglob.inputs.bundled import DEFAULT_WORD_LIST
from egglob.model import Rules

_DEFAULT = Rules()


def clean_name(text: str) -> str:
    name = unicodedata.normalize("NFC", text.strip())
    if not 0 < len(name) <= limits.NAME_LENGTH:
        raise ValueError(f"a name needs 1 to {limits.NAME_LENGTH} characters, not {len(name):,}")
    if any(unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") for c in name):
        raise ValueError(f"the name {name!a} has a control character or is not Unicode")
    return name


def clean_params(params: dict[str, str]) -> dict[str, str]:
    """Upper-case names, fit for the environment."""
    cleaned = {name.upper(): value for name, value in params.items()}
    for name, value in params.items():
        if not re.fullmatch(r"\w{1,100}", name, re.ASCII):
            raise ValueError(f"the param {name!r} must be named with letters, digits and _")
        if len(value) > 10_000 or "\0" in value:
            raise ValueError(f"the param {name!r} must be text of at most 10,000 characters")
    if len(cleaned) < len(params):
        raise ValueError("two params differ only in the case of their names")
    return cleaned


def _rows_as_text(value: Any) -> Any:
    if isinstance(value, list):
        rows = [
            " ".join(str(cube or "") for cube in row) if isinstance(row, list) else row
            for row in value
        ]
        if all(isinstance(row, str) for row in rows):
            return "\n".join(rows)
    return value


def _not_vanishing(ms_per_point: float) -> float:
    if ms_per_point < 1e-6:
        raise ValueError("ms_per_point must be at least 0.000001, a nanosecond")
    return ms_per_point


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Name = Annotated[str, AfterValidator(clean_name)]
Params = Annotated[dict[str, str], AfterValidator(clean_params)]
Limit = Annotated[float, Field(gt=0, le=1e9)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)
    shorthand: ClassVar[str] = ""  # the key that a bare value stands for

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        if cls.shorthand and isinstance(value, str | list):
            return {cls.shorthand: value}
        if cls.shorthand and value is None:
            raise ValueError("this item is empty")
        if isinstance(value, dict):  # a known key with nothing after it is as good as absent
            return {k: v for k, v in value.items() if v is not None or k not in cls.model_fields}
        return value


class RulesSection(Section):
    ms_per_point: Annotated[float, Field(gt=0, le=1e15), AfterValidator(_not_vanishing)] = (
        _DEFAULT.ms_per_point
    )
    time_limit_s: Limit = _DEFAULT.time_limit_s
    load_limit_s: Limit = _DEFAULT.load_limit_s
    memory_mb: int = Field(default=_DEFAULT.memory_mb, gt=0, le=10**9)
    time_rounding: Literal["exact", "floor"] = _DEFAULT.time_rounding
    penalty: Annotated[float, Field(ge=-1e15, le=1e15), AfterValidator(abs)] | None = (
        None  # a loss, whichever its sign
    )


class SampleSection(Section):
    min: int = Field(ge=0)
    max: int = Field(ge=0)
    seed: int = 1

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"the sample's min, {self.min}, is over its max, {self.max}")
        return self


class DictionarySection(Section):
    shorthand = "file"
    file: str = DEFAULT_WORD_LIST
    column: str | None = None
    encoding: str | None = None
    drop_proper_names: bool = False
    sample: SampleSection | None = None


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
    dictionary: DictionarySection | None = None


class SequenceSection(Section):
    name: Name
    dictionary: DictionarySection | None = None
    puzzles: list[PuzzleSection] = Field(min_length=1)


class EntrySection(Section):
    shorthand = "path"
    path: str = Field(min_length=1)
    name: Name | None = None
    params: Params = {}


class ContestFile(Section):
    name: Name | None = None
    game: str = registry.DEFAULT
    dictionary: DictionarySection = DictionarySection()
    rules: RulesSection = RulesSection()
    entries: Annotated[list[EntrySection], BeforeValidator(_listed)] = []
    puzzles: Annotated[list[PuzzleSection], Field(min_length=1)] | None = None
    sequences: Annotated[list[SequenceSection], Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.puzzles is None) == (self.sequences is None):
            raise ValueError("a contest needs either `puzzles` or `sequences`, and not both")
        return self


class EntryFile(Section):
    name: Name | None = None
    author: Name | None = None
    language: str | None = None
    main: str | None = None
    params: Params = {}
    flags: Annotated[
        list[str], BeforeValidator(lambda v: v.split() if isinstance(v, str) else v)
    ] = []
