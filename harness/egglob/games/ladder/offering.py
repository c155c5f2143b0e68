"""What people are offered: puzzles, and the words that a puzzle or a hint may hold."""

import functools
from collections.abc import Iterator
from pathlib import Path

from egglob.errors import InputError
from egglob.games.ladder.chains import FEWEST_WORDS, winding_chain
from egglob.games.words.dictionary import Dictionary
from egglob.games.words.lists.reader import BUNDLED, bundled_words

USUAL_LETTERS = 5


def is_bundled(words: Dictionary) -> bool:
    return words.words in (bundled_words(name).words for name in BUNDLED)


def withheld_from(words: Dictionary) -> frozenset[str]:
    """The words never to offer. Only the bundled lists have any."""
    return _offensive() & words.word_set if is_bundled(words) else frozenset()


def make_chain(start: str | None, most: int, words: Dictionary, dice: Iterator[int]) -> list[str]:
    """A winding chain from `start`, or from a random word, that holds no withheld word."""
    withheld = withheld_from(words) - {start}

    def starts() -> Iterator[str]:
        for usual in (True, False):
            alike = (word for word in words.words if (len(word) == USUAL_LETTERS) == usual)
            yield from sorted(alike, key=lambda _: next(dice))

    firsts = [start] if start else (word for word in starts() if word not in withheld)
    chains = (winding_chain(word, most, words, dice, withheld) for word in firsts)
    if not (chain := next(filter(None, chains), [])):
        where = f"starts at {start}" if start else "can be made"
        raise InputError(f"no chain of {FEWEST_WORDS} words {where} in {words.name}")
    return chain


@functools.cache
def _offensive() -> frozenset[str]:
    lines = Path(__file__).with_name("offensive.txt").read_text().upper().splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
