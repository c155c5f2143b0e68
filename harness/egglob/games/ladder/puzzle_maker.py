"""Make puzzles for people to play, on the command line or on a page, without offensive words."""

import functools
import itertools
from collections.abc import Iterator
from pathlib import Path

from egglob.errors import InputError
from egglob.games.ladder.chains import FEWEST_WORDS, shuffled, winding_chain
from egglob.games.pages.commands import write_page
from egglob.games.words.dictionary import Dictionary
from egglob.games.words.lists.reader import BUNDLED, BUNDLED_NOTICE, PLAIN_LETTERS, bundled_words

USUAL_LETTERS = 5
_MOST_STARTS = 10  # to try for a chain of the whole length


def page_random(seed: int) -> Iterator[int]:
    """The random numbers of pages/address.js, so that a seed gives the same puzzle on a page."""
    state = seed
    while True:
        for _ in range(2):
            state = ((state ^ state >> 31) * 6364136223846793005 + 1) % 2**64
        yield state >> 32


def is_bundled(words: Dictionary) -> bool:
    return words.words in (bundled_words(name).words for name in BUNDLED)


def offensive_words(words: Dictionary) -> frozenset[str]:
    """The words that no puzzle or hint may hold. Only the bundled lists have any."""
    return _offensive() & words.word_set if is_bundled(words) else frozenset()


def make_chain(
    start: str | None, most: int, seed: int, allowed: Dictionary, common: Dictionary
) -> list[str]:
    """Make a winding chain from `start`, or from a random word, as page/puzzles.js does."""
    withheld = offensive_words(allowed)

    def chain_from(word: str, words: Dictionary) -> list[str]:
        return winding_chain(word, most, words, page_random(seed), withheld)

    if start:
        if start not in allowed.word_set:
            raise InputError(f"no chain starts at {start}: it is not in {allowed.name}")
        if chain := chain_from(start, common) or chain_from(start, allowed):
            return chain
        raise InputError(f"no chain of {FEWEST_WORDS} words starts at {start} in {allowed.name}")

    dice = page_random(seed)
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


def write_ladder_page(path: Path, allowed: Dictionary, common: Dictionary) -> None:
    """Write the page to play on. Puzzles use `common` words, and a player any `allowed` one."""
    make_chain(None, FEWEST_WORDS, 0, allowed, common)  # raises if there is nothing to play
    bundled = is_bundled(allowed)
    write_page(
        path,
        "ladder",
        [Path(__file__).with_name("page")],
        # Each word once: the common ones in capitals.
        words=" ".join(word if word in common.word_set else word.lower() for word in allowed.words),
        settings={
            "withheld": sorted(offensive_words(allowed)),
            "letters": USUAL_LETTERS if bundled else None,
            "plainLetters": PLAIN_LETTERS,
        },
        notice=BUNDLED_NOTICE.read_text() if bundled else "",
    )
