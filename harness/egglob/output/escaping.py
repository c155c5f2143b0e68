"""Keep users' text from acting on a terminal."""

import re
from collections.abc import Iterable

GRID_SHOWN = 49  # characters of a grid in a message; some games' have a thousand

# Control characters but tab and newline; marks that reorder a line; halves of surrogate pairs.
_ACTIVE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_UNPRINTABLE = re.compile("[^!-~]")


def inert(text: str) -> str:
    """Escape each character that could control a terminal or reorder a line."""
    if not _ACTIVE.search(text):
        return text
    return text.translate({ord(c): ascii(c)[1:-1] if _ACTIVE.match(c) else c for c in set(text)})


def printable_grid(grid: str) -> str:
    """The grid with `?` for each unprintable byte that an entry left in it."""
    return _UNPRINTABLE.sub("?", grid)


def shorten(text: str, length: int) -> str:
    """Cut text to `length` characters, from the middle, since its end matters too."""
    if len(text) <= length:
        return text
    half = (length - 1) // 2
    return f"{text[: length - 1 - half]}…{text[-half:]}"


def gist(detail: str) -> str:
    """The most telling line of a message: a traceback's last, or else the first."""
    lines = detail.strip().splitlines() or [""]
    is_traceback = re.search(r'Traceback \(most recent call last\)|(?m:^ *File ")', detail)
    return lines[-1] if is_traceback else lines[0]


def listed(names: Iterable[str]) -> str:
    """Join names with commas, or with semicolons if a name has a comma of its own."""
    names = list(names)
    return ("; " if any("," in name for name in names) else ", ").join(names)
