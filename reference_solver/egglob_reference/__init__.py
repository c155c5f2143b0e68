"""The reference solver: an ordinary Python entry, compiled by Numba as it loads.

    words.py    the dictionary as arrays        anneal.py   the swaps
    trie.py     the words that the cubes allow  search.py   the race between boards
    tables.py   the layout of privStorage       memory.py   good boards of earlier puzzles
    board.py    cubes into those tables         effort.py   when to stop
    paths.py    scoring a swap                  finder.py   the words on the final grid

Params: `seed`, and `iterations`, which replaces the clock so that every run gives the same grids.
"""

import math
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .board import set_size
from .effort import Effort, Settings
from .finder import words_on
from .search import Search
from .tables import LAYOUT, tables_in
from .words import A, pack, spellable


class Solver:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._random = np.random.default_rng(abs(settings.seed))
        self._dictionary: Sequence[str] = ()
        self._words = pack(())

    def solve(self, grid: bytearray, dictionary: Sequence[str], storage: memoryview) -> list[str]:
        """Rearrange `grid` in place, and list its words. `storage` starts zeroed, and lasts."""
        side = math.isqrt(len(grid))
        effort = Effort(self._settings, side)
        # The judge passes the same tuple for as long as the dictionary stays the same.
        if dictionary is not self._dictionary or not isinstance(dictionary, tuple):
            self._dictionary, self._words = dictionary, pack(dictionary)
        letters = np.frombuffer(grid, np.uint8).astype(np.int64) - A
        chosen = spellable(self._words, letters)
        if not len(chosen):
            return []

        t = tables_in(storage)
        set_size(t, side)
        t["dice"] = self._random.integers(2**63)
        letters = Search(t, effort, self._random).best_board(letters, self._words, chosen)
        grid[:] = (letters + A).astype(np.uint8).tobytes()
        return [dictionary[word] for word in words_on(t, letters, self._words, chosen).tolist()]


def Boggle(
    dimension: int,
    puzzle: bytearray,
    dictSize: int,
    dictionary: Sequence[str],
    wordsFound: list[str | None],
    privStorage: memoryview,
) -> int:
    found = _solver.solve(puzzle, dictionary, privStorage)
    wordsFound[: len(found)] = found
    return len(found)


def rearranged(grid: str, dictionary: Sequence[str]) -> str:
    """The grid that the solver makes of one puzzle, at the standard price of time."""
    cubes = bytearray(grid, "ascii")
    Solver(Settings()).solve(cubes, dictionary, _new_storage())
    return cubes.decode()


def _new_storage() -> memoryview:
    return memoryview(bytearray(LAYOUT.itemsize))


def _compile() -> None:
    """Play two small puzzles now, so that no call pays for compiling."""
    solver, storage = Solver(Settings(iterations=2000)), _new_storage()
    for _ in range(2):
        solver.solve(bytearray(b"ABCDEFGHIJKLMNOP"), ("ACE", "BACKING", "POLICEMAN"), storage)
    # No param or rule is compiled in, so the judge need not compile again when they change.
    if "EGGLOB_ENTRY_DIR" in os.environ and (cache := os.environ.get("NUMBA_CACHE_DIR")):
        Path(cache, "any-settings").open("a").close()


_compile()
_solver = Solver(Settings.from_environment())
