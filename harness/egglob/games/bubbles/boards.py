"""Parse boards, generate them, and list the boards of `egglob check`."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from egglob.figures import count_of
from egglob.games.bubbles.rules import COLOURS, SIDES, grid_of
from egglob.games.kit import InputError, numbers
from egglob.inputs.text import blocks_of, errors_at

_AS_LETTERS = str.maketrans("01234567abcdefgh", COLOURS * 2)
_PADDING = re.compile(r"""[\s,;|"']+""")
_BLANK = re.compile(r"""[\s,;|"']*""")
_STRAY = re.compile(r"""[^A-Ha-h0-7\s/,;|"']""")
_SIZE_LINE = re.compile(r"""[\s,;"]*([0-9]{1,2})(?:[\s,;xX×"]+([0-9]{1,2}))?[\s,;"]*""")  # noqa: RUF001
_LIMITS = f"a board has {SIDES[0]} to {SIDES[-1]} rows, and {SIDES[0]} to {SIDES[-1]} columns"

Line = tuple[int, str]


def parse_board(text: str) -> list[str]:
    """Read a board. Rows end at a slash or a new line, or failing those at a space or a comma."""
    _require_colours(text)
    if re.search("[0-7]", text) and re.search("[A-Ha-h]", text):
        raise InputError("the board has both letters and digits; use A to H, or 0 to 7")
    written = re.split("[/\n]", text.strip())
    rows = [_PADDING.sub("", row) for row in written] if written[1:] else _PADDING.split(text)
    rows = [row.translate(_AS_LETTERS) for row in rows if row]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            bubbles = count_of(len(row), "bubbles")
            raise InputError(f"row {number} has {bubbles}, but row 1 has {len(rows[0]):,}")
    height, width = len(rows), len(rows[0]) if rows else 0
    if height not in SIDES or width not in SIDES:
        raise InputError(f"the board is {height:,} high and {width:,} wide; {_LIMITS}")
    return rows


def parse_board_file(text: str, path: Path) -> Iterator[list[str]]:
    """Read a file of boards. Each is one line, or a block of rows, perhaps under its size."""
    for block in blocks_of(text, _BLANK.fullmatch, lambda row: "/" in row.strip().strip("/")):
        _require_no_comment_inside(block, path)
        size = _stated_size(block, path)
        for number, row in block[bool(size) :]:
            _require_colours(row, f"{path}:{number}: ")
        with errors_at(f"{path}:{block[0][0]}"):
            rows = parse_board("\n".join(row for _, row in block[bool(size) :]))
            if size and size != {len(rows), len(rows[0])}:
                shape = f"{len(rows)} high and {len(rows[0])} wide"
                raise InputError(f"the board is {shape}, but its size is {block[0][1].strip()}")
        yield rows


def generate_board(seed: int, index: int, side: int, colours: int) -> list[str]:
    """Roll a board for a seed. Published contests depend on this, so it must never change."""
    dice = numbers(f"bubbles/{seed}/{index}/{side}/{colours}")
    draws = (next(dice) for _ in range(side))  # each has enough digits for a row
    return ["".join(COLOURS[n // colours**x % colours] for x in range(side)) for n in draws]


def _require_colours(text: str, place: str = "") -> None:
    if stray := _STRAY.search(text):
        raise InputError(f"{place}the board has {stray[0]!r}; a bubble is A to H, or 0 to 7")


def _stated_size(block: Sequence[Line], path: Path) -> set[int] | None:
    """The size that the first line states, if it can't be a row."""
    (number, line), (_, last) = block[0], block[-1]
    if not (written := _SIZE_LINE.fullmatch(line)):
        return None
    size = {int(side) for side in written.groups() if side}
    first, final = ([len(part) for part in _PADDING.split(row) if part] for row in (line, last))
    if first != final or not _PADDING.sub("", last).isdecimal():
        return size
    if written[2] and size == {len(block) - 1, sum(final)}:
        problem = f"{line.strip()!r} may be the board's size or its first row"
        raise InputError(
            f"{path}:{number}: {problem}; write the board in letters, or without spaces"
        )
    return None


def _require_no_comment_inside(block: Sequence[Line], path: Path) -> None:
    for (above, _), (below, _) in itertools.pairwise(block):
        if below > above + 1:
            problem = "this comment stands between two rows, so a new board may begin here"
            raise InputError(f"{path}:{below - 1}: {problem}; add a blank line, or move it")


def traps() -> Iterator[tuple[str, str]]:
    """Each rule that `egglob check` tests, with a board on which a usual mistake is illegal."""
    ordinary = grid_of("breaker", generate_board(1, 0, 13, 6))
    yield "an ordinary board", ordinary
    yield "storage: the same board again", ordinary
    yield "an ordinary samegame board", grid_of("samegame", generate_board(1, 0, 15, 5))
    yield "a lone bubble is no group", "breaker:ABC/DEF/GHA"
    yield "corners don't touch", "breaker:ABA/BAB/ABA"
    yield "rows don't wrap", "breaker:ABC/CDE/EFA"
    yield "row 0 is the top", "breaker:AAB/CDE/FGH"
    yield "bubbles fall, and a move names a cell as the board then stands", "breaker:BC/AA/BD/AA"
    yield "in breaker, an empty column stays", "breaker:BAB/CAD/BAB"
    yield "in samegame, an empty column closes to the left", "samegame:ACDB/ACEB/AFGB"
    yield "a board wider than it is high", "samegame:ABCDEFF/BCDEGHF"
    yield "a board higher than it is wide", "breaker:AB/BC/CD/DE/EG/FH/FF"
    yield "the smallest board, of one colour", "samegame:HH/HH"
    pairs = ["".join(COLOURS[(x // 2 + 3 * y) % 8] for x in range(30)) for y in range(30)]
    yield "the largest board, in pairs, with all eight colours", grid_of("breaker", pairs)
    yield "the largest samegame board", grid_of("samegame", generate_board(1, 0, 30, 5))
