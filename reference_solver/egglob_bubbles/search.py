"""One search of one board, with a choice of the colours to save."""

import itertools
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .beam import JUMP_BITS, PLACE_BITS, RING, Beam, expand, make_moves
from .planes import PLANES
from .worth import Plan


class Saving(NamedTuple):
    """The bubbles of one colour that could ever come together."""

    size: int
    colour: int
    columns: int  # a mask


def savings(grid: np.ndarray, samegame: bool) -> list[Saving]:
    """The largest of each colour, largest first. Unless columns close, none crosses a gap."""
    found = []
    for colour in np.unique(grid).tolist():
        counts = enumerate((grid == colour).sum(axis=0).tolist())
        runs = [dict(run) for _, run in itertools.groupby(counts, lambda c: samegame or c[1] > 0)]
        run = max(runs, key=lambda run: sum(run.values()))
        found.append(Saving(sum(run.values()), colour, sum(1 << column for column in run)))
    return sorted(found, reverse=True)


def lanes_for(grid: np.ndarray) -> int:
    return 16 if max(grid.shape) <= 16 else 32


class Step(NamedTuple):
    """A move, and the board that it was made on."""

    stage: int
    slot: int
    place: int


class Search:
    def __init__(
        self, grid: np.ndarray, samegame: bool, order: list[Saving], opening: Sequence[int] = ()
    ) -> None:
        """`grid` has a number for each colour. The first two of `order` are saved.

        It searches from where the moves of `opening` lead.
        """
        self.order, self._opening = order, opening
        second = order[min(1, len(order) - 1)]
        self.plan = Plan(samegame, len(order), order[0].columns, second.columns)
        self._start = _planes(grid, [saving.colour for saving in order])
        self._trail: list[np.ndarray] = []
        self._last = (0, 0)  # the stage and the step of the best game's last move
        self.score = make_moves(self._start, np.array(opening, np.int64), samegame)
        self.is_exhaustive = not opening  # so far: it has seen all that any width would

    def run(self, width: int, network: np.ndarray, stop_at: float) -> None:
        """Once the thread's clock passes `stop_at`, the best game so far must do."""
        for _ in self.layers(width, network):
            if time.thread_time() > stop_at:
                return

    def layers(self, width: int, network: np.ndarray) -> Iterator[tuple[Beam, int]]:
        """Search, and stop before each stage with the layer that holds it."""
        beam = Beam.starting_at(self._start, self.score, width)
        while beam.kept.any():
            stage = len(self._trail)
            kept = beam.kept[stage % RING]
            self.is_exhaustive &= bool(kept < width)
            self._trail.append(beam.steps[stage % RING, :kept].copy())
            yield beam, stage % RING
            score, step = expand(beam, stage, self.plan, network)
            if score > self.score:
                self.score, self._last = score, (stage, step)

    def places(self) -> list[int]:
        """The best game's moves, with the opening."""
        return [*self._opening, *(step.place for step in self.best_game())]

    def best_game(self) -> list[Step]:
        (stage, step), game = self._last, []
        while step:
            game.append(Step(stage, step >> JUMP_BITS + PLACE_BITS, step % 2**PLACE_BITS))
            step = int(self._trail[stage][game[-1].slot])
            stage -= (step >> PLACE_BITS) % 2**JUMP_BITS
        return game[::-1]


def _planes(grid: np.ndarray, colours: list[int]) -> np.ndarray:
    (rows, columns), lanes = grid.shape, lanes_for(grid)
    codes = (grid[..., None] == colours).argmax(axis=-1) * 2 + 1
    planes = np.zeros((PLANES, lanes), f"uint{lanes}")
    for plane in range(PLANES):
        planes[plane, :columns] = (1 << np.arange(rows)[::-1]) @ (codes >> plane & 1)
    return planes
