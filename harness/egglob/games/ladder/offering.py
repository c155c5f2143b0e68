"""What people are offered: puzzles, and the words that a puzzle or a hint may hold."""

import functools
import itertools
from pathlib import Path

from egglob.errors import InputError
from egglob.games.ladder.chains import FEWEST_WORDS, shuffled, winding_chain
from egglob.games.pages.dice import page_dice
from egglob.games.words.dictionary import Dictionary
from egglob.games.words.lists.reader import BUNDLED, bundled_words

USUAL_LETTERS = 5
_MOST_STARTS = 10  # to try for a chain of the whole length


def is_bundled(words: Dictionary) -> bool:
    return words.words in (bundled_words(name).words for name in BUNDLED)


def withheld_from(words: Dictionary) -> frozenset[str]:
    """The words never to offer. Only the bundled lists have any."""
    return _offensive() & words.word_set if is_bundled(words) else frozenset()


def make_chain(
    start: str | None, most: int, seed: int, allowed: Dictionary, common: Dictionary
) -> list[str]:
    """A winding chain from `start`, or from a random word, as page/puzzles.js makes it."""
    withheld = withheld_from(allowed)

    def chain_from(word: str, words: Dictionary) -> list[str]:
        return winding_chain(word, most, words, page_dice(seed), withheld)

    if start:
        if start not in allowed.word_set:
            raise InputError(f"no chain starts at {start}: it is not in {allowed.name}")
        if chain := chain_from(start, common) or chain_from(start, allowed):
            return chain
        raise InputError(f"no chain of {FEWEST_WORDS} words starts at {start} in {allowed.name}")

    dice = page_dice(seed)
    starts = shuffled((word for word in common.words if word not in withheld), dice)
    usual = [USUAL_LETTERS] if is_bundled(allowed) else []
    for letters in [*usual, *shuffled(dict.fromkeys(map(len, starts)), dice)]:
        chains = (chain_from(word, common) for word in starts if len(word) == letters)
        best: list[str] = []
        for chain in itertools.islice(filter(None, chains), _MOST_STARTS):
            if len(best := max(best, chain, key=len)) == most:
                break
        if best:
            return best
    raise InputError(f"no chain of {FEWEST_WORDS} words can be made in {common.name}")


@functools.cache
def _offensive() -> frozenset[str]:
    lines = Path(__file__).with_name("offensive.txt").read_text().upper().splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
