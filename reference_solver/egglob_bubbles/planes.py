"""The rules, on bit planes. A plane has a lane for each column, and bit 0 is the bottom row.

A board is four planes: where the bubbles are, and the three bits of their colours.
"""

import numpy as np

from .lanes import (
    Vector,
    count,
    inlined,
    lanes_in,
    leftward,
    load,
    only_lanes,
    rightward,
    store,
    words_of,
)

Board = tuple[Vector, Vector, Vector, Vector]
PLANES = 4
CLEARING_BONUS = 1000

_SCATTER = np.uint64(0x9E3779B97F4A7C15)


@inlined
def load_board(boards: np.ndarray, slot: int) -> Board:
    at = PLANES * slot
    return load(boards, at), load(boards, at + 1), load(boards, at + 2), load(boards, at + 3)


@inlined
def store_board(boards: np.ndarray, slot: int, board: Board) -> None:
    for plane in range(PLANES):
        store(boards, PLANES * slot + plane, board[plane])


@inlined
def of_colour(board: Board, colour: int) -> Vector:
    filled, ones, twos, fours = board
    differs = (ones ^ -(colour & 1)) | (twos ^ -(colour >> 1 & 1)) | (fours ^ -(colour >> 2))
    return filled & ~differs


@inlined
def seen_from_left(board: Board) -> Board:
    """Each cell holds what its right-hand neighbour does."""
    return leftward(board[0]), leftward(board[1]), leftward(board[2]), leftward(board[3])


@inlined
def alike(low: Board, high: Board, rise: int) -> Vector:
    """The bubbles of `low` that have their own colour `rise` rows further up in `high`."""
    differs = (low[1] ^ high[1] >> rise) | (low[2] ^ high[2] >> rise) | (low[3] ^ high[3] >> rise)
    return low[0] & high[0] >> rise & ~differs


@inlined
def first_bubble(plane: Vector) -> Vector:
    """The lowest in the leftmost column."""
    columns = lanes_in(plane)
    return only_lanes(plane & ~(plane - 1), columns & -columns)


@inlined
def place_of(bubble: Vector) -> int:
    """32 times its column, and its height."""
    column = lanes_in(bubble)
    return int(32 * count(column - 1) + count(only_lanes(bubble - 1, column)))


@inlined
def group_of(group: Vector, up: Vector, right: Vector) -> Vector:
    """`up` and `right` are the bubbles that have their own colour on that side."""
    while True:
        group = _grown(group, up, right)
        more = _grown(group, up, right)
        if not lanes_in(more ^ group):
            return group
        group = more


@inlined
def _grown(group: Vector, up: Vector, right: Vector) -> Vector:
    group = group | rightward(group & right) | leftward(group) & right
    # The carry of a sum runs up a whole stack at once.
    return group | (up + (group & up)) ^ up | group >> 1 & up


@inlined
def without(board: Board, group: Vector, samegame: bool) -> Board:
    columns = lanes_in(board[0])
    while lanes_in(group):
        stays = ~group & group - 1
        board = _mixed(stays, board, (board[0] >> 1, board[1] >> 1, board[2] >> 1, board[3] >> 1))
        group = group >> 1 & ~stays
    gaps = (columns ^ lanes_in(board[0])) if samegame else 0
    while gaps:
        before = (gaps & -gaps) - 1
        board = _mixed(only_lanes(group | -1, before), board, seen_from_left(board))
        gaps = (gaps & gaps - 1) >> 1
    return board


@inlined
def _mixed(mask: Vector, inside: Board, outside: Board) -> Board:
    return (
        inside[0] & mask | outside[0] & ~mask,
        inside[1] & mask | outside[1] & ~mask,
        inside[2] & mask | outside[2] & ~mask,
        inside[3] & mask | outside[3] & ~mask,
    )


@inlined
def points_for(size: int, samegame: bool) -> int:
    return max(0, size - 2) ** 2 if samegame else size * (size - 1)


@inlined
def key_of(board: Board) -> int:
    key = np.uint64(0)
    for word in words_of(board[0] + board[1] * 3) + words_of(board[2] + board[3] * 0x6D2B79F5):
        key = (key ^ key >> np.uint64(29) ^ word) * _SCATTER
    return np.int64(key >> np.uint64(1))  # type: ignore[return-value]
