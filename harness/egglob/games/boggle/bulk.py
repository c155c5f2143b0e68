"""Trace many words at once with NumPy, a letter at a time."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from egglob.games.boggle.board import cells_in, cubes_of, dimension_of, neighbours

_WORDS_AT_ONCE = 5000
_MOST_PATHS = 50_000  # under way; only a board of few letters has more
_FEWEST_WORDS = 30  # below this, NumPy costs more than it saves


def unconfirmed(grid: str, words: Sequence[str]) -> list[str]:
    """The words for which a quick search finds no path. It may give up, so they may be legal."""
    if len(words) < _FEWEST_WORDS:
        return list(words)
    batches = (words[at : at + _WORDS_AT_ONCE] for at in range(0, len(words), _WORDS_AT_ONCE))
    return [batch[i] for batch in batches for i in np.flatnonzero(~_confirm(grid, batch)).tolist()]


def _confirm(grid: str, words: Sequence[str]) -> NDArray[np.bool_]:
    width = len(grid) + 1  # a word that fits is followed by a NUL; a longer one never ends
    spelt = np.array([cubes_of(word) or "" for word in words], f"S{width}")
    wanted = spelt.view(np.uint8).reshape(len(words), width)
    cubes = np.frombuffer(f"{grid}-".encode(), np.uint8)
    confirmed = np.zeros(len(words), bool)

    # For each path under way: its word, its last cell, and all its cells.
    owners, last = np.nonzero(wanted[:, :1] == cubes)
    used = 1 << last
    for place in range(1, width):
        next_cubes = wanted[owners, place]
        confirmed[owners[next_cubes == 0]] = True
        steps = touching(dimension_of(grid))[last]
        paths, choices = np.nonzero(cubes[steps] == next_cubes[:, np.newaxis])
        cells = steps[paths, choices]
        kept = np.flatnonzero(used[paths] >> cells & 1 == 0)[:_MOST_PATHS]
        if not len(kept):
            break
        paths, last = paths[kept], cells[kept]
        owners, used = owners[paths], used[paths] | 1 << last
    return confirmed


@functools.cache
def touching(dimension: int) -> NDArray[np.int64]:
    """Eight neighbours for each cell. At the edges, the cell after the last makes up the number."""
    rows = [[*cells_in(near), *[dimension**2] * 8][:8] for near in neighbours(dimension)]
    return np.array(rows)
