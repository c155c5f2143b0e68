"""Boards and lists of words, drawn in plain text."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, groupby, zip_longest

from egglob.model import Word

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


def steps_of(word: Word, rows: Rows) -> Rows:
    """The board, with a number for each step of the word's path."""
    steps = {cell: str(step) for step, cell in enumerate(word.path, 1)}
    cells = count()
    return [[steps.get(next(cells), ".") for _ in row] for row in rows]


def words_by_points(words: Iterable[Word]) -> str:
    return "\n".join(
        textwrap.fill(
            " ".join(word.text for word in group),
            width=80,
            initial_indent=f"{points:>3}  ",
            subsequent_indent=" " * 5,
        )
        for points, group in groupby(words, key=lambda word: word.points)
    )
