"""The geometry of a grid, and what a word costs in cubes and earns in points.

A set of cells is an integer: bit `col + dimension * row` stands for that cell.
"""

import functools
import math
from collections.abc import Iterator

DIMENSIONS = (4, 5, 6, 7)


def points_for(word: str) -> int:
    if len(word) >= 7:
        return 5 + 6 * (len(word) - 7)
    return (0, 0, 0, 1, 1, 2, 3)[len(word)]


def cubes_of(word: str) -> str | None:
    """The cubes that spell `word`, or None if it has a Q without a U."""
    if "Q" not in word:
        return word
    return word.replace("QU", "Q") if word.count("Q") == word.count("QU") else None


def dimension_of(grid: str) -> int:
    return math.isqrt(len(grid))


def rows_of(grid: str) -> list[str]:
    side = dimension_of(grid)
    return [grid[start : start + side] for start in range(0, len(grid), side)]


@functools.cache
def neighbours(dimension: int) -> tuple[int, ...]:
    """For each cell, the set of those that touch it."""
    places = [divmod(cell, dimension) for cell in range(dimension**2)]
    return tuple(
        sum(1 << cell for cell, (r, c) in enumerate(places) if max(abs(r - row), abs(c - col)) == 1)
        for row, col in places
    )


def cells_in(cells: int) -> Iterator[int]:
    while cells:
        yield (cells & -cells).bit_length() - 1
        cells &= cells - 1
