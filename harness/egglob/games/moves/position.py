"""The base class of a game's rules, and the geometry of a board of squares."""

import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence


class IllegalMoveError(Exception):
    """A move breaks a rule. The message says which, and the judge adds the move's number."""


class Position(ABC):
    """The state of one game, which takes one move after another."""

    points: float = 0  # so far

    @abstractmethod
    def move(self, move: int) -> None:
        """Make a move, which may be any number, or raise IllegalMoveError and change nothing."""

    @abstractmethod
    def picture(self, marked: int | None = None) -> str:
        """Draw the position in plain text. `marked` is a move to point out, perhaps illegal."""

    def place_of(self, move: int) -> tuple[int, int] | None:
        """The row and column that a move names, each from 1, if it names a square."""
        return None

    def missed(self) -> Sequence[str]:
        """The points that were plainly still available, best first."""
        return ()

    def as_line(self) -> str:
        """The position without spaces, for `final_grid`. If empty, the puzzle's grid is used."""
        return ""


def place_on(rows: int, columns: int, cell: int) -> tuple[int, int] | None:
    return (cell // columns + 1, cell % columns + 1) if 0 <= cell < rows * columns else None


def in_words(position: Position, move: int, form: str = "cell {} at row {}, column {}") -> str:
    """A move's number, as the entry gave it, with its row and column if it has them."""
    place = position.place_of(move)
    return form.format(move, *place) if place else str(move)


@functools.cache
def neighbours(rows: int, columns: int) -> list[list[int]]:
    """For each square, numbered row by row, those above, below, left and right of it."""
    steps = ((-1, 0), (1, 0), (0, -1), (0, 1))
    return [
        [
            (y + dy) * columns + x + dx
            for dy, dx in steps
            if 0 <= y + dy < rows and 0 <= x + dx < columns
        ]
        for y, x in itertools.product(range(rows), range(columns))
    ]
