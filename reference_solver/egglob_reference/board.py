"""Put cubes on the board in the tables, and move them."""

import functools

from .bits import compiled, inner
from .paths import TOO_MANY, commit, toggle, trace
from .tables import Tables
from .words import Letters

_UNTRIED = 1e9  # so that each letter is tried in each cell at least once


def set_size(t: Tables, side: int, margin: int = 0) -> None:
    """No word runs through the `margin` rows and columns at each edge."""
    in_play, near = _geometry(side, margin)
    t["side"], t["cells"], t["playing"] = side, side * side, len(in_play)
    t["first_column"] = sum(1 << cell for cell in range(0, side * side, side))
    t["in_play"][: len(in_play)], t["near"][: side * side] = in_play, near


@functools.cache
def _geometry(side: int, margin: int) -> tuple[list[int], list[int]]:
    """The cells in play, and each cell's neighbours."""
    span = range(margin, side - margin)
    places = {col + side * row: (row, col) for row in span for col in span}
    near = [0] * side**2
    for cell, (row, col) in places.items():
        touching = (to for to, (r, c) in places.items() if max(abs(r - row), abs(c - col)) == 1)
        near[cell] = sum(1 << other for other in touching)
    return list(places), near


def lay(t: Tables, letters: Letters) -> bool:
    """Start afresh from this board. False, with a score of 0, if it has too many paths to hold."""
    t["cells_with"], t["hope"] = 0, _UNTRIED
    t["letter"][: len(letters)] = t["best_letter"][: len(letters)] = letters
    return _trace_all(t)


@compiled
def _trace_all(t: Tables) -> bool:
    for cell in range(t.cells):
        toggle(t, t.letter[cell], 1 << cell)
    everything = (1 << t.cells) - 1
    new_paths = trace(t, everything)
    fits = new_paths != TOO_MANY and commit(t, everything, new_paths)
    t.best_score = t.score if fits else 0
    return fits


@inner
def swap(t: Tables, a: int, b: int) -> None:
    toggle(t, t.letter[a], 1 << a | 1 << b)
    toggle(t, t.letter[b], 1 << a | 1 << b)
    t.letter[a], t.letter[b] = t.letter[b], t.letter[a]
