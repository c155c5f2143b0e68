"""Alchemy, as the judge sees it. The pieces to come stay in the judge's own process."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from egglob.figures import count_of
from egglob.games.alchemy import puzzles, rules
from egglob.games.alchemy.rules import COLOURS, POINTS_PER_SQUARE, SIZES, WILD, AlchemyPosition
from egglob.games.interface import Accepted
from egglob.games.kit import MoveGame, Settings, Signature
from egglob.games.moves.game import Call
from egglob.model import Puzzle

_CODES = {"": 0, WILD: 255} | {
    f"{colour}{symbol}": 16 * number + symbol
    for number, colour in enumerate(COLOURS, 1)
    for symbol in range(10)
}


class Alchemy(MoveGame[AlchemyPosition]):
    name = "alchemy"
    signature = Signature(
        name="Alchemy",
        parameters=("long", "bytes", "bytes", "long", "long", "storage"),
        header=Path(__file__).with_name("egglob.h"),
    )
    puzzle_keys = ("size", "pieces")
    sizes = SIZES
    scoring = (
        "Each square that is cleared earns 10 points, and clearing them all earns 5 more for each"
        " piece left over."
    )
    point_sources_note = (
        "Over the answers that were accepted: the squares cleared, and the pieces to spare in "
        "games that were won."
    )

    start = AlchemyPosition
    size_of = staticmethod(rules.size_of)
    traps = staticmethod(puzzles.traps)

    def usual_sizes(self, settings: Settings) -> Sequence[int]:
        return 5, 7, 11

    def parse(self, text: str, settings: Settings) -> str:
        return puzzles.parse_puzzle(text)

    def as_written(self, grid: str) -> str:
        return f"{rules.size_of(grid)}: {' '.join(rules.pieces_of(grid))}"

    def generate(
        self, count: int, sizes: Sequence[int], seed: int, settings: Settings
    ) -> list[str]:
        return [puzzles.deal(seed, *pair) for pair in zip(range(count), itertools.cycle(sizes))]

    def play(self, position: AlchemyPosition, call: Call) -> Iterator[int]:
        while not position.is_over:
            board, cleared = bytes(map(_CODES.__getitem__, position.cells)), bytes(position.cleared)
            yield call(position.size, board, cleared, _CODES[position.piece], position.pieces_left)

    def describe(self, puzzle: Puzzle) -> str:
        return f"size {puzzle.size}, {count_of(len(rules.pieces_of(puzzle.grid)), 'pieces')}"

    def point_sources(self, puzzle: Puzzle, answers: Accepted) -> Iterator[dict[str, float]]:
        for _, points in answers:
            squares = min(points, POINTS_PER_SQUARE * puzzle.size**2)
            yield {"squares": squares, "spare_pieces": points - squares}


GAME = Alchemy()
