"""Parse a puzzle, deal one from a seed, and list the puzzles of `egglob check`."""

import re
from collections.abc import Iterator

from egglob.games.alchemy.rules import COLOURS, SIZES, WILD, colours_for, grid_of, pieces_for
from egglob.games.kit import InputError, numbers

_WILD_ONE_IN = 16
_SEPARATORS = r"""\s,;:"'/"""
_SIZE_THEN_PIECES = re.compile(rf"[{_SEPARATORS}]*([0-9]{{1,9}})(.*)", re.DOTALL)
_PIECE = re.compile(rf"\*|[A-Z][0-9]+|[^{_SEPARATORS}]+")


def parse_puzzle(text: str) -> str:
    """Read a puzzle: its size, and then its pieces."""
    parts = _SIZE_THEN_PIECES.fullmatch(text.upper())
    if not parts or (size := int(parts[1])) not in SIZES:
        found = f"not {parts[1]}" if parts else "as in 3: A1 B2 *"
        raise InputError(f"a puzzle begins with its size, which is 3, 5, 7, 9 or 11, {found}")
    pieces, count = _PIECE.findall(parts[2]), colours_for(size)
    if not 0 < len(pieces) <= pieces_for(size):
        allowed = f"a board of size {size} has 1 to {pieces_for(size)}"
        raise InputError(f"there are {len(pieces):,} pieces; {allowed}")
    kinds = {f"{colour}{symbol + 1}" for colour in COLOURS[:count] for symbol in range(count)}
    for number, piece in enumerate(pieces, 1):
        if piece != WILD and piece not in kinds:
            allowed = f"at size {size}, a piece is from A1 to {max(kinds)}, or {WILD}"
            raise InputError(f"piece {number} is {piece[:20]!r}; {allowed}")
    return grid_of(size, pieces)


def deal(seed: int, index: int, size: int) -> str:
    """Deal the pieces for a seed. Published contests depend on this, so it must never change."""
    dice, count, pieces = numbers(f"alchemy/{seed}/{index}/{size}"), colours_for(size), []
    for _ in range(pieces_for(size)):
        draw, is_plain = divmod(next(dice), _WILD_ONE_IN)
        pieces.append(f"{COLOURS[draw % count]}{draw // count % count + 1}" if is_plain else WILD)
    return grid_of(size, pieces)


def traps() -> Iterator[tuple[str, str]]:
    """Each rule that `egglob check` tests, with a deal that exposes a usual mistake.

    The entry chooses the squares, so each deal must work wherever the pieces go.
    """
    yield "an ordinary game", deal(1, 0, 5)
    yield "storage: a new game begins, of the same size", deal(1, 1, 5)
    yield "a piece goes beside another, and corners don't touch", grid_of(11, ["A1"] * 3)
    yield "one piece, with none left after it", grid_of(3, ["B2"])
    yield "a wild piece is 255, and matches all", grid_of(5, ["A1", WILD, "C3", WILD, "B2"] * 6)
    # After 37 equal pieces, these fit by the one rule alone. Discarding them draws a warning.
    for reason, piece in (("its colour", "A2"), ("its symbol", "B1"), ("being wild", WILD)):
        yield f"a piece in hand may match by {reason} alone", grid_of(7, ["A1"] * 37 + [piece] * 10)
    yield "a piece must match every neighbour", grid_of(5, ["A1", "B2"] * 30)
    yield "colours match colours, and symbols symbols", grid_of(5, ["A2", "B3", "C1"] * 20)
    unmatched = [f"{colour}{symbol}" for symbol, colour in enumerate("ABCDEF", 1)]
    yield "a piece with no square is discarded, by -1", grid_of(11, unmatched * 4)
    yield "on an empty board, a piece may go anywhere", grid_of(3, ["A1"] * 36)
    yield "cleared squares take pieces again", deal(1, 0, 3)
    for size in (7, 9, 11):
        yield f"a whole game of size {size}, whose rows don't wrap", deal(1, 0, size)
