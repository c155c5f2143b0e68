"""Read a word list as a dictionary."""

import functools
import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from egglob.errors import InputError
from egglob.figures import count_of
from egglob.games.words.dictionary import Dictionary
from egglob.games.words.lists.layouts import Cell, Layout, find_words, is_named_as_table
from egglob.inputs import bundled, limits
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.text import accented_words, decode, locate, read_decompressed
from egglob.output.escaping import inert

log = logging.getLogger(__name__)

BUNDLED = {name: bundled.PUZZLES / "words" / f"{name}.txt" for name in ("english", "common")}
BUNDLED_NOTICE = bundled.PUZZLES / "words" / "SCOWL-COPYRIGHT"

# Letters that Unicode does not take apart into a base and an accent; and marks that don't show.
PLAIN_LETTERS = dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060", "") | dict(
    zip("ÆŒØŁĐÐÞẞĲ", ["AE", "OE", "O", "L", "D", "D", "TH", "SS", "IJ"], strict=True)
)
_PLAIN = str.maketrans(PLAIN_LETTERS)
# Lists such as 12dicts put marks after a word that is new, rare or foreign. C++ is no such word.
_MARKED = re.compile(r"([^\W\d_]++)(?!\+\+)[%=&~!+<^*$†‡°§]{1,2}")
_ACCENTED = re.compile(r"(?:[A-Za-z]|[^\x00-\x7f\s]){2,}")
_ALL_ACCENTS = re.compile(r"[^\x00-\x7f]{3,}")  # as Cyrillic or Greek is, when misread
_FLAGGED = re.compile(r"[^\s/]+/\S")


def locate_word_list(name: str, folder: Path) -> Path:
    if not name.startswith(bundled.PREFIX):
        return locate(name, folder)
    short = name.removeprefix(bundled.PREFIX)
    if short not in BUNDLED:
        raise InputError(f"no word list is called {name}; {did_you_mean(short, BUNDLED)}")
    return BUNDLED[short]


@functools.cache
def bundled_words(name: str) -> Dictionary:
    return Dictionary(BUNDLED[name].name, tuple(BUNDLED[name].read_text("ascii").upper().split()))


def read_word_list(
    path: Path,
    *,
    column: str | None = None,
    encoding: str | None = None,
    drop_proper_names: bool = False,
) -> Dictionary:
    if path in BUNDLED.values() and not (column or drop_proper_names):
        return bundled_words(path.stem)
    text, guess = decode(read_decompressed(path, limits.LIST_BYTES), path, encoding)
    if text.count("\n") > limits.LIST_LINES:
        raise InputError(f"{path}: the list is over the limit of {limits.LIST_LINES:,} lines")
    about_guess = [_describe_guess(guess, text)] if guess else []
    try:
        collector = _WordCollector(path, drop_proper_names, guessed=bool(guess))
        if not (column or drop_proper_names or is_named_as_table(path)) and _is_plain(text):
            layout = Layout(())
            collector.add_plain(text.upper().split())
        else:
            layout = find_words(text, path, column)
            collector.add_cells(layout.cells)
        collector.require_mostly_words(has_column=bool(column))
    except InputError as error:
        raise InputError("; ".join([str(error), *about_guess])) from None
    if path not in BUNDLED.values():
        log.info("%s: %s", path, "; ".join([*collector.summary(), *layout.remarks, *about_guess]))
    return Dictionary(inert(path.name), tuple(sorted(collector.words)))


def _is_plain(text: str) -> bool:
    """Whether the text is one word of A to Z on each line, as most lists are."""
    return bool(re.fullmatch(rf"(?:[A-Za-z]{{0,{limits.WORD_LETTERS}}}+(?:\r?\n|\Z))*+", text))


