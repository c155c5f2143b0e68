"""The base of every set of keys in a YAML file."""

from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, model_validator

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
