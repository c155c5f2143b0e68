"""The puzzles of `egglob check`. Each trap is a short cut that only a broken rule opens."""

from collections.abc import Iterator

from egglob.games.words.game import WordCase
from egglob.games.words.lists.limits import WORD_LETTERS
from egglob.games.words.lists.reader import bundled_words


def cases() -> Iterator[WordCase]:
    common = bundled_words("common").words
    around = ["AAA", "CAA", "CCA", "CCB", "CBB"]
    yield WordCase("an ordinary ladder", "COLD-WARM", common)
    yield WordCase("storage: the same puzzle again", "COLD-WARM", common)
    yield WordCase("the same dictionary, with longer words", "BLACK-WHITE", common)
    yield WordCase("a step changes one letter", "AAA-ABB", [*around, "ABB"])
    yield WordCase(
        "the dictionary changes but keeps its size",
        "AAA-ABB",
        ["AAA", "AAB", "ABB", "XXX", "YYY", "ZZZ"],
    )
    yield WordCase(
        "words keep their length", "AAA-ABB", [*around, "ABB", "AA", "AB", "AABB", "AAAB"]
    )
    yield WordCase("letters keep their places", "ABC-CBA", ["ABC", "BCA", "CAB", "CBA"])
    yield WordCase("there is no chain", "CAT-DOG", ["CAT", "COT", "DOG"])
    yield WordCase("the ends are one step apart", "CAT-COT", ["CAT", "COT"])
    yield WordCase("the ends are one word", "CAT-CAT", ["CAT", "COT"])
    stairs = ["B" * step + "A" * (WORD_LETTERS - step) for step in range(WORD_LETTERS + 1)]
    yield WordCase("long words, and a chain of every word", f"{stairs[0]}-{stairs[-1]}", stairs)
    yield WordCase("a large dictionary", "BAKED-WATER", bundled_words("english").words)
