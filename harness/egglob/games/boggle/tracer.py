"""Find a word's path on a grid.

The problem is NP-complete, since a word of one repeated letter asks for a longest path. Real words
yield to plain backtracking in a few steps. The rest go to a search that prunes, under a budget.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

from egglob.games.boggle.board import cells_in, cubes_of, dimension_of, neighbours

QUICK_STEPS = 200  # of plain backtracking, for each word
SEARCH_BUDGET = 100_000  # steps of the pruning search, for all the words on one grid

Cells = list[int]


class SearchBudgetError(Exception):
    """The search gave up, so the word is neither legal nor illegal."""


@dataclass(frozen=True, slots=True)
class _Hunt:
    cubes: str
    dead_ends: set[tuple[int, int, int]]  # (cubes placed, last cell, cells still in reach)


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
            return self._search(_Hunt(cubes, set()), [], self._everywhere)

    def why_not(self, word: str) -> str:
        """The rule that stands in the way of a word that has no path."""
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

    def _search(self, hunt: _Hunt, path: Cells, free: int) -> Cells | None:
        rest = hunt.cubes[len(path) :]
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
            if state in hunt.dead_ends or self._longest_from(path[-1], free) < len(rest):
                return None
            hunt.dead_ends.add(state)
        # Hemmed-in cells first (Warnsdorff's rule): they are the ones that get stranded.
        for cell in sorted(cells_in(steps), key=lambda c: (self._near[c] & free).bit_count()):
            if found := self._search(hunt, [*path, cell], free & ~(1 << cell)):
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
        """A bound on the steps of a path from `start`: it can't come back through a bottleneck.

        So it follows one chain of biconnected blocks, which Hopcroft and Tarjan's walk finds.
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
                reached, its_block, its_beyond = visit(other)
                if reached >= order[cell]:
                    beyond = max(beyond, its_block + its_beyond)
                else:
                    earliest = min(earliest, reached)
                    block, beyond = block + its_block, max(beyond, its_beyond)
            return earliest, block, beyond

        return visit(start)[2]

    def _around(self, cells: int) -> int:
        """Every cell that touches one of `cells`."""
        first, side = self._first_column, self._side
        beside = (cells & ~first) >> 1 | (cells << 1) & ~first & self._everywhere
        row = cells | beside
        return (beside | row << side | row >> side) & self._everywhere
