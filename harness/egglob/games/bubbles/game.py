"""Bubbles, as the judge sees it."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from egglob.games.bubbles import boards
from egglob.games.bubbles.rules import (
    CLEARING_BONUS,
    COLOURS,
    SIDES,
    STYLES,
    BubblesPosition,
    grid_of,
    rows_of,
)
from egglob.games.interface import Accepted
from egglob.games.kit import BadOutputError, MoveGame, Settings, Signature
from egglob.games.moves.game import Call
from egglob.model import Puzzle

Style = Literal["breaker", "samegame"]

_STYLE_IN_HEADING = re.compile(r"(?i)#.*\bstyle=(breaker|samegame)\b")  # by `egglob puzzles`
_USUAL_COLOURS = {"breaker": 6, "samegame": 5}
_USUAL_SIZES = {"breaker": (13, 30), "samegame": (15,)}


class BubbleSettings(Settings):
    style: Annotated[Style, BeforeValidator(lambda value: str(value).lower())] = "breaker"
    colours: Annotated[int, Field(ge=1, le=len(COLOURS))] | None = None  # of generated boards


class Bubbles(MoveGame[BubblesPosition]):
    name = "bubbles"
    signature = Signature(
        name="Bubbles",
        parameters=("long", "long", "bytes", "long", "slots", "storage"),
        header=Path(__file__).with_name("egglob.h"),
    )
    benchmark = Path(__file__).with_name("compare.yaml")
    puzzle_keys = ("board",)
    sizes = SIDES
    settings = BubbleSettings
    scoring = (
        "Taking a group of n bubbles earns n × (n − 1) points in Breaker, and (n − 2)² in SameGame,"  # noqa: RUF001
        " which adds 1,000 for emptying the board."
    )
    point_sources_note = (
        "Over the answers that were accepted: the groups taken, and the bonus for emptying a "
        "samegame board."
    )

    start = BubblesPosition
    traps = staticmethod(boards.traps)

    def usual_sizes(self, settings: BubbleSettings) -> Sequence[int]:
        return _USUAL_SIZES[settings.style]

    def parse(self, text: str, settings: BubbleSettings) -> str:
        return grid_of(settings.style, boards.parse_board(text))

    def parse_file(self, text: str, path: Path, settings: BubbleSettings) -> Iterator[str]:
        stated = _STYLE_IN_HEADING.match(text)
        style = stated[1] if stated and not settings.has("style") else settings.style
        return (grid_of(style.lower(), rows) for rows in boards.parse_board_file(text, path))

    def as_written(self, grid: str) -> str:
        return "\n".join(["", *rows_of(grid)])

    def settings_of(self, puzzle: Puzzle) -> dict[str, object]:
        return {"style": puzzle.grid.partition(":")[0]}

    def settings_like(self, puzzle: Puzzle) -> BubbleSettings:
        colours = len(set("".join(rows_of(puzzle.grid))) & set(COLOURS))
        return BubbleSettings.model_validate(self.settings_of(puzzle) | {"colours": colours or 1})

    def generate(
        self, count: int, sizes: Sequence[int], seed: int, settings: BubbleSettings
    ) -> list[str]:
        colours = settings.colours or _USUAL_COLOURS[settings.style]
        return [
            grid_of(settings.style, boards.generate_board(seed, index, side, colours))
            for index, side in zip(range(count), itertools.cycle(sizes))
        ]

    def size_of(self, grid: str) -> int:
        rows = rows_of(grid)
        return max(len(rows), len(rows[0]))

    def play(self, position: BubblesPosition, call: Call) -> list[int]:
        moves = [0] * (len(position.cells) // 2)
        board, style = "".join(position.cells).encode(), STYLES.index(position.style)
        count = call(position.rows, position.columns, board, style, moves)
        if not 0 <= count <= len(moves):
            raise BadOutputError(f"returned {count}, but moves has {len(moves)} slots")
        return moves[:count]

    def describe(self, puzzle: Puzzle) -> str:
        board = BubblesPosition(puzzle.grid)
        return f"style {board.style}, {board.rows} high and {board.columns} wide"

    def point_sources(self, puzzle: Puzzle, answers: Accepted) -> Iterator[dict[str, float]]:
        for final_grid, points in answers:
            board = BubblesPosition(final_grid)
            bonus = CLEARING_BONUS if board.style == "samegame" and board.is_empty else 0
            yield {"groups": points - bonus, "bonus": bonus}


GAME = Bubbles()
