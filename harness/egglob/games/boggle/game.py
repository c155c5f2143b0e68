"""EggLob, as the judge sees it."""

from pathlib import Path

from egglob.execution.signature import Signature
from egglob.games.boggle import conformance, referee, review
from egglob.games.boggle.board import DIMENSIONS, dimension_of
from egglob.games.boggle.dice import roll_grids
from egglob.games.boggle.grids import parse_grid, parse_grid_file
from egglob.games.interface import Game, Opening
from egglob.inputs import bundled

_HERE = Path(__file__).parent

GAME = Game(
    name="boggle",
    signature=Signature(
        name="Boggle",
        parameters=("long", "pointer", "long", "pointer", "pointer", "pointer"),
        header=str(_HERE / "egglob.h"),
        python_adapter="egglob.games.boggle.adapter:BoggleCall",
    ),
    starters=_HERE / "starters",
    samples=bundled.ENTRIES,
    demo=bundled.PUZZLES / "demo.yaml",
    benchmark=bundled.PUZZLES / "compare.yaml",
    puzzle_keys=("grid",),
    sizes=DIMENSIONS,
    default_sizes=DIMENSIONS,
    parse=parse_grid,
    parse_file=parse_grid_file,
    generate=lambda count, sizes, seed, _words: roll_grids(count, sizes, seed),
    size_of=dimension_of,
    opening=lambda grid, address: Opening(dimension_of(grid), address),
    judge=referee.judge,
    cases=conformance.cases,
    review=review.review,
    words_stand_alone=True,
    anatomy=review.anatomy,
    anatomy_note=(
        "Over the answers that were accepted: what the boards were worth as dealt, what rearranging"
        " added, and what was on the final grids but not claimed."
        " Score is the first two less the rest."
    ),
)
