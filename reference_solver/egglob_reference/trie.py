"""A trie of the words that the cubes can spell.

A node is one integer: a bit for each letter that can follow, the index of its first child, and
the number of the word that ends there. Nodes lie level by level, so siblings are adjacent.
"""

import numpy as np
from numpy.typing import NDArray

from .bits import at, compiled, count_bits, inner
from .tables import LETTERS, MAX_CELLS, MAX_NODES, MAX_WORDS, Tables
from .words import Bytes, Indexes, Words, length_of, points_for, spell

FOLLOWERS = (1 << LETTERS) - 1
_INDEX_BITS = 19
_WORD_SHIFT = LETTERS + _INDEX_BITS


@inner
def child_of(t: Tables, node: int, letter: int) -> int:
    first = (node >> LETTERS) & ((1 << _INDEX_BITS) - 1)
    return int(t.trie[at(first + count_bits(node & ((1 << letter) - 1)))])


@inner
def word_of(node: int) -> int:
    return node >> _WORD_SHIFT


def build(t: Tables, words: Words, chosen: Indexes) -> int:
    """Fill the trie with the `chosen` words, or an even sample if they don't fit.

    Returns the points of all the words in it.
    """
    stride, previous = len(chosen) // MAX_WORDS + 1, np.zeros(MAX_CELLS, np.uint8)
    while True:
        sample = np.ascontiguousarray(chosen[::stride])
        level_sizes = np.zeros(MAX_CELLS + 1, np.int64)
        _insert(t, words, sample, level_sizes, previous, False)
        if level_sizes.sum() < MAX_NODES:
            level_starts = 1 + np.cumsum(level_sizes) - level_sizes
            return _insert(t, words, sample, level_starts, previous, True)
        stride += 1 + stride // 4


@compiled
def _insert(
    t: Tables,
    words: Words,
    chosen: Indexes,
    next_free: NDArray[np.int64],
    previous: Bytes,
    write: bool,
) -> int:
    """Advance `next_free` by the nodes that each level takes; if `write`, make them too.

    The words are sorted, so a word's nodes are the last that were made on each level.
    """
    t.trie[0] = 1 << LETTERS
    t.spelling_count = 0  # the paths on the board belonged to the old trie
    cubes, previous_length, total = t.spelled, 0, 0
    for number, word in enumerate(chosen, 1):
        length, shared = spell(words, word, cubes), 0
        while shared < previous_length and cubes[shared] == previous[shared]:
            shared += 1
        for depth in range(shared, length):
            if write:
                t.trie[next_free[depth - 1] - 1 if depth else 0] |= 1 << cubes[depth]
                t.trie[next_free[depth]] = next_free[depth + 1] << LETTERS
            next_free[depth] += 1
            previous[depth] = cubes[depth]
        previous_length = length
        if write:
            t.trie[next_free[length - 1] - 1] |= number << _WORD_SHIFT
            t.points[number], t.needs[number] = points_for(length_of(words, word)), -1
            total += t.points[number]
    return total
