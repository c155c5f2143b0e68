"""The rules. A grid is its style and its rows: samegame:ABB/ABC/ACC."""

from collections.abc import Iterator, Sequence

from egglob.games.kit import IllegalMoveError, Position
from egglob.games.moves.position import in_words, neighbours, place_on
from egglob.output.boards import draw_numbered_board

STYLES = ("breaker", "samegame")  # in the order of their numbers in the call
COLOURS = "ABCDEFGH"
SIDES = range(2, 31)
CLEARING_BONUS = 1000
EMPTY = "."


def grid_of(style: str, rows: Sequence[str]) -> str:
    return f"{style}:{'/'.join(rows)}"


def rows_of(grid: str) -> list[str]:
    return grid.partition(":")[2].split("/")


class BubblesPosition(Position):
    def __init__(self, grid: str) -> None:
        rows = rows_of(grid)
        self.style, self.rows, self.columns = grid.partition(":")[0], len(rows), len(rows[0])
        self.cells = list("".join(rows))

    def move(self, move: int) -> None:
        last = len(self.cells) - 1
        if not 0 <= move <= last:
            raise IllegalMoveError(f"there is no such cell; they go from 0 to {last}")
        if self.cells[move] == EMPTY:
            raise IllegalMoveError("that cell is empty")
        group = self._group_at(move)
        if len(group) < 2:
            raise IllegalMoveError("that is a lone bubble")
        self.points += self._points_for(len(group))
        for cell in group:
            self.cells[cell] = EMPTY
        for column in {cell % self.columns for cell in group}:
            stack = "".join(self.cells[column :: self.columns]).replace(EMPTY, "")
            self.cells[column :: self.columns] = stack.rjust(self.rows, EMPTY)
        if self.style == "samegame":
            if any(self.cells[cell % self.columns - self.columns] == EMPTY for cell in group):
                self._close_gaps()
            self.points += CLEARING_BONUS if self.is_empty else 0

    @property
    def is_empty(self) -> bool:
        return set(self.cells[-self.columns :]) == {EMPTY}

    def picture(self, marked: int | None = None) -> str:
        return draw_numbered_board(self.cells, self.columns, marked)

    def place_of(self, move: int) -> tuple[int, int] | None:
        return place_on(self.rows, self.columns, move)

    def missed(self) -> list[str]:
        groups = sorted(self._groups(), key=len, reverse=True)
        return [
            f"a group of {len(group)} from {in_words(self, min(group))} ({points:,})"
            for group in groups
            if len(group) > 1 and (points := self._points_for(len(group)))
        ]

    def as_line(self) -> str:
        firsts = range(0, len(self.cells), self.columns)
        return grid_of(self.style, ["".join(self.cells[at : at + self.columns]) for at in firsts])

    def _points_for(self, size: int) -> int:
        return (size - 2) ** 2 if self.style == "samegame" else size * (size - 1)

    def _group_at(self, start: int) -> set[int]:
        cells, adjacent = self.cells, neighbours(self.rows, self.columns)
        group, waiting, colour = {start}, [start], cells[start]
        for cell in waiting:
            for other in adjacent[cell]:
                if cells[other] == colour and other not in group:
                    group.add(other)
                    waiting.append(other)
        return group

    def _groups(self) -> Iterator[set[int]]:
        seen: set[int] = set()
        for cell, colour in enumerate(self.cells):
            if colour != EMPTY and cell not in seen:
                yield (group := self._group_at(cell))
                seen |= group

    def _close_gaps(self) -> None:
        stacks = [self.cells[column :: self.columns] for column in range(self.columns)]
        for column, stack in enumerate(sorted(stacks, key=lambda stack: stack[-1] == EMPTY)):
            self.cells[column :: self.columns] = stack
