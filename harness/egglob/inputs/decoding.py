"""Turn bytes into text."""

import codecs
from typing import NamedTuple

import charset_normalizer

# The library scores each reading by how messy it looks, and a handicap is added to that. Looks
# alone would take some valid UTF-8 for Latin-1, and Latin-1 capitals for Mac Roman.
_SURE = {"ascii": -99.0, "utf_8": -99.0, "utf_16": -99.0, "utf_32": -99.0}  # the last two by a mark
_NARROW = _SURE | {"cp1252": 0, "mac_roman": 0.02}  # cp1252 is Latin-1 as Windows writes it
_ALL = _NARROW | dict.fromkeys(["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"], 1)
_MOST_MESS = 0.6  # Cyrillic read as Latin-1 is messier


class Decoded(NamedTuple):
    text: str
    encoding: str

    @property
    def guessed(self) -> bool:
        return self.encoding not in _SURE


def decode(data: bytes, *, source_code: bool = False) -> Decoded | None:
    """None if it looks like text in none of the encodings that the docs list; code always does."""
    handicaps = _NARROW if source_code else _ALL
    readings = charset_normalizer.from_bytes(
        data.removeprefix(codecs.BOM_UTF8),
        cp_isolation=list(handicaps),
        threshold=99 if source_code else _MOST_MESS,
        preemptive_behaviour=False,  # an `encoding:` in a contest file speaks of another file
    )
    best = min(readings, key=lambda one: one.chaos + handicaps[one.encoding], default=None)
    return None if best is None else Decoded(str(best), best.encoding)
