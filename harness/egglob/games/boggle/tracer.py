"""Find a word's path on a grid.

The problem is NP-complete, since a word of one repeated letter asks for a longest path. Real words
yield to plain backtracking in a few steps. The rest go to a search that prunes, under a budget.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from egglob.games.boggle.board import cells_in, cubes_of, dimension_of, neighbours

QUICK_STEPS = 200  # of plain backtracking, for each word
SEARCH_BUDGET = 100_000  # steps of the pruning search, for all the words on one grid

Cells = list[int]
DeadEnds = set[tuple[int, int, int]]  # cubes placed, the last cell, and the cells still in reach


_WORDS_AT_ONCE = 5000
_MOST_PATHS = 50_000  # under way; only a board of few letters has more
_FEWEST_WORDS = 30  # below this, NumPy costs more than it saves


class SearchBudgetError(Exception):
    """The search gave up, so the word is neither legal nor illegal."""


class Tracer:
    def __init__(self, grid: str) -> None:
        side = dimension_of(grid)
        self._near = neighbours(side)
        self._side = side
        self._everywhere = (1 << len(grid)) - 1
        self._first_column = sum(1 << cell for cell in range(0, len(grid), side))
        self._cells_with: dict[str, int] = defaultdict(int)
        for cell, cube in enumerate(grid):
            self._cells_with[cube] |= 1 << cell
        self._steps_left = SEARCH_BUDGET

    def trace(self, word: str) -> Cells | None:
        """The cells that spell `word`, or None if there are none. May raise SearchBudgetError."""
        cubes = cubes_of(word)
        if cubes is None:
            return None
        try:
            return self._backtrack(cubes)
        except SearchBudgetError:
            return self._search(cubes, set(), [], self._everywhere)

    def why_not(self, word: str) -> str:
        """Explain which rule a word that has no path breaks."""
        cubes = cubes_of(word)
        if cubes is None:
            return "the Q cube spells QU, and this word has a Q without a U"
        for cube in cubes:
            if not self._cells_with[cube]:
                return f"there is no {cube} cube"
        ends = self._cells_with[cubes[0]]
        for placed, cube in enumerate(cubes[1:], 1):
            ends = self._around(ends) & self._cells_with[cube]
            if not ends and cube == cubes[placed - 1]:
                return f"it would use a cube twice: no second {cube} is adjacent"
            if not ends:
                reason = f"no {cube} is adjacent to the end of {cubes[:placed].replace('Q', 'QU')}"
                return reason + (" (the Q cube spells QU)" if cubes[placed - 1] == "Q" else "")
        return "it would use a cube twice"

    def _backtrack(self, cubes: str) -> Cells | None:
        """Find a path by plain backtracking, or raise SearchBudgetError after QUICK_STEPS."""
        near, cells_with = self._near, self._cells_with
        path: Cells = []
        untried = []  # for each cell of the path, the others that could take its place
        choices, used = cells_with[cubes[0]], 0
        for _ in range(QUICK_STEPS):
            if choices:
                bit = choices & -choices
                cell = bit.bit_length() - 1
                path.append(cell)
                if len(path) == len(cubes):
                    return path
                untried.append(choices ^ bit)
                used |= bit
                choices = near[cell] & cells_with[cubes[len(path)]] & ~used
            elif path:
                used ^= 1 << path.pop()
                choices = untried.pop()
            else:
                return None
        raise SearchBudgetError

    def _search(self, cubes: str, dead_ends: DeadEnds, path: Cells, free: int) -> Cells | None:
        """Extend `path` through the `free` cells until it spells `cubes`, pruning dead ends."""
        rest = cubes[len(path) :]
        if not rest:
            return path
        self._steps_left -= 1
        if self._steps_left < 0:
            raise SearchBudgetError
        steps, free = self._usable(rest, self._near[path[-1]] if path else free, free)
        if not self._has_cubes(rest, free):
            return None
        if path:
            state = (len(path), path[-1], free)
            if state in dead_ends or self._longest_from(path[-1], free) < len(rest):
                return None
            dead_ends.add(state)
        # Hemmed-in cells first (Warnsdorff's rule): they are the ones that get stranded.
        for cell in sorted(cells_in(steps), key=lambda c: (self._near[c] & free).bit_count()):
            if found := self._search(cubes, dead_ends, [*path, cell], free & ~(1 << cell)):
                return found
        return None

    def _usable(self, cubes: str, starts: int, free: int) -> tuple[int, int]:
        """The first cells, and all cells, of the walks that spell `cubes` if reuse is allowed."""
        layers = []
        for cube in cubes:
            layers.append(starts & free & self._cells_with[cube])
            starts = self._around(layers[-1])
        usable = layer = layers.pop()
        while layers:
            layer = layers.pop() & self._around(layer)
            usable |= layer
        return layer, usable

    def _has_cubes(self, cubes: str, cells: int) -> bool:
        needed = Counter(cubes).items()
        return all((cells & self._cells_with[cube]).bit_count() >= n for cube, n in needed)

    def _longest_from(self, start: int, free: int) -> int:
        """An upper bound on the length of a path from `start` through the `free` cells.

        A path can't come back through a bottleneck, so it follows one chain of biconnected blocks,
        which Hopcroft and Tarjan's walk finds.
        """
        order: dict[int, int] = {}
        cells = free | 1 << start

        def visit(cell: int) -> tuple[int, int, int]:
            """The earliest cell reached, the size of the open block, and the best chain beyond."""
            earliest = order[cell] = len(order)
            block, beyond = 1, 0
            for other in cells_in(self._near[cell] & cells):
                if other in order:
                    earliest = min(earliest, order[other])
                    continue
                reached, child_block, child_beyond = visit(other)
                if reached >= order[cell]:
                    beyond = max(beyond, child_block + child_beyond)
                else:
                    earliest = min(earliest, reached)
                    block, beyond = block + child_block, max(beyond, child_beyond)
            return earliest, block, beyond

        return visit(start)[2]

    def _around(self, cells: int) -> int:
        """Every cell that touches one of `cells`."""
        first, side = self._first_column, self._side
        beside = (cells & ~first) >> 1 | (cells << 1) & ~first & self._everywhere
        row = cells | beside
        return (beside | row << side | row >> side) & self._everywhere


def unconfirmed(grid: str, words: Sequence[str]) -> list[str]:
    """The words for which a quick search with NumPy finds no path. They may still be legal."""
    if len(words) < _FEWEST_WORDS:
        return list(words)
    batches = (words[at : at + _WORDS_AT_ONCE] for at in range(0, len(words), _WORDS_AT_ONCE))
    return [
        batch[i] for batch in batches for i in np.flatnonzero(~_have_paths(grid, batch)).tolist()
    ]


def _have_paths(grid: str, words: Sequence[str]) -> NDArray[np.bool_]:
    """Trace many words at once, a letter at a time, and mark those that have a path."""
    width = len(grid) + 1  # a word that fits is followed by a NUL; a longer one never ends
    spelled = np.array([cubes_of(word) or "" for word in words], f"S{width}")
    wanted = spelled.view(np.uint8).reshape(len(words), width)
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
    """A table of each cell's eight neighbours, padded at the edges with a cell off the board."""
    rows = [[*cells_in(near), *[dimension**2] * 8][:8] for near in neighbours(dimension)]
    return np.array(rows)
