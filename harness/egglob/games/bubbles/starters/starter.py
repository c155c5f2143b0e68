"""A Bubbles entry: take the first group that there is. Larger groups earn far more."""

import os
import random

# For when you need chance: compare --repeat gives each repeat another seed.
random.seed(int(os.environ.get("EGGLOB_SEED", 1)))

EMPTY = 0


def Bubbles(
    rows: int, columns: int, board: bytes, style: int, moves: list[int], privStorage: memoryview
) -> int:
    cells, count = bytearray(board), 0

    def alike(cell: int) -> list[int]:
        row, column = divmod(cell, columns)
        around = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
        near = [x + columns * y for y, x in around if 0 <= y < rows and 0 <= x < columns]
        return [other for other in near if cells[other] == cells[cell] != EMPTY]

    while (move := next(filter(alike, range(len(cells))), None)) is not None:
        moves[count], count = move, count + 1  # fill the slots; don't append
        group = [move]
        for cell in group:
            group += [other for other in alike(cell) if other not in group]
        for cell in group:
            cells[cell] = EMPTY
        stacks = [cells[column::columns].replace(b"\0", b"") for column in range(columns)]
        if style == 1:  # samegame: empty columns close
            stacks.sort(key=lambda stack: not stack)
        for column, stack in enumerate(stacks):
            cells[column::columns] = stack.rjust(rows, b"\0")
    return count
