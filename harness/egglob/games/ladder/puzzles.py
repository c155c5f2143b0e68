"""Ladder puzzles: parsed, generated, and for `egglob check`. A grid is two words: COLD-WARM."""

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
from egglob.games.words.game import WordCase
from egglob.games.words.lists.reader import bundled_words, plain_word
from egglob.inputs.limits import WORD_LETTERS
from egglob.inputs.text import errors_at, lines_of

log = logging.getLogger(__name__)

_HEADING = re.compile("start|begin|first|final|from|goal|last|source|origin|target|finish")
_SEPARATORS = re.compile(r"""[\s,;>"→-]+""")
_ANY_END_EVERY = 7  # puzzles; such an end may well have no chain
_TRIES = 20  # at a start that leads somewhere


def ends_of(grid: str) -> tuple[str, str]:
    start, end = grid.split("-")
    return start, end


def parse_word(written: str) -> str:
    word = plain_word(written.strip())
    if word is None or len(word) > WORD_LETTERS:
        raise InputError(f"{written[:40]!r} is not a word of up to {WORD_LETTERS} letters")
    return word


def parse_puzzle(text: str) -> str:
    words = [parse_word(word) for word in _SEPARATORS.split(text) if word]
    if len(words) != 2:
        raise InputError(f"a ladder needs two words, a start and an end, not {len(words)}")
    if len(words[0]) != len(words[1]):
        raise InputError(f"{words[0]} and {words[1]} differ in length")
    return "-".join(words)


def parse_puzzle_file(text: str, path: Path) -> Iterator[str]:
    """Read a file with a start and an end on each line. `#` begins a comment."""
    first = True
    for number, line in lines_of(text):
        pair = line.partition("#")[0]
        words = [word for word in _SEPARATORS.split(pair.lower()) if word]
        if words in ([], ["start", "end"]):  # a heading, since their lengths differ
            continue
        with errors_at(place := f"{path}:{number}"):
            grid = parse_puzzle(pair)
        if first and all(map(_HEADING.fullmatch, words)):
            log.warning("%s: %s is kept; if it is a heading, put # before it", place, grid)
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


def cases() -> Iterator[WordCase]:
    """The puzzles of `egglob check`. Each has a short cut that only a broken rule opens."""
    common = bundled_words("common").words
    around = ["AAA", "CAA", "CCA", "CCB", "CBB"]
    yield WordCase("an ordinary ladder", "COLD-WARM", common)
    yield WordCase("storage: the same puzzle again", "COLD-WARM", common)
    yield WordCase("the same dictionary, with longer words", "BLACK-WHITE", common)
    yield WordCase("a step changes one letter", "AAA-ABB", [*around, "ABB"])
    as_many = ["AAA", "AAB", "ABB", "XXX", "YYY", "ZZZ"]
    yield WordCase("the dictionary changes but keeps its size", "AAA-ABB", as_many)
    other_lengths = ["AA", "AB", "AABB", "AAAB"]
    yield WordCase("words keep their length", "AAA-ABB", [*around, "ABB", *other_lengths])
    yield WordCase("letters keep their places", "ABC-CBA", ["ABC", "BCA", "CAB", "CBA"])
    yield WordCase("there is no chain", "CAT-DOG", ["CAT", "COT", "DOG"])
    yield WordCase("the ends are one step apart", "CAT-COT", ["CAT", "COT"])
    yield WordCase("the ends are one word", "CAT-CAT", ["CAT", "COT"])
    stairs = ["B" * step + "A" * (WORD_LETTERS - step) for step in range(WORD_LETTERS + 1)]
    yield WordCase("long words, and a chain of every word", f"{stairs[0]}-{stairs[-1]}", stairs)
    yield WordCase("a large dictionary", "BAKED-WATER", bundled_words("english").words)
