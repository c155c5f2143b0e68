"""The puzzles of `egglob check`, played in this order as one sequence.

A trap must work wherever the cubes end up. So the words are impossible for want of a cube, or the
dictionary has every short string, some of which any board fails to hold.
"""

from collections.abc import Iterator
from itertools import permutations, product

from egglob.games.boggle.board import rows_of
from egglob.games.boggle.dice import roll_grids
from egglob.games.words.game import WordCase
from egglob.games.words.lists.reader import bundled_words

_DISTINCT = "ABCDEFGHIJKLMNOP"
_ALPHABET = "ABCDEFGHIJKLMNOPRSTUVWXYZ"  # without Q


def cases() -> Iterator[WordCase]:
    common, triples = bundled_words("common").words, _strings(_DISTINCT, 3)
    yield WordCase("an ordinary 4x4", "PERSLATGSINETERS", common)
    yield WordCase("storage: the same puzzle again", "PERSLATGSINETERS", common)
    yield WordCase("the same dictionary, with other cubes", "DOMIHUNCOWYBKALF", common)
    yield WordCase("cubes must touch, and rows don't wrap", _DISTINCT, triples)
    # The same count and lengths, but few can be spelled, so a stale index shows.
    yield WordCase(
        "the dictionary changes but keeps its size", _DISTINCT, _strings(_ALPHABET[-16:], 3)
    )
    yield WordCase("no cube is used twice", _DISTINCT, _with_a_repeat(_DISTINCT))
    yield WordCase("the Q cube spells QU", "QITESAXXXXXXXXXX", _strings_around("QU", "ITESA"))
    yield WordCase(
        "a Q without a U can't be formed", "QITESAUXXXXXXXXX", _strings_around("Q", "ITESA")
    )
    yield WordCase(
        "a Q cube and a U cube spell QUU", "QUITESXXXXXXXXXX", _strings_around("QU", "UITES")
    )
    yield WordCase("an empty dictionary", "PERSLATGSINETERS", [])
    yield WordCase("words under 3 letters", "TOXXXXXXXXXXXXXX", ["A", "OO", "TO", "TOT", "TT"])
    yield WordCase(
        "17 letters on 16 cubes", "QAICDRNEETASNNIL", ["QUADRICENTENNIALS", "QUADRICEPS"]
    )
    yield WordCase("5x5: cubes must touch", _ALPHABET, _strings(_ALPHABET, 3))
    yield WordCase(
        "6x6: a large dictionary", roll_grids(1, [6], seed=1)[0], bundled_words("english").words
    )
    [grid] = roll_grids(1, [7], seed=2)
    yield WordCase("7x7: long words", grid, [*common, *_long_words(grid)])
    yield WordCase("storage: back to a small board", "PERSLATGSINETERS", common)


def _strings(letters: str, length: int) -> list[str]:
    return ["".join(string) for string in permutations(letters, length)]


def _with_a_repeat(letters: str) -> Iterator[str]:
    """Words that return to a cube at once, after one step and after two; and some legal ones."""
    for a, b, c in permutations(letters, 3):
        yield from (a + a + b, a + b + a, a + b + c + a, b + a + c + a)
    yield from (letters[:3], letters[:4])


def _strings_around(middle: str, letters: str) -> list[str]:
    ends = ["", *letters, *_strings(letters, 2)]
    return [head + middle + tail for head, tail in product(ends, repeat=2)]


def _long_words(grid: str) -> list[str]:
    """A word that snakes through every cube, and two that run on where no cube is left."""
    snake = "".join(row[::-1] if number % 2 else row for number, row in enumerate(rows_of(grid)))
    word = snake.replace("Q", "QU")
    return [word[:33], word, word + snake[-2], (word + "E" * 100)[:100]]
