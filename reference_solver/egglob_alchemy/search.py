"""Choose a move: by the network alone, or by trying the best few against pieces that may come."""

from typing import NamedTuple, Self

import numpy as np

from .rules import (
    CLEARED,
    DISCARD,
    FILLED,
    LENGTH,
    STRIDE,
    compiled,
    is_won,
    list_moves,
    piece_at,
    play,
)
from .worth import FEATURES, pieces_needed

_RIVALS, _CLOSE = 3, 0.4  # the most moves to try, and by how many pieces they may trail
_TRUST = 0.7  # in those trials, against the network


class Bench(NamedTuple):
    """A size's network, and room to work in."""

    size: int
    network: np.ndarray
    work: np.ndarray
    trial: np.ndarray
    moves: np.ndarray
    needs: np.ndarray

    @classmethod
    def with_network(cls, size: int, network: np.ndarray) -> Self:
        work, trial = np.empty((2, FEATURES), np.float32), np.empty(LENGTH, np.int64)
        return cls(size, network, work, trial, np.empty(STRIDE**2, np.int64), np.empty(STRIDE**2))


@compiled
def rate_moves(position: np.ndarray, piece: int, bench: Bench) -> tuple[int, int]:
    """Fill the bench's `moves` and `needs`. Returns how many there are, and which is best."""
    size, network, work, trial, moves, needs = bench
    found, best = list_moves(position, size, piece, moves), 0
    for move in range(found):
        play(position, size, piece, moves[move], trial)
        needs[move] = pieces_needed(trial, size, network, work)
        if needs[move] < needs[best]:
            best = move
    return found, best


@compiled
def needed_if(position: np.ndarray, futures: np.ndarray, bench: Bench) -> float:
    """The mean over futures, each a row of chances that deal its pieces."""
    now, needed = np.empty_like(position), 0.0
    for future in futures:
        play(position, bench.size, 0, DISCARD, now)  # a copy
        need = 0.0
        for chance in future:
            if is_won(now, bench.size):
                break
            piece = piece_at(chance, bench.size)
            best = rate_moves(now, piece, bench)[1]
            play(now, bench.size, piece, bench.moves[best], now)
            needed, need = needed + 1, bench.needs[best]
        needed += need
    return needed / len(futures)


@compiled
def choose(
    position: np.ndarray, piece: int, pieces_left: int, futures: np.ndarray, bench: Bench
) -> int:
    """A square, or DISCARD. All the close rivals meet the same futures."""
    if min(_gaps(position, 0, bench.size), _gaps(position, 1, bench.size)) > pieces_left + 1:
        return _salvage(position, piece, bench)
    found, best = rate_moves(position, piece, bench)
    order = np.argsort(bench.needs[:found])[:_RIVALS]
    order = order[bench.needs[order] < bench.needs[best] + _CLOSE]
    rivals, needs, after = bench.moves[order], bench.needs[order], np.empty_like(position)
    if len(futures) and len(rivals) > 1:
        for rival in range(len(rivals)):
            play(position, bench.size, piece, rivals[rival], after)
            needs[rival] += _TRUST * (needed_if(after, futures, bench) - needs[rival])
    return int(rivals[np.argmin(needs)])


@compiled
def _gaps(position: np.ndarray, way: int, size: int) -> int:
    """The fewest pieces that could win by way of the rows (0) or the columns (1)."""
    gaps = 0
    for line in range(size):
        if not position[CLEARED + way] >> line & 1:
            gaps += size - position[FILLED + way * STRIDE + line]
    return gaps


@compiled
def _salvage(position: np.ndarray, piece: int, bench: Bench) -> int:
    """With too few pieces to win, add to the fullest line that is not yet cleared."""
    best, fullest = DISCARD, -1
    for square in bench.moves[: list_moves(position, bench.size, piece, bench.moves) - 1]:
        for way in range(2):
            line = (square % STRIDE if way else square // STRIDE) - 1
            held = position[FILLED + way * STRIDE + line] + 1
            worth = 0 if position[CLEARED + way] >> line & 1 else held
            if worth > fullest:
                best, fullest = square, worth
    return int(best)
