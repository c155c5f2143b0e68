"""Read a word list as a dictionary."""

import functools
import logging
import unicodedata
from pathlib import Path

from egglob import bundled
from egglob.errors import InputError
from egglob.inputs import limits
from egglob.inputs.text import did_you_mean, locate, read_text
from egglob.inputs.word_columns import find_words
from egglob.model import Dictionary
from egglob.plain_text import inert

log = logging.getLogger(__name__)

# Letters that Unicode does not take apart into a base and an accent; and marks that don't show.
_PLAIN = str.maketrans(
    {"Æ": "AE", "Œ": "OE", "Ø": "O", "Ł": "L", "Đ": "D", "Ð": "D", "Þ": "TH", "ẞ": "SS", "Ĳ": "IJ"}
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060", "")
)


def locate_word_list(name: str, folder: Path) -> Path:
    if not name.startswith(bundled.PREFIX):
        return locate(name, folder)
    short = name.removeprefix(bundled.PREFIX)
    if short not in bundled.WORD_LISTS:
        raise InputError(
            f"no word list is called {name}; {did_you_mean(short, bundled.WORD_LISTS)}"
        )
    return bundled.WORD_LISTS[short]


@functools.cache
def bundled_words(name: str) -> Dictionary:
    return read_word_list(bundled.WORD_LISTS[name])


def read_word_list(
    path: Path, *, column: str | None = None, drop_proper_names: bool = False
) -> Dictionary:
    text = read_text(path, limits.LIST_BYTES)
    if max(text.count("\n"), text.count('",')) > limits.LIST_LINES:
        raise InputError(f"{path}: the list is over the limit of {limits.LIST_LINES:,} lines")
    layout = find_words(text, path, column)

    words: dict[str, None] = {}  # not a set: a list that comes sorted is then quick to sort
    read = names = 0
    dropped = []
    for line, written in layout.cells:
        read += 1
        word = fold(written)
        if word is None:
            dropped.append((line, written))
        elif len(word) > limits.WORD_LETTERS:
            problem = f"a word has {len(word):,} letters; the limit is {limits.WORD_LETTERS}"
            raise InputError(f"{path}:{line}: {problem}")
        elif drop_proper_names and written[0].isupper():
            names += 1
        else:
            words[word] = None
    if names and not words:
        raise InputError(f"{path}: every word has a capital, so proper names can't be told apart")
    if dropped and not words:
        line, written = dropped[0]
        raise InputError(f"{path}:{line}: the list has no word of letters alone: {written[:40]!r}")

    if path not in bundled.WORD_LISTS.values():
        merged = read - len(words) - len(dropped) - names
        remarks = [
            f"{len(words):,} words kept, {merged:,} merged, {len(dropped) + names:,} dropped",
            f"{names:,} as proper names" if names else "",
            f"the first is {dropped[0][1][:40]!r}" if dropped and not names else "",
            layout.remark,
        ]
        log.info("%s: %s", path, "; ".join(filter(None, remarks)))
    return Dictionary(inert(path.name), tuple(sorted(words)))


def fold(written: str) -> str | None:
    """The word in A-Z, without its accents; None if it has anything but letters."""
    word = written.upper()
    if not word.isascii():
        parts = unicodedata.normalize("NFD", word).translate(_PLAIN)
        word = "".join(part for part in parts if not unicodedata.combining(part))
    return word if word.isascii() and word.isalpha() else None
