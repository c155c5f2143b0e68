"""List the words on the final grid. It takes them one by one, so no table can overflow."""

import numpy as np
from numpy.typing import NDArray

from .bits import compiled, count_bits, inner, lowest_bit
from .tables import LETTERS, Tables
from .words import Indexes, Letters, Words, spell

Masks = NDArray[np.int64]

# Only contrived words, such as forty As, take more than a few steps.
_STEPS_FOR_ANY_WORD = 500
_SPARE_STEPS = 3_000_000  # for all of them together


def words_on(t: Tables, letters: Letters, words: Words, chosen: Indexes) -> Indexes:
    cells_of, found = np.zeros(LETTERS, np.int64), chosen.copy()
    np.add.at(cells_of, letters, 1 << np.arange(len(letters)))
    return found[: _keep_those_on(t, cells_of, words, found)]


@compiled
def _keep_those_on(t: Tables, cells_of: Masks, words: Words, found: Indexes) -> int:
    """Move the words that have a path to the front of `found`, and return how many."""
    count, spare, cubes, allowed = 0, _SPARE_STEPS, t.spelled, t.allowed
    for word in found:
        # Backwards, the cells from which the rest can be spelled if cubes may be reused.
        length, reach = spell(words, word, cubes), -1
        for i in range(length - 1, -1, -1):
            allowed[i] = reach & cells_of[cubes[i]]
            reach = _spread(t, allowed[i])
            if not reach:
                break
        if reach:
            has_path, steps = _search(t, length, _STEPS_FOR_ANY_WORD + spare // 20)
            spare -= (steps - _STEPS_FOR_ANY_WORD) * (steps > _STEPS_FOR_ANY_WORD)
            found[count] = word
            count += has_path
    return count


@inner
def _search(t: Tables, length: int, most_steps: int) -> tuple[bool, int]:
    """Backtrack for a path whose nth cell is in t.allowed[n]. Also returns the steps taken."""
    allowed, untried, free = t.allowed, t.untried, t.free
    untried[0], free[0], depth = allowed[0], 0, 0
    for place in range(length):
        free[0] |= allowed[place]
    for step in range(most_steps):
        while not untried[depth]:
            depth -= 1
            if depth < 0:
                return False, step
        if depth == length - 1:
            return True, step
        cell = _most_hemmed_in(t, untried[depth], free[depth])
        untried[depth] &= ~(1 << cell)
        ahead = _connected(t, t.near[cell], free[depth] & ~(1 << cell))
        if count_bits(ahead) >= length - 1 - depth:
            depth += 1
            untried[depth], free[depth] = t.near[cell] & allowed[depth] & ahead, ahead
    return False, most_steps


@inner
def _most_hemmed_in(t: Tables, choices: int, free: int) -> int:
    """Warnsdorff's rule: the cell with the fewest ways on is the one that would get stranded."""
    best, fewest = 0, 9
    while choices:
        cell = lowest_bit(choices)
        choices &= choices - 1
        ways = count_bits(t.near[cell] & free)
        if ways < fewest:
            best, fewest = cell, ways
    return best


@inner
def _connected(t: Tables, start: int, free: int) -> int:
    reached, wider = 0, start & free
    while wider != reached:
        reached, wider = wider, _spread(t, wider) & free
    return reached


@inner
def _spread(t: Tables, cells: int) -> int:
    """These cells and their neighbours, and perhaps some beyond the last row."""
    row = cells | (cells & ~t.first_column) >> 1 | (cells << 1) & ~t.first_column
    return int(row | row << t.side | row >> t.side)
