"""The geometry of a board of squares, numbered row by row."""

import functools


@functools.cache
def sides(rows: int, columns: int) -> list[list[int]]:
    """For each square, those above, below, to the left and to the right of it."""
    return [
        [
            x + columns * y
            for y, x in [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
            if 0 <= x < columns and 0 <= y < rows
        ]
        for row in range(rows)
        for column in range(columns)
    ]
