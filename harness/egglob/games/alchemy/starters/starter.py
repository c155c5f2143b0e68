"""An Alchemy entry: take the first square that fits. Filling lines on purpose earns far more."""

import os
import random

# For when you need chance: compare --repeat gives each repeat another seed.
random.seed(int(os.environ.get("EGGLOB_SEED", 1)))

WILD, DISCARD = 255, -1


def Alchemy(
    size: int, board: bytes, cleared: bytes, piece: int, piecesLeft: int, privStorage: memoryview
) -> int:
    def matches(other: int) -> bool:
        return WILD in (piece, other) or piece // 16 == other // 16 or piece % 16 == other % 16

    def fits(cell: int) -> bool:
        row, column = divmod(cell, size)
        around = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
        near = [board[x + size * y] for y, x in around if 0 <= y < size and 0 <= x < size]
        has_company = any(near) or not any(board)
        return not board[cell] and has_company and all(map(matches, filter(None, near)))

    fresh_first = sorted(range(size * size), key=lambda cell: cleared[cell])
    return next(filter(fits, fresh_first), DISCARD)
