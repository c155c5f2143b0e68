"""EggLob, as the judge sees it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from egglob.execution.signature import Signature
from egglob.games.boggle import conformance, referee
from egglob.games.boggle.board import DIMENSIONS, dimension_of, rows_of
from egglob.games.boggle.dice import roll_grids
from egglob.games.boggle.grids import parse_grid, parse_grid_file
from egglob.games.boggle.review import explain_claim, point_sources, review_of
from egglob.games.words.callers import FirstArguments
from egglob.games.words.game import WordGame
from egglob.games.words.settings import LoadedWords
from egglob.inputs import bundled


class Boggle(WordGame):
    name = "boggle"
    signature = Signature(
        name="Boggle",
        parameters=("long", "pointer", "long", "pointer", "pointer", "pointer"),
        header=Path(__file__).with_name("egglob.h"),
        python_adapter="egglob.games.boggle.adapter:BoggleAdapter",
    )
    samples = bundled.ENTRIES
    demo = bundled.PUZZLES / "demo.yaml"
    benchmark = bundled.PUZZLES / "compare.yaml"
    puzzle_keys = ("grid",)
    sizes = DIMENSIONS
    draws_best_claims = True
    scoring = (
        "An entry may rearrange the cubes, and earns for each word on the result: 1 point for three"
        " or four letters, 2 for five, 3 for six, 5 for seven, and 6 more for each letter beyond."
    )
    point_sources_note = (
        "Over the answers that were accepted: what the boards were worth as dealt, what "
        "rearranging added, and what was on the final grids but not claimed."
    )
    point_losses = ("unfound",)

    size_of = staticmethod(dimension_of)
    judge = staticmethod(referee.judge)
    word_cases = staticmethod(conformance.cases)
    point_sources = staticmethod(point_sources)
    explain_claim = staticmethod(explain_claim)
    review = staticmethod(review_of)

    def parse(self, text: str, settings: LoadedWords) -> str:
        return parse_grid(text)

    def parse_file(self, text: str, path: Path, settings: LoadedWords) -> Iterator[str]:
        return parse_grid_file(text, path)

    def as_written(self, grid: str) -> str:
        return " ".join(rows_of(grid))

    def generate(
        self, count: int, sizes: Sequence[int], seed: int, settings: LoadedWords
    ) -> list[str]:
        return roll_grids(count, sizes, seed)

    def first_arguments(self, grid: str, address: int) -> FirstArguments:
        return FirstArguments(dimension_of(grid), address)


GAME = Boggle()
