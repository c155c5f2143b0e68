"""The entry's function, and how long it searches. Time costs points, so it must choose.

Params: `seed`, and `width`, which replaces the clock so that every run is the same.
"""

import itertools
import math
import os
import time
from pathlib import Path

import numpy as np

from .search import Search, lanes_for, savings
from .worth import HIDDEN, OUTPUT, network_file

_MS_PER_POINT = float(os.environ.get("EGGLOB_MS_PER_POINT", 20))
_TIME_LIMIT_S = float(os.environ.get("EGGLOB_TIME_LIMIT_S", 300))

# Each e-fold in time earns about this share of the first search's score, by style and by lanes.
# So that share is also what it pays to spend. It was fitted only for samegame at 15x15.
_RETURNS = {(True, 16): 0.09, (True, 32): 0.02, (False, 16): 0.04, (False, 32): 0.02}
_PLANNED, _AT_MOST = 0.9, 0.93  # of the time limit
_FIRST_WIDTH = {16: 10, 32: 2}
_MOST_WIDTH = {16: 8192, 32: 2048}  # 64 MB of boards
_NARROW, _WHOLE_SEARCHES = 100, 10  # past that width, this many restarts do better than a wider one
_FIXED_ROUNDS = 8


class Effort:
    """One board's budget of time and beam width. A `width` above 0 replaces the clock."""

    def __init__(self, samegame: bool, lanes: int, width: int) -> None:
        self._samegame, self._lanes, self._fixed = samegame, lanes, width > 0
        self._started, self._allowed_s = time.thread_time(), 0.0
        self.width = min(width, _MOST_WIDTH[lanes]) if self._fixed else _FIRST_WIDTH[lanes]
        self.stop_at = math.inf if self._fixed else self._started + _AT_MOST * _TIME_LIMIT_S

    def set_budget(self, first_score: int) -> None:
        """Choose the time and the width, after a first search."""
        if not self._fixed:
            worth_s = _RETURNS[self._samegame, self._lanes] * first_score * _MS_PER_POINT / 1000
            self._allowed_s = min(worth_s, _PLANNED * _TIME_LIMIT_S)
            in_all = self.width * (1 / self.progress(0) - 1)
            width = max(min(0.6 * in_all, _NARROW), in_all / _WHOLE_SEARCHES, 1)
            self.width = int(min(width, _MOST_WIDTH[self._lanes]))

    def progress(self, rounds: int) -> float:
        """The share of the budget that is spent, from 0 to 1."""
        if self._fixed:
            return rounds / _FIXED_ROUNDS
        return (time.thread_time() - self._started + 1e-6) / (self._allowed_s + 1e-9)


def _param(name: str, default: int) -> int:
    written = os.environ.get(f"EGGLOB_PARAM_{name.upper()}", "")
    if written and not written.isdecimal():
        raise ValueError(f"the param {name} must be a whole number from 0, not {written!r}")
    return int(written or default)


SEED = _param("seed", int(os.environ.get("EGGLOB_SEED", 1)))
WIDTH = _param("width", 0)

_NEARLY = 0.92  # a colour this near to the commonest is tried as the saved one too
_FROM_THE_START = 0.2  # of the effort; after that, ever more of the best game is kept...
_MOST_KEPT = 0.7  # ...up to this share of its moves
_SHAKE = {16: 0.25, 32: 0.05}  # of the network's last weights, so that each round goes its own way
_NETWORKS = {
    kind: np.loadtxt(network_file(*kind), np.float32)
    for kind in itertools.product((True, False), (16, 32))
}


def Bubbles(
    rows: int, columns: int, board: bytes, style: int, moves: list[int], privStorage: object
) -> int:
    grid = np.frombuffer(board, np.uint8).reshape(rows, columns)
    places = best_search(grid, samegame=style == 1, width=WIDTH).places()
    moves[: len(places)] = [place // 32 + columns * (rows - 1 - place % 32) for place in places]
    return len(places)


def best_search(grid: np.ndarray, samegame: bool, width: int) -> Search:
    """Search the board again and again until the effort is spent, and return the best search."""
    lanes, order, dice = lanes_for(grid), savings(grid, samegame), np.random.default_rng(SEED)
    effort, network = Effort(samegame, lanes, width), _NETWORKS[samegame, lanes]
    rivals = itertools.cycle(saving for saving in order if saving.size >= _NEARLY * order[0].size)
    best = Search(grid, samegame, order)
    best.run(effort.width, network, effort.stop_at)
    effort.set_budget(best.score)

    rounds = 1
    while (progress := effort.progress(rounds)) < 1 and not best.is_exhaustive:
        if progress < _FROM_THE_START or rounds == 1:
            saved = next(rivals)
            search = Search(grid, samegame, sorted(order, key=lambda saving: saving != saved))
        else:
            places, share = best.places(), (progress - _FROM_THE_START) / (1 - _FROM_THE_START)
            opening = places[: int(len(places) * share * _MOST_KEPT)]
            search = Search(grid, samegame, best.order, opening)
        shaken = network.copy()
        shaken[OUTPUT] *= dice.normal(1, _SHAKE[lanes] * (rounds > 1), HIDDEN)
        search.run(effort.width, shaken, effort.stop_at)
        best, rounds = max(search, best, key=lambda found: found.score), rounds + 1
    return best


def _compile() -> None:
    """Play a board of each kind of vector now, so that no call pays for compiling."""
    for columns in (2, 30):
        best_search(np.zeros((2, columns), np.uint8), samegame=True, width=1)
    # No param or rule is compiled in, so the judge need not compile again when they change.
    if "EGGLOB_ENTRY_DIR" in os.environ and (cache := os.environ.get("NUMBA_CACHE_DIR")):
        Path(cache, "any-settings").open("a").close()


_compile()
