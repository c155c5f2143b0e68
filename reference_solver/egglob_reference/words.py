"""The dictionary as arrays, and the part of it that a set of cubes can spell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .bits import at, compiled, inner
from .tables import LETTERS, MAX_CELLS

Bytes = NDArray[np.uint8]
Indexes = NDArray[np.int32]
Letters = NDArray[np.int64]  # of cubes; 0 is A

A, Q, U = b"AQU"


class Words(NamedTuple):
    text: Bytes  # each word and a newline
    starts: Indexes  # of each word in the text, and one more for the end
    letter_sets: Indexes  # a bit for each cube that a word has; 0 if it can never score


def pack(dictionary: Sequence[str]) -> Words:
    text = np.frombuffer("\n".join(("", *dictionary, "")).encode(), np.uint8)
    starts = (np.flatnonzero(text == ord("\n")) + 1).astype(np.int32)
    words = Words(text, starts, np.zeros(len(dictionary), np.int32))
    _fill_letter_sets(words, np.zeros(MAX_CELLS, np.uint8))
    return words


@inner
def length_of(words: Words, word: int) -> int:
    return int(words.starts[at(word + 1)] - words.starts[at(word)] - 1)


@inner
def points_for(letters: int) -> int:
    if letters >= 7:
        return 5 + 6 * (letters - 7)
    return (0, 0, 0, 1, 1, 2, 3)[letters]


@inner
def spell(words: Words, word: int, cubes: Bytes) -> int:
    """Write a word's cubes and return how many, or 0 if no board could hold it."""
    place, end, count = words.starts[at(word)], words.starts[at(word + 1)] - 1, 0
    while place < end:
        letter = words.text[at(place)]
        if count == MAX_CELLS or (letter == Q and words.text[at(place + 1)] != U):
            return 0
        cubes[at(count)] = letter - A
        place += 2 if letter == Q else 1
        count += 1
    return count


def spellable(words: Words, letters: Letters) -> Indexes:
    """The words that score, and that need no more of any letter than there is."""
    supply, kept = np.bincount(letters, minlength=LETTERS), np.empty_like(words.letter_sets)
    lacking = int((1 << np.flatnonzero(supply == 0)).sum())
    return kept[: _keep_spellable(words, supply, lacking, kept, np.zeros(MAX_CELLS, np.uint8))]


@compiled
def _keep_spellable(
    words: Words, supply: Letters, lacking: int, kept: Indexes, cubes: Bytes
) -> int:
    count = 0
    for word, letter_set in enumerate(words.letter_sets):
        if letter_set == 0 or letter_set & lacking:
            continue
        length, enough = spell(words, word, cubes), True
        for i in range(length):
            supply[cubes[i]] -= 1
            enough &= supply[cubes[i]] >= 0
        for i in range(length):
            supply[cubes[i]] += 1
        kept[count] = word
        count += enough
    return count


@compiled
def _fill_letter_sets(words: Words, cubes: Bytes) -> None:
    for word in range(len(words.letter_sets)):
        if points_for(length_of(words, word)):
            for i in range(spell(words, word, cubes)):
                words.letter_sets[word] |= 1 << cubes[i]