@dataclass
class _WordCollector:
    """Collects a list's words, and counts those that are dropped, by reason."""

    path: Path
    drop_proper_names: bool
    guessed: bool  # whether the encoding was
    # Not a set: a list that comes sorted is then quick to sort.
    words: dict[str, None] = field(default_factory=dict)
    kept: int = 0  # with repeats
    names: int = 0
    marked: int = 0
    dropped: int = 0
    with_flags: int = 0  # of those dropped
    first_dropped: Cell = (0, "")

    def add_cells(self, cells: Iterable[Cell]) -> None:
        for line, written in cells:
            word = plain_word(written) or self._unmarked(written)
            if self.guessed and (_ALL_ACCENTS if word else _ACCENTED).fullmatch(written):
                problem = f"{written[:40]!r} is no word as read, so its accents may be misread"
                raise InputError(f"{self.path}:{line}: {problem}")
            if word is None:
                self.first_dropped = self.first_dropped if self.dropped else (line, written[:40])
                self.dropped += 1
                self.with_flags += bool(_FLAGGED.match(written))
            elif len(word) > limits.WORD_LETTERS:
                problem = f"a word has {len(word):,} letters; the limit is {limits.WORD_LETTERS}"
                raise InputError(f"{self.path}:{line}: {problem}")
            elif self.drop_proper_names and written[0].isupper():
                self.names += 1
            else:
                self.kept += 1
                self.words[word] = None

    def add_plain(self, words: list[str]) -> None:
        self.kept, self.words = len(words), dict.fromkeys(words)

    def _unmarked(self, written: str) -> str | None:
        found = _MARKED.fullmatch(written)
        word = plain_word(found[1]) if found else None
        self.marked += word is not None
        return word

    def require_mostly_words(self, has_column: bool) -> None:
        """Refuse a list of which most is dropped, unless the user has chosen a column."""
        (line, written), usable = self.first_dropped, self.kept + self.names
        if self.names and not self.words:
            problem = "every word has a capital, so proper names can't be told apart"
            raise InputError(f"{self.path}: {problem}")
        if self.dropped <= usable or (has_column and usable):
            return
        if self.with_flags > self.dropped / 2:
            raise InputError(
                f"{self.path}: this is a Hunspell dictionary, of stems and their flags. Expand it"
                " first, as with `unmunch words.dic words.aff > words.txt`"
            )
        if not usable:
            problem = f"the list has no word of letters alone: {written!r}"
            raise InputError(f"{self.path}:{line}: {problem}")
        share = f"{self.dropped:,} of its {count_of(self.dropped + usable, 'lines')}"
        raise InputError(
            f"{self.path}:{line}: {share} {'is' if self.dropped == 1 else 'are'} not"
            f" one word of the letters A to Z, such as {written!r}; to keep just the others, set"
            " `column` to 1 or to the column of words"
        )

    def summary(self) -> Iterator[str]:
        counts = f"{self.kept - len(self.words):,} merged, {self.dropped + self.names:,} dropped"
        yield f"{count_of(len(self.words), 'words')} kept, {counts}"
        if self.names:
            yield f"{self.names:,} as {'a proper name' if self.names == 1 else 'proper names'}"
        elif self.dropped:
            yield f"the first is {self.first_dropped[1]!r}"
        if self.marked:
            yield f"a mark after {count_of(self.marked, 'words')} is ignored"


def _describe_guess(encoding: str, text: str) -> str:
    """Say which encoding was guessed, with a word that may have come out wrong."""
    accented = list(islice(accented_words(text), 1000))
    shown = next((word for word in accented if not word.isalpha()), next(iter(accented), ""))
    example = f", as in {shown!r}" if shown else ""
    cure = "to settle it, give `encoding`, such as cp1252 or iso8859-2"
    return f"the encoding is guessed to be {encoding}{example} ({cure})"


def plain_word(written: str) -> str | None:
    """The word in capitals A to Z, without accents; or None if it has anything but letters."""
    word = written.upper()
    if not word.isascii():
        parts = unicodedata.normalize("NFD", word).translate(_PLAIN)
        word = "".join(part for part in parts if not unicodedata.combining(part))
    return word if word.isascii() and word.isalpha() else None
