"""The values that each param may take."""

import contextlib
import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from egglob.errors import InputError

Value = int | float | str

_NUMBER = r"[-+]?\d*\.?\d+(?:e[-+]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.(?!\.)\s*({_NUMBER})(:log)?", re.IGNORECASE)
_DIGITS = 3  # that a drawn number keeps, of its range


@dataclass(frozen=True, slots=True)
class Space:
    distributions: dict[str, BaseDistribution]

    @property
    def fixed(self) -> dict[str, Value]:
        """The params that have only one choice."""
        each = self.distributions.items()
        lone = (
            (n, its) for n, its in each if isinstance(its, CategoricalDistribution) and its.single()
        )
        return {name: _tidied(its.choices[0], its) for name, its in lone}

    def values(self, drawn: Mapping[str, object]) -> dict[str, Value]:
        """Round a trial's params, as the entry gets them and as they are reported."""
        return {name: _tidied(drawn[name], its) for name, its in self.distributions.items()}

    def every_point(self, most: int) -> list[dict[str, Value]]:
        """Every combination of values, or [] if there are more than `most`."""
        each: list[Sequence[Value]] = []
        for its in self.distributions.values():
            if isinstance(its, IntDistribution) and its.high - its.low < most:
                each.append(range(its.low, its.high + 1))
            elif isinstance(its, CategoricalDistribution):
                each.append(list(map(str, its.choices)))
            else:
                return []
        if math.prod(map(len, each)) > most:
            return []
        return [dict(zip(self.distributions, one, strict=True)) for one in itertools.product(*each)]


def read_space(params: Mapping[str, object]) -> Space:
    """Read each param's values: text as on the command line, a pair of bounds, or a list."""
    space = Space({name: _distribution(name, given) for name, given in params.items()})
    if all(its.single() for its in space.distributions.values()):
        raise InputError(
            "there is nothing to search; give a --param such as heat=0.1..2 or mode=a,b"
        )
    return space


def _distribution(name: str, given: object) -> BaseDistribution:
    if isinstance(given, list | range):
        choices = list(map(str, given))
    elif not isinstance(given, str | int | float | tuple):
        raise InputError(f"the param {name} must be a pair of bounds, a list of choices, or text")
    else:
        text = "..".join(map(str, given)) if isinstance(given, tuple) else str(given).strip()
        if ".." in text and "," not in text:
            return _range(name, text)
        choices = [choice.strip() for choice in text.split(",")]
    if not (choices and all(choices)):
        raise InputError(f"the param {name} has an empty choice")
    if any(_RANGE.fullmatch(choice) for choice in choices):
        raise InputError(f"the param {name} must have a range or a list of choices, and not both")
    return CategoricalDistribution(list(dict.fromkeys(choices)))


def _range(name: str, text: str) -> BaseDistribution:
    found = _RANGE.fullmatch(text)
    low, high = (_number(found[1]), _number(found[2])) if found else ("", "")
    if not found or isinstance(low, str) or isinstance(high, str) or not low < high:
        raise InputError(
            f"{name}={text[:40]}: a range is two numbers, the lower first, as in 0.1..2"
        )
    if (log := bool(found[3])) and low <= 0:
        raise InputError(f"{name}={text}: a range with :log must lie above 0")
    if isinstance(low, int) and isinstance(high, int):
        return IntDistribution(low, high, log=log)
    return FloatDistribution(low, high, log=log)


def _number(text: str) -> Value:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            if abs(number := kind(text)) < 1e18:
                return number
    return text


def _tidied(value: object, its: BaseDistribution) -> Value:
    if isinstance(its, FloatDistribution):
        assert isinstance(value, float)
        scale = min(value, its.high - its.low) if its.log else its.high - its.low
        rounded = round(value, _DIGITS - 1 - math.floor(math.log10(scale)))
        return min(max(rounded, its.low), its.high)
    number = _number(str(value))
    return number if str(number) == str(value) else str(value)  # 007 stays as it was typed
