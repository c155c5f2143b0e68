"""Read grids as people write them."""

import re
from collections.abc import Iterator
from pathlib import Path

from egglob.errors import InputError
from egglob.figures import count_of
from egglob.games.boggle.board import DIMENSIONS
from egglob.inputs.text import blocks_of, errors_at

_SIZES = [side * side for side in DIMENSIONS]
_LONGEST_TEXT = 1000
_LETTERS = re.compile("[A-Za-z]+")
_STRAY = re.compile(r"""[^A-Za-z\s/,;|"']""")
_ROW_BREAKS = (r"[\n/]", r"[\n/,;|]", r"[\s/,;|]")  # from the surest to the least sure
_SIZE_LINE = re.compile(r"[\s,;]*([0-9]{1,2})(?:[\s,;xX×]+([0-9]{1,2}))?[\s,;]*")  # noqa: RUF001
_HINT = "write the QU cube as Q alone"


def parse_grid(text: str) -> str:
    """Read a grid in any usual form, and return a capital letter for each cube."""
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"grid has {len(text):,} characters; a grid has at most 49 cubes")
    _require_letters(text)
    if not re.search("[a-z]", text.replace("Qu", "Q")):
        text = text.replace("Qu", "Q")  # among capitals, this can only be the one cube
    text = text.upper()
    groups = _LETTERS.findall(text)
    spelled_out = all(group == "QU" or len(group) == 1 for group in groups)
    if spelled_out:
        text = text.replace("QU", "Q")

    for row_break in _ROW_BREAKS:
        rows = [row for row in re.split(row_break, text) if _LETTERS.search(row)]
        if len(rows) in DIMENSIONS:
            fitted = [_fit(row, [len(rows)]) for row in rows]
            if all(fitted):
                return "".join(fitted)
            break
    else:
        if (spelled_out or len(groups) == 1) and (grid := _fit(text, _SIZES)):
            return grid
    raise InputError(_what_is_wrong(text, rows))


def _require_letters(text: str, place: str = "") -> None:
    if stray := _STRAY.search(text):
        raise InputError(f"{place}grid has {stray[0]!r}; a cube is a letter from A to Z")


def _fit(text: str, sizes: list[int]) -> str:
    """The one reading of `text` that has one of these numbers of cubes, or "" if none has."""
    letters, pairs = _length(text), text.count("QU")
    merges = [letters - size for size in sizes if 0 <= letters - size <= pairs]
    if not merges:
        return ""
    if merges not in ([0], [pairs]):
        problem = f"in {text.strip()!r}, the count can't tell which QU is one cube and which two"
        raise InputError(f"grid is ambiguous: {problem}; {_HINT}, and split the rows")
    return "".join(_LETTERS.findall(text.replace("QU", "Q", merges[0])))


def _what_is_wrong(text: str, rows: list[str]) -> str:
    letters, pairs = _length(text), text.count("QU")
    if any(0 <= letters - size <= pairs for size in _SIZES):
        lengths = ", ".join(str(_length(row)) for row in rows)
        return f"grid has rows of {lengths} cubes; a grid is square, from 4 by 4 to 7 by 7"
    either = f" ({letters - pairs} if QU is one)" if pairs else ""
    return f"grid has {count_of(letters, 'cubes')}{either}; a grid needs 16, 25, 36 or 49"


def _length(text: str) -> int:
    return sum(map(len, _LETTERS.findall(text)))


def parse_grid_file(text: str, path: Path) -> Iterator[str]:
    """Read a file of grids. Each is one line, or a block of rows, perhaps under its size."""
    stated: tuple[int, int] | None = None  # the line of a size, and that size
    for block in blocks_of(text, lambda row: not row.strip(' \t\xa0,;"'), _is_grid_or_size):
        if size := _SIZE_LINE.fullmatch(block[0][1]):
            _require_no_size_left(stated, path)
            if size[2] not in (None, size[1]) or int(size[1]) not in DIMENSIONS:
                problem = f"the size is {size[0].strip()!r}; a grid is from 4 by 4 to 7 by 7"
                raise InputError(f"{path}:{block[0][0]}: {problem}")
            stated = (block[0][0], int(size[1]))
            continue
        for line, row in block:
            _require_letters(row, f"{path}:{line}: ")
        start = 0
        while start < len(block):
            with errors_at(f"{path}:{block[start][0]}"):
                grid, rows = _next_grid([row for _, row in block[start : start + 8]])
                if stated and stated[1] ** 2 != len(grid):
                    raise InputError(f"grid has {len(grid)} cubes, but its size is {stated[1]}")
            yield grid
            start, stated = start + rows, None
    _require_no_size_left(stated, path)


def _require_no_size_left(stated: tuple[int, int] | None, path: Path) -> None:
    if stated:
        raise InputError(f"{path}:{stated[0]}: no grid follows this size")


def _next_grid(rows: list[str]) -> tuple[str, int]:
    """The grid that these rows begin with, and how many rows it takes."""
    # Blocks with no blank line between them are split where a square is complete.
    sides = [
        side
        for side in DIMENSIONS
        if len(rows) > max(DIMENSIONS) or len(rows) == side
        if all(0 <= _length(row) - side <= row.upper().count("QU") for row in rows[:side])
    ]
    if len(sides) > 1:
        raise InputError(f"grid is ambiguous: it may have {sides[0]} or {sides[1]} rows; {_HINT}")
    taken = sides[0] if sides else len(rows) if len(rows) <= max(DIMENSIONS) else _length(rows[0])
    return parse_grid("\n".join(rows[: taken or 1])), taken


def _is_grid_or_size(row: str) -> bool:
    is_grid = _length(row) > 2 * max(DIMENSIONS)  # longer than any row, even of QUs
    return is_grid or bool(_SIZE_LINE.fullmatch(row))
