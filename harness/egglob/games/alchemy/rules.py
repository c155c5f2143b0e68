"""The rules. A grid is its size and its pieces: 3:A1B2*A1."""

import re
from collections import Counter
from collections.abc import Iterable

from egglob.games.kit import IllegalMoveError, Position
from egglob.games.moves.position import neighbours, place_on
from egglob.output.boards import draw_numbered_board

SIZES = range(3, 12, 2)
COLOURS = "ABCDEF"
WILD = "*"
DISCARD = -1
POINTS_PER_SQUARE, POINTS_PER_SPARE_PIECE = 10, 5


def colours_for(size: int) -> int:
    """How many colours a board of this size has. It has as many symbols."""
    return (size + 1) // 2


def pieces_for(size: int) -> int:
    return 4 * size * size


def grid_of(size: int, pieces: Iterable[str]) -> str:
    return f"{size}:{''.join(pieces)}"


def size_of(grid: str) -> int:
    return int(grid.partition(":")[0])


def pieces_of(grid: str) -> list[str]:
    return re.findall(r"\*|[A-F]\d", grid)


def match(piece: str, other: str) -> bool:
    return WILD in (piece, other) or piece[0] == other[0] or piece[1] == other[1]


class AlchemyPosition(Position):
    def __init__(self, grid: str) -> None:
        self.size = size_of(grid)
        self.cells, self.cleared = [""] * self.size**2, [False] * self.size**2
        self.cells[len(self.cells) // 2] = WILD
        self._remaining = pieces_of(grid)[::-1]
        self._discarded: list[str] = []  # since the last piece was placed

    @property
    def piece(self) -> str:
        return self._remaining[-1]

    @property
    def pieces_left(self) -> int:
        """How many pieces come after the present one."""
        return len(self._remaining) - 1

    @property
    def is_over(self) -> bool:
        return not self._remaining or all(self.cleared)

    def move(self, move: int) -> None:
        if self.is_over:
            raise IllegalMoveError("the game is over")
        if move == DISCARD:
            self._discarded.append(self.piece)
        elif reason := self._why_illegal(self.piece, move):
            raise IllegalMoveError(reason)
        else:
            self._place(move)
            self._discarded.clear()
        self._remaining.pop()
        if all(self.cleared):
            self.points += POINTS_PER_SPARE_PIECE * len(self._remaining)

    def picture(self, marked: int | None = None) -> str:
        next_piece = "" if self.is_over else f", and {self.piece} is next"
        cleared = f"{sum(self.cleared)} cleared ('){next_piece}"
        faces = [f"{f or '.':<2}" + " '"[c] for f, c in zip(self.cells, self.cleared, strict=True)]
        return f"{draw_numbered_board(faces, self.size, marked)}\n{cleared}"

    def place_of(self, move: int) -> tuple[int, int] | None:
        return place_on(self.size, self.size, move)

    def missed(self) -> list[str]:
        """Point out a long run of discards that had a square to go on. A few may be wise."""
        cells = range(len(self.cells))
        playable = sum(
            times
            for piece, times in Counter(self._discarded).items()
            if not all(self._why_illegal(piece, cell) for cell in cells)
        )
        warning = f"{playable} of its last discards had a square to go on"
        return [warning] if playable > self.size else []

    def as_line(self) -> str:
        faces = [piece or ".'"[done] for piece, done in zip(self.cells, self.cleared, strict=True)]
        rows = range(0, len(faces), self.size)
        return "/".join("".join(faces[first : first + self.size]) for first in rows)

    def _why_illegal(self, piece: str, cell: int) -> str:
        last = len(self.cells) - 1
        if not 0 <= cell <= last:
            return f"there is no such cell; they go from 0 to {last}, and -1 discards"
        if self.cells[cell]:
            return f"{self.cells[cell]} is there already"
        around = neighbours(self.size, self.size)[cell]
        adjacent = [self.cells[other] for other in around if self.cells[other]]
        if not adjacent and any(self.cells):
            return "that square has no neighbour"
        clash = next((other for other in adjacent if not match(piece, other)), None)
        return f"{piece} beside {clash} matches in neither colour nor symbol" if clash else ""

    def _place(self, cell: int) -> None:
        self.cells[cell], column = self.piece, cell % self.size
        row_start = cell - column
        lines = range(row_start, row_start + self.size), range(column, len(self.cells), self.size)
        for line in [line for line in lines if all(map(self.cells.__getitem__, line))]:
            for other in line:
                self.points += 0 if self.cleared[other] else POINTS_PER_SQUARE
                self.cells[other], self.cleared[other] = "", True
