"""Check the names and times that people type."""

import re
import unicodedata
from datetime import datetime
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from egglob.inputs import limits

# fromisoformat takes more than people mean by it: to it, 23.59 is 23:00:00.59.
_TIME = re.compile(
    r"""(\d{4}-?\d\d-?\d\d) [T\s] (\d\d :?\d\d (?: :?\d\d (?:[.,]\d+)? )?)
    \s? (Z | [+-] (?:0\d|1[0-4]) (?: :?[0-5]\d )?)?""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def clean_name(text: str) -> str:
    name = composed(text)
    if not 0 < len(name) <= limits.NAME_LENGTH:
        raise ValueError(f"a name needs 1 to {limits.NAME_LENGTH} characters, not {len(name):,}")
    if any(unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") for c in name):
        raise ValueError(f"the name {name!a} has a control character or is not Unicode")
    return name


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


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Name = Annotated[str, AfterValidator(clean_name)]


Outer = TypeVar("Outer", bound="Section")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, defer_build=True)
    shorthand: ClassVar[str] = ""  # the key that a bare value stands for

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        if cls.shorthand and isinstance(value, str | list):
            return {cls.shorthand: value}
        if cls.shorthand and value is None:
            raise ValueError("this item is empty")
        if isinstance(value, dict):  # a known key with nothing after it counts as absent
            return {k: v for k, v in value.items() if v is not None or k not in cls.model_fields}
        return value

    def within(self, outer: Outer) -> Outer:
        """Return `outer`, overridden by the keys that this section sets.

        A nested section that lacks its shorthand key is merged with the outer one, not put in its
        place.
        """
        given = {key: getattr(self, key) for key in type(outer).model_fields if self.has(key)}
        for key, value in given.items():
            if isinstance(value, Section) and value.shorthand and not value.has(value.shorthand):
                around = getattr(outer, key)
                given[key] = value.within(around) if around else value
        return outer.model_copy(update=given)

    def has(self, key: str) -> bool:
        return key in self.model_fields_set
