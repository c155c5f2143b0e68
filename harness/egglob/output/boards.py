"""Boards, drawn in plain text."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

Rows = Sequence[Sequence[str]]


def side_by_side(boards: Mapping[str, Rows]) -> str:
    """Each board that has any cells, under its title."""
    columns = []
    for title, rows in boards.items():
        if rows:
            cell = max(2, *(len(face) for row in rows for face in row))
            lines = [title, *(" ".join(face.ljust(cell) for face in row) for row in rows)]
            columns.append([line.ljust(max(map(len, lines)) + 5) for line in lines])
    blank = " " * len(columns[0][0])
    return "\n".join("".join(parts).rstrip() for parts in zip_longest(*columns, fillvalue=blank))
