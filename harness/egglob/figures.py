"""Numbers and times, as people read them. games/pages/common.js does the same in a page."""

import re
from datetime import datetime
from decimal import Decimal

_PLURAL_ENDING = re.compile(r"(?<=ch|sh|ss)es$|(?<=x)es$|(?<!s)s$")


def figure(value: float, places: int | None = None, *, signed: bool = False) -> str:
    """Format a number, as in 2,000 or 0.25: never with an exponent, or a minus before zero.

    Without `places`, it has as many as it needs, up to ten digits in all.
    """
    sign = "+" if signed else ""
    if places is not None:
        return f"{value:{sign}z,.{places}f}"
    exact = Decimal(int(value) if value % 1 == 0 else f"{value:.10g}")
    return f"{exact:{sign}z,f}"


def points(value: float, places: int = 2, *, signed: bool = False) -> str:
    """Format a score. One that is too small to show two digits in `places` gets more."""
    if 0 < abs(value) < 10 ** (1 - places):
        places = max(places, -int(Decimal(f"{value:.2g}").as_tuple().exponent))
    return figure(value, places, signed=signed)


def ungrouped(value: float, places: int | None = None) -> str:
    """Format a number without thousands separators, so that a program can read it too."""
    return figure(value, places).replace(",", "")


def scientific(value: float) -> str:
    """Format a number that is too long to write out, as in -8e+100."""
    return f"{value:.10g}"


def percent(share: float, places: int, *, signed: bool = False) -> str:
    return f"{figure(100 * share, places, signed=signed)}%"


def count_of(count: float, plural: str) -> str:
    """Format a count with its noun, as in 1 word, 2 words or 1.5 points."""
    shown = figure(round(count, 2))
    if shown not in ("1", "-1"):
        return f"{shown} {plural}"
    return f"{shown} {_PLURAL_ENDING.sub('', re.sub('ies$', 'y', plural))}"


def puzzle_called(number: int, name: str, noun: str = "puzzle") -> str:
    """Name a puzzle, as in puzzle 3, or puzzle 3 (berlin52.tsp)."""
    return f"{noun} {number} ({name})" if name else f"{noun} {number}"


def duration(seconds: float) -> str:
    """Format a duration in its two largest units, rounded down: 2 hours and 5 minutes."""
    counts, left = dict[str, int](), int(seconds)
    for unit, length in {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}.items():
        count, left = divmod(left, length)
        if count or counts:
            counts[unit] = count
    words = [count_of(count, unit) for unit, count in [*counts.items()][:2] if count]
    return " and ".join(words) or "under a second"


def ordinal(rank: int) -> str:
    endings = {} if rank % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{rank}{endings.get(rank % 10, 'th')}"


def moment(given: datetime | str) -> str:
    """Format a time or an ISO string, as in 15 Mar 2027, 17:00 UTC+01:00."""
    time = datetime.fromisoformat(given) if isinstance(given, str) else given
    clock = f"{time:%H:%M:%S}".removesuffix(":00")
    return f"{time.day} {time:%b %Y}, {clock} {time.tzname()}"
