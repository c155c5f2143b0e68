"""How many more pieces a position needs: counts of its patterns, weighed by a small network.

A game is won by way of the rows or of the columns. Each way is judged by itself, and the better
one counts. benchmarks/train_alchemy.py fits the networks.
"""

from pathlib import Path

import numpy as np

from .rules import CLEARED, EMPTY, FILLED, STRIDE, WILD, allowed_at, compiled, is_won, square_at

# An empty square is of one of these kinds, by how many pieces it would take.
_ALONE, _TAKES_ALL, _TAKES_CROSS, _TAKES_FAMILY, _TAKES_TWO, _TAKES_ONE, _TAKES_WILD = range(7)
_KINDS = 7

# Where each group of counts begins.
_BY_EMPTY_NEIGHBOURS = 0  # squares to fill: by kind, and by such neighbours along and across
_BY_GAPS = _BY_EMPTY_NEIGHBOURS + _KINDS * 9  # the same: by kind, and by their line's gaps
_LINES = _BY_GAPS + _KINDS * 4  # lines to clear: by their gaps, and by such lines beside them
_CROSSING = _LINES + 11 * 3  # lines of the other way: by their gaps, and by being cleared
_NEXT_TO_HARD = _CROSSING + 8  # squares to fill, where a neighbour's piece is about to go
_IDLE = _NEXT_TO_HARD + _KINDS  # pieces in cleared lines
_CHOICE = _IDLE + 1  # the pieces that have one useful square, two, and three
FEATURES, HIDDEN = _CHOICE + 3, 32


def network_file(size: int) -> Path:
    return Path(__file__).with_name("networks") / f"size-{size}.txt"


@compiled
def pieces_needed(position: np.ndarray, size: int, network: np.ndarray, work: np.ndarray) -> float:
    """`work` has two rows of FEATURES."""
    if is_won(position, size):
        return 0.0
    least = 1e9
    for way in range(2):
        if _bits(position[CLEARED + way]) + 1 >= _bits(position[CLEARED + 1 - way]):
            least = min(least, needed_by(way, position, size, network, work))
    return least


@compiled
def needed_by(
    way: int, position: np.ndarray, size: int, network: np.ndarray, work: np.ndarray
) -> float:
    """By way of the rows (0) or the columns (1). Leaves the counts in the first row of `work`."""
    _count_patterns(way, position, size, work)
    for unit in range(HIDDEN):
        work[1, unit] = network[FEATURES, unit]
    for feature in range(FEATURES):
        times = work[0, feature]
        if times != 0:
            for unit in range(network.shape[1]):
                work[1, unit] += times * network[feature, unit]
    needed = np.float32(0)
    for unit in range(HIDDEN):
        needed += max(np.float32(0), work[1, unit]) * network[FEATURES + 1, unit]
    return float(needed)


@compiled
def _count_patterns(way: int, position: np.ndarray, size: int, counts: np.ndarray) -> None:
    for feature in range(FEATURES):
        counts[0, feature] = 0
    along, across = (STRIDE, 1) if way else (1, STRIDE)
    to_clear = ~position[CLEARED + way] & (1 << size) - 1
    own, others = FILLED + way * STRIDE, FILLED + (1 - way) * STRIDE
    once = twice = thrice = 0
    for line in range(size):
        crossing_gaps = size - position[others + line]
        if crossing_gaps <= 4:
            was_cleared = position[CLEARED + 1 - way] >> line & 1
            counts[0, _CROSSING + 2 * (crossing_gaps - 1) + was_cleared] += 1
        if not to_clear >> line & 1:
            counts[0, _IDLE] += position[own + line]
            continue
        gaps = size - position[own + line]
        before, after = to_clear << 1 >> line & 1, to_clear >> line + 1 & 1
        counts[0, _LINES + 3 * (gaps - 1) + before + after] += 1
        ripe_before = before & (position[own + line - 1] >= size - 2)
        ripe_after = after & (position[own + line + 1] >= size - 2)
        for place in range(size):
            square = square_at(0, 0) + line * across + place * along
            if position[np.uint64(square)] != EMPTY:
                continue
            allowed = allowed_at(position, square)
            kind = _kind_of(allowed, size)
            ahead = (place + 1 < size) & (position[np.uint64(square + along)] == EMPTY)
            behind = (place > 0) & (position[np.uint64(square - along)] == EMPTY)
            above = position[np.uint64(square - across)] == EMPTY
            below = position[np.uint64(square + across)] == EMPTY
            beside = 3 * (ahead + behind) + (before & above) + (after & below)
            counts[0, np.uint64(_BY_EMPTY_NEIGHBOURS + 9 * kind + beside)] += 1
            counts[0, np.uint64(_BY_GAPS + 4 * kind + min(3, gaps - 1))] += 1
            freed = (ripe_before & (not above)) + (ripe_after & (not below))
            counts[0, np.uint64(_NEXT_TO_HARD + kind)] += freed
            useful = 0 if allowed == EMPTY else allowed & ~(1 << WILD)
            once, twice, thrice = once | useful, twice | once & useful, thrice | twice & useful
    counts[0, _CHOICE], counts[0, _CHOICE + 1] = _bits(once), _bits(twice)
    counts[0, _CHOICE + 2] = _bits(thrice)


@compiled
def _kind_of(allowed: int, size: int) -> int:
    takes, colours = _bits(allowed) - 1, (size + 1) // 2
    narrowed = (takes < 63) + (takes < colours**2) + (takes <= colours)
    return narrowed + (takes <= 2) + (takes <= 1) + (takes == 0)


@compiled
def _bits(mask: int) -> int:
    """LLVM knows this loop, and makes it one instruction."""
    bits = 0
    while mask:
        mask, bits = mask & mask - 1, bits + 1
    return bits
