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
        return {
            name: _rounded(domain.choices[0], domain)
            for name, domain in self.distributions.items()
            if isinstance(domain, CategoricalDistribution) and domain.single()
        }

    def values(self, drawn: Mapping[str, object]) -> dict[str, Value]:
        """Round a trial's params, as the entry gets them and as they are reported."""
        return {name: _rounded(drawn[name], domain) for name, domain in self.distributions.items()}

    def every_point(self, most: int) -> list[dict[str, Value]]:
        """Every combination of values, or [] if there are more than `most`."""
        each: list[Sequence[Value]] = []
        for domain in self.distributions.values():
            if isinstance(domain, IntDistribution) and domain.high - domain.low < most:
                each.append(range(domain.low, domain.high + 1))
            elif isinstance(domain, CategoricalDistribution):
                each.append(list(map(str, domain.choices)))
            else:
                return []
        if math.prod(map(len, each)) > most:
            return []
        return [
            dict(zip(self.distributions, point, strict=True)) for point in itertools.product(*each)
        ]


def read_space(params: Mapping[str, object]) -> Space:
    """Read each param's values: text as on the command line, a pair of bounds, or a list."""
    space = Space({name: _distribution(name, given) for name, given in params.items()})
    if all(domain.single() for domain in space.distributions.values()):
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


def _rounded(value: object, domain: BaseDistribution) -> Value:
    if isinstance(domain, FloatDistribution):
        assert isinstance(value, float)
        scale = min(value, domain.high - domain.low) if domain.log else domain.high - domain.low
        rounded = round(value, _DIGITS - 1 - math.floor(math.log10(scale)))
        return min(max(rounded, domain.low), domain.high)
    number = _number(str(value))
    return number if str(number) == str(value) else str(value)  # 007 stays as it was typed
