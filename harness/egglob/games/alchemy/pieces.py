"""Read a puzzle as people write it, and deal one from a seed."""

import re

from egglob.games.alchemy.rules import COLOURS, SIZES, WILD, colours_for, grid_of, pieces_for
from egglob.games.kit import InputError, numbers

_WILD_ONE_IN = 16
_BETWEEN = r"""\s,;:"'/"""
_SIZE_THEN_PIECES = re.compile(rf"[{_BETWEEN}]*([0-9]{{1,9}})(.*)", re.DOTALL)
_PIECE = re.compile(rf"\*|[A-Z][0-9]+|[^{_BETWEEN}]+")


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
        draw, wildness = divmod(next(dice), _WILD_ONE_IN)
        pieces.append(f"{COLOURS[draw % count]}{draw // count % count + 1}" if wildness else WILD)
    return grid_of(size, pieces)
