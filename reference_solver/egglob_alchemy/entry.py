"""The call. Params: `seed`, and `futures`, which replaces the price of time and the clock."""

import math
import os
import time
from pathlib import Path

import numpy as np

from .rules import DISCARD, STRIDE, piece_of, position_of
from .search import Bench, choose
from .worth import network_file


def _param(name: str, default: int) -> int:
    written = os.environ.get(f"EGGLOB_PARAM_{name.upper()}", "")
    if written and not written.isdecimal():
        raise ValueError(f"the param {name} must be a whole number from 0, not {written!r}")
    return int(written or default)


MS_PER_POINT = float(os.environ.get("EGGLOB_MS_PER_POINT", 20))
_MIPS = 3000  # of the machine for which the number of futures was fitted
SLOWNESS = _MIPS / float(os.environ.get("EGGLOB_MIPS", _MIPS))
TIME_LIMIT_S = float(os.environ.get("EGGLOB_TIME_LIMIT_S", 300))
SEED = _param("seed", int(os.environ.get("EGGLOB_SEED", 1)))
FUTURES = _param("futures", -1)

_DEPTH = 2  # pieces in each future
_FEWEST_FUTURES, _MOST_FUTURES = 4, 100  # any fewer mislead more than they help
_MOST_OF_LIMIT = 0.4


class Solver:
    def __init__(self) -> None:
        self._dice = np.random.default_rng(SEED)
        self._benches = {
            size: Bench.with_network(size, np.loadtxt(network_file(size), np.float32))
            for size in range(3, 12, 2)
        }
        self._pieces_left, self._started = 0, 0.0

    def move(self, size: int, board: bytes, cleared: bytes, piece: int, pieces_left: int) -> int:
        if pieces_left != self._pieces_left - 1:  # a new game
            self._started = time.thread_time()
        self._pieces_left = pieces_left
        position = position_of(
            np.frombuffer(board, np.uint8), np.frombuffer(cleared, np.uint8), size
        )
        futures = self._dice.random((self._futures(), _DEPTH))
        square = choose(position, piece_of(piece, size), pieces_left, futures, self._benches[size])
        row, column = divmod(square, STRIDE)
        return DISCARD if square == DISCARD else column - 1 + size * (row - 1)

    def _futures(self) -> int:
        """What is still to gain falls as one over their number, so the best number is a root."""
        if FUTURES >= 0:
            return FUTURES
        paying = min(_MOST_FUTURES, round(2.5 * math.sqrt(MS_PER_POINT / SLOWNESS)))
        has_time = time.thread_time() - self._started < _MOST_OF_LIMIT * TIME_LIMIT_S
        return paying if has_time and paying >= _FEWEST_FUTURES else 0


def Alchemy(
    size: int, board: bytes, cleared: bytes, piece: int, piecesLeft: int, privStorage: object
) -> int:
    return _solver.move(size, board, cleared, piece, piecesLeft)


def _compile() -> None:
    """Make a move now, so that no call pays for compiling."""
    _solver.move(3, bytes(9), bytes(9), 255, 0)
    # No param or rule is compiled in, so the judge need not compile again when they change.
    if "EGGLOB_ENTRY_DIR" in os.environ and (cache := os.environ.get("NUMBA_CACHE_DIR")):
        Path(cache, "any-settings").open("a").close()


_solver = Solver()
_compile()
