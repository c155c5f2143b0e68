"""List the words on the final grid. It takes them one by one, so no table can overflow."""

import numpy as np
from numpy.typing import NDArray

from .bits import compiled, count_bits, lowest_bit
from .tables import LETTERS, MAX_CELLS, Tables
from .words import Indexes, Letters, Words, spell

Masks = NDArray[np.int64]

# Only contrived words, such as forty As, take more than a few steps.
_STEPS_FOR_ANY_WORD = 500
_SPARE_STEPS = 3_000_000  # for all of them together


@compiled
def words_on(t: Tables, letters: Letters, words: Words, chosen: Indexes) -> Indexes:
    cells_of = np.zeros(LETTERS, np.int64)
    for cell, letter in enumerate(letters):
        cells_of[letter] |= 1 << cell
    cubes = np.zeros(MAX_CELLS, np.uint8)
    allowed, stack = np.zeros(MAX_CELLS, np.int64), np.zeros((2, MAX_CELLS), np.int64)
    found, count, spare = np.empty_like(chosen), 0, _SPARE_STEPS
    for word in chosen:
        # Backwards, the cells from which the rest can be spelled if cubes may be reused.
        length, reach = spell(words, word, cubes), -1
        for i in range(length - 1, -1, -1):
            allowed[i] = reach & cells_of[cubes[i]]
            reach = _spread(t, allowed[i])
            if not reach:
                break
        if reach:
            has_path, steps = _search(t, allowed[:length], stack, _STEPS_FOR_ANY_WORD + spare // 20)
            spare -= max(0, steps - _STEPS_FOR_ANY_WORD)
            found[count] = word
            count += has_path
    return found[:count]


@compiled
def _search(t: Tables, allowed: Masks, stack: Masks, most_steps: int) -> tuple[bool, int]:
    """Backtrack for a path whose nth cell is in allowed[n]. Also returns the steps taken."""
    untried, free = stack[0], stack[1]
    untried[0], free[0], depth = allowed[0], 0, 0
    for cells in allowed:
        free[0] |= cells
    for step in range(most_steps):
        while not untried[depth]:
            depth -= 1
            if depth < 0:
                return False, step
        if depth == len(allowed) - 1:
            return True, step
        cell = _most_hemmed_in(t, untried[depth], free[depth])
        untried[depth] &= ~(1 << cell)
        ahead = _connected(t, t.near[cell], free[depth] & ~(1 << cell))
        if count_bits(ahead) >= len(allowed) - 1 - depth:
            depth += 1
            untried[depth], free[depth] = t.near[cell] & allowed[depth] & ahead, ahead
    return False, most_steps


@compiled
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


@compiled
def _connected(t: Tables, start: int, free: int) -> int:
    reached, wider = 0, start & free
    while wider != reached:
        reached, wider = wider, _spread(t, wider) & free
    return reached


@compiled
def _spread(t: Tables, cells: int) -> int:
    """These cells and their neighbours, and perhaps some beyond the last row."""
    row = cells | (cells & ~t.first_column) >> 1 | (cells << 1) & ~t.first_column
    return int(row | row << t.side | row >> t.side)
