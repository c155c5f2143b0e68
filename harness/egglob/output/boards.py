"""Boards, drawn in plain text."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

Rows = Sequence[Sequence[str]]

_GAP = 5
_WIDEST = 100  # characters; wider pictures go one above another


def draw_boards(boards: Mapping[str, Rows]) -> str:
    """Draw boards side by side, each under its title. Empty boards are left out."""
    pictures = {}
    for title, rows in boards.items():
        if rows:
            cell = max(2, *(len(face) for row in rows for face in row))
            pictures[title] = "\n".join(" ".join(face.ljust(cell) for face in row) for row in rows)
    return side_by_side(pictures)


def side_by_side(pictures: Mapping[str, str]) -> str:
    """Lay out text pictures in a row under their titles, or in a column if they are too wide."""
    blocks = [[title, *picture.split("\n")] for title, picture in pictures.items()]
    widths = [max(map(len, block)) + _GAP for block in blocks]
    if sum(widths) - _GAP > _WIDEST:
        return "\n\n".join("\n".join(map(str.rstrip, block)) for block in blocks)
    lines = zip_longest(*blocks, fillvalue="")
    return "\n".join("".join(map(str.ljust, parts, widths)).rstrip() for parts in lines)


def draw_numbered_board(faces: Sequence[str], columns: int, marked: int | None) -> str:
    """Draw a board with each row's first cell number, and [ ] around the marked cell."""
    lines = []
    for first in range(0, len(faces), columns):
        gaps = [" "] * (columns + 1)
        if marked is not None and first <= marked < first + columns:
            gaps[marked - first : marked - first + 2] = "[]"
        row = "".join(map(str.__add__, gaps, [*faces[first : first + columns], ""]))
        lines.append(f"{first:>3} {row}".rstrip())
    return "\n".join(lines)
