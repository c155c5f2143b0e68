"""Turn bytes into text."""

from collections.abc import Callable
from typing import Any, NamedTuple

import charset_normalizer

# With few to choose from, the library guesses well, and refuses another alphabet.
_UNMISTAKABLE = ["ascii", "utf_8", "utf_16", "utf_32"]  # the last two by their byte order mark
_GUESSES = ["cp1252", "mac_roman"]  # the first is Latin-1 as Windows writes it
_WIDE_GUESSES = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]


class Decoded(NamedTuple):
    text: str
    encoding: str

    @property
    def guessed(self) -> bool:
        return self.encoding in _GUESSES + _WIDE_GUESSES


Decoder = Callable[[bytes], Decoded | None]


def decode(data: bytes) -> Decoded | None:
    """None if it looks like text in none of the encodings that the docs list."""
    return _best(data, cp_isolation=_UNMISTAKABLE + _GUESSES + _WIDE_GUESSES)


def decode_code(data: bytes) -> Decoded:
    """For sources, YAML and JSON. By their looks, valid UTF-8 can pass for Latin-1 or UTF-16.

    So the library is shown too little to judge looks by, and takes the first encoding that fits.
    """
    found = _best(data, cp_isolation=_UNMISTAKABLE + _GUESSES, steps=1, chunk_size=1, threshold=1e9)
    assert found is not None  # any bytes are Mac Roman
    return found


def _best(data: bytes, **options: Any) -> Decoded | None:
    # Not preemptive: an `encoding:` in a contest file speaks of another file.
    match = charset_normalizer.from_bytes(data, preemptive_behaviour=False, **options).best()
    return None if match is None else Decoded(str(match), match.encoding)
