"""Read and generate ladder puzzles. A puzzle's grid is its two ends: BAKED-WATER."""

import itertools
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from egglob.errors import InputError
from egglob.figures import count_of
from egglob.games import chance
from egglob.games.ladder.chains import reachable
from egglob.games.words.dictionary import Dictionary
from egglob.games.words.lists.limits import WORD_LETTERS
from egglob.games.words.lists.reader import fold
from egglob.inputs.text import lines_of

log = logging.getLogger(__name__)

_MAY_BE_HEADINGS = frozenset(
    (
        "start",
        "begin",
        "first",
        "final",
        "from",
        "goal",
        "last",
        "source",
        "origin",
        "target",
        "finish",
    )
)
_BETWEEN = re.compile(r"""[\s,;>"→-]+""")
_ANY_END_EVERY = 7  # puzzles; such an end may well have no chain
_TRIES = 20  # at a start that leads somewhere


def ends_of(grid: str) -> tuple[str, str]:
    start, end = grid.split("-")
    return start, end


def parse_word(written: str) -> str:
    word = fold(written.strip())
    if word is None or len(word) > WORD_LETTERS:
        raise InputError(f"{written[:40]!r} is not a word of up to {WORD_LETTERS} letters")
    return word


def parse_puzzle(text: str) -> str:
    words = [parse_word(word) for word in _BETWEEN.split(text) if word]
    if len(words) != 2:
        raise InputError(f"a ladder needs two words, a start and an end, not {len(words)}")
    if len(words[0]) != len(words[1]):
        raise InputError(f"{words[0]} and {words[1]} differ in length")
    return "-".join(words)


def parse_puzzle_file(text: str, path: Path) -> Iterator[str]:
    """A start and an end on each line. `#` begins a comment."""
    first = True
    for number, line in lines_of(text):
        pair = line.partition("#")[0]
        words = [word for word in _BETWEEN.split(pair.lower()) if word]
        if words in ([], ["start", "end"]):  # a heading, since their lengths differ
            continue
        try:
            grid = parse_puzzle(pair)
        except InputError as error:
            raise InputError(f"{path}:{number}: {error}") from None
        if first and _MAY_BE_HEADINGS.issuperset(words):
            log.warning(
                "%s:%d: %s is kept; if it is a heading, put # before it", path, number, grid
            )
        first = False
        yield grid


def require_known_ends(grid: str, dictionary: Dictionary) -> None:
    for word in ends_of(grid):
        if word not in dictionary.word_set:
            raise InputError(f"{word} is not in {dictionary.name}")


def generate(count: int, sizes: Sequence[int], seed: int, dictionary: Dictionary) -> list[str]:
    """Roll puzzles for a seed. Published contests depend on this, so it must never change."""
    pools = {size: [word for word in dictionary.words if len(word) == size] for size in sizes}
    for size, pool in pools.items():
        if not pool:
            raise InputError(f"{dictionary.name} has no word of {count_of(size, 'letters')}")
    grids = []
    for index, size in zip(range(count), itertools.cycle(sizes)):
        dice, pool = chance.numbers(f"ladder/{seed}/{index}/{size}"), pools[size]
        for _ in range(_TRIES):
            start = pool[next(dice) % len(pool)]
            ends = [word for word, before in reachable(start, dictionary) if before[word]]
            if len(ends) > 1:
                break
        if not ends or index % _ANY_END_EVERY == _ANY_END_EVERY - 1:
            ends = pool
        grids.append(f"{start}-{ends[next(dice) % len(ends)]}")
    return grids
