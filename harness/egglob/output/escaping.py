"""Keep users' text from acting on a terminal."""

import re

GRID_SHOWN = 49  # characters of a grid in a message; some games' have a thousand

# Control characters but tab and newline; marks that reorder a line; halves of surrogate pairs.
_ACTIVE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_UNPRINTABLE = re.compile("[^!-~]")


def inert(text: str) -> str:
    """The text, with each character that could do something written as its escape."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_grid(grid: str) -> str:
    """An entry may leave any bytes in its grid."""
    return _UNPRINTABLE.sub("?", grid)


def shorten(text: str, length: int) -> str:
    """At most `length` characters. The end of a traceback or a log matters as much as its start."""
    if len(text) <= length:
        return text
    half = (length - 1) // 2
    return f"{text[: length - 1 - half]}…{text[-half:]}"


def gist(detail: str) -> str:
    """The one line of a traceback or of a compiler's output that says most."""
    lines = detail.strip().splitlines() or [""]
    if "Traceback (most recent call last)" in detail or 'File "' in lines[0]:
        return lines[-1]
    if lines[0].startswith(("undefined symbol", "did not compile", "the compiler")):
        return lines[0]
    return next((line for line in lines if re.search(r"(?i)\b(error|fatal)\b", line)), lines[0])
