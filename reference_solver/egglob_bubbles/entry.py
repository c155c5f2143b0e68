"""The call. Params: `seed`, and `width`, which replaces the clock so that every run is the same."""

import itertools
import os
from pathlib import Path

import numpy as np

from .effort import Effort
from .search import Search, lanes_for, savings
from .worth import HIDDEN, OUTPUT, network_file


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
    lanes, order, dice = lanes_for(grid), savings(grid, samegame), np.random.default_rng(SEED)
    effort, network = Effort(samegame, lanes, width), _NETWORKS[samegame, lanes]
    rivals = itertools.cycle(one for one in order if one.size >= _NEARLY * order[0].size)
    best = Search(grid, samegame, order)
    best.run(effort.width, network, effort.stop_at)
    effort.settle(best.score)

    rounds = 1
    while (progress := effort.progress(rounds)) < 1 and not best.is_exhaustive:
        if progress < _FROM_THE_START or rounds == 1:
            saved = next(rivals)
            search = Search(grid, samegame, sorted(order, key=lambda one: one != saved))
        else:
            places, share = best.places(), (progress - _FROM_THE_START) / (1 - _FROM_THE_START)
            opening = places[: int(len(places) * share * _MOST_KEPT)]
            search = Search(grid, samegame, best.order, opening)
        shaken = network.copy()
        shaken[OUTPUT] *= dice.normal(1, _SHAKE[lanes] * (rounds > 1), HIDDEN)
        search.run(effort.width, shaken, effort.stop_at)
        best, rounds = max(search, best, key=lambda one: one.score), rounds + 1
    return best


def _compile() -> None:
    """Play a board of each kind of vector now, so that no call pays for compiling."""
    for columns in (2, 30):
        best_search(np.zeros((2, columns), np.uint8), samegame=True, width=1)
    # No param or rule is compiled in, so the judge need not compile again when they change.
    if "EGGLOB_ENTRY_DIR" in os.environ and (cache := os.environ.get("NUMBA_CACHE_DIR")):
        Path(cache, "any-settings").open("a").close()


_compile()
