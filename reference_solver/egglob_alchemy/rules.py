"""The rules, on a position that is one array.

It holds, for each square of a board with a rim, the set of pieces that may stand beside what is
there. A set has bit `colours * colour + symbol` for each piece in it, and WILD's bit.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

WILD = 36
WILD_ONE_IN = 16
DISCARD = -1
EMPTY = -1  # which bars nothing
STRIDE = 13  # from one row to the next
# After the squares, each for rows and then for columns: which lines are cleared, as a mask...
CLEARED = STRIDE * STRIDE
FILLED = CLEARED + 2  # ...and how many pieces each line holds
LENGTH = FILLED + 2 * STRIDE


def compiled(function: Function) -> Function:
    """Compile to machine code, which Numba keeps on disk for the next load."""
    options = {"cache": True, "error_model": "numpy", "fastmath": True}
    return cast(Function, numba.njit(**options)(function))


@compiled
def square_at(row: int, column: int) -> int:
    return (row + 1) * STRIDE + column + 1


@compiled
def matches_of(piece: int, size: int) -> int:
    colours = (size + 1) // 2
    if piece == WILD:
        return (1 << colours * colours) - 1 | 1 << WILD
    matches = ((1 << colours) - 1) << piece // colours * colours | 1 << WILD
    for colour in range(colours):
        matches |= 1 << colour * colours + piece % colours
    return matches


@compiled
def allowed_at(position: np.ndarray, square: int) -> int:
    """The pieces that match all of its neighbours; EMPTY if it has none."""
    beside = position[np.uint64(square - 1)] & position[np.uint64(square + 1)]
    return int(beside & position[np.uint64(square - STRIDE)] & position[np.uint64(square + STRIDE)])


@compiled
def list_moves(position: np.ndarray, size: int, piece: int, moves: np.ndarray) -> int:
    """Put them in `moves`, with DISCARD last, and return how many."""
    pieces = found = 0
    for row in range(size):
        pieces += position[FILLED + row]
    for row in range(size):
        for square in range(square_at(row, 0), square_at(row, size)):
            allowed, moves[found] = allowed_at(position, square), square
            fits = (allowed != EMPTY) & (allowed >> piece & 1) | (pieces == 0)
            found += (position[np.uint64(square)] == EMPTY) & fits
    moves[found] = DISCARD
    return found + 1


@compiled
def play(position: np.ndarray, size: int, piece: int, square: int, after: np.ndarray) -> None:
    for at in range(LENGTH):
        after[at] = position[at]
    if square == DISCARD:
        return
    row, column = square // STRIDE - 1, square % STRIDE - 1
    after[square] = matches_of(piece, size)
    after[FILLED + row] += 1
    after[FILLED + STRIDE + column] += 1
    row_full, column_full = after[FILLED + row] == size, after[FILLED + STRIDE + column] == size
    if row_full or column_full:
        after[CLEARED] |= row_full << row
        after[CLEARED + 1] |= column_full << column
        for other in range(size):
            if row_full:
                _take(after, row, other)
            if column_full:
                _take(after, other, column)


@compiled
def _take(position: np.ndarray, row: int, column: int) -> None:
    if position[square_at(row, column)] != EMPTY:
        position[square_at(row, column)] = EMPTY
        position[FILLED + row] -= 1
        position[FILLED + STRIDE + column] -= 1


@compiled
def is_won(position: np.ndarray, size: int) -> bool:
    """Every square is cleared only when every row is, or every column."""
    return bool(max(position[CLEARED], position[CLEARED + 1]) == (1 << size) - 1)


@compiled
def piece_at(chance: float, size: int) -> int:
    """The piece that a number from 0 to 1 deals."""
    plain = chance * WILD_ONE_IN / (WILD_ONE_IN - 1)
    return int(plain * ((size + 1) // 2) ** 2) if plain < 1 else WILD


@compiled
def piece_of(code: int, size: int) -> int:
    """From the judge's code."""
    return WILD if code == 255 else ((code >> 4) - 1) * ((size + 1) // 2) + (code & 15) - 1


@compiled
def position_of(board: np.ndarray, cleared: np.ndarray, size: int) -> np.ndarray:
    position = np.zeros(LENGTH, np.int64)
    position[:CLEARED], position[CLEARED:FILLED] = EMPTY, (1 << size) - 1
    for cell in range(size * size):
        row, column = divmod(cell, size)
        if board[cell]:
            position[square_at(row, column)] = matches_of(piece_of(board[cell], size), size)
            position[FILLED + row] += 1
            position[FILLED + STRIDE + column] += 1
        if not cleared[cell]:
            position[CLEARED] &= ~(1 << row)
            position[CLEARED + 1] &= ~(1 << column)
    return position
