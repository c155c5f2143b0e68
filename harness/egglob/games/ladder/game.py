"""Word ladders, as the judge sees them."""

from collections.abc import Iterator
from pathlib import Path

from egglob.execution.signature import Signature
from egglob.games.interface import Case, Game, Opening
from egglob.games.ladder import puzzles, referee
from egglob.games.words.lists.reader import bundled_words
from egglob.inputs.limits import WORD_LETTERS

_HERE = Path(__file__).parent


def _opening(grid: str, address: int) -> Opening:
    start, end = puzzles.ends_of(grid)
    first = address + len(grid) + 1
    second = first + len(start) + 1
    return Opening(first, second, f"{start}\0{end}".encode(), {first: start, second: end})


def _cases() -> Iterator[Case]:
    """Each trap is a short cut that only a broken rule opens."""
    common = bundled_words("common").words
    around = ["AAA", "CAA", "CCA", "CCB", "CBB"]
    yield Case("an ordinary ladder", "COLD-WARM", common)
    yield Case("storage: the same puzzle again", "COLD-WARM", common)
    yield Case("the same dictionary, with longer words", "BLACK-WHITE", common)
    yield Case("a step changes one letter", "AAA-ABB", [*around, "ABB"])
    yield Case(
        "the dictionary changes but keeps its size",
        "AAA-ABB",
        ["AAA", "AAB", "ABB", "XXX", "YYY", "ZZZ"],
    )
    yield Case("words keep their length", "AAA-ABB", [*around, "ABB", "AA", "AB", "AABB", "AAAB"])
    yield Case("letters keep their places", "ABC-CBA", ["ABC", "BCA", "CAB", "CBA"])
    yield Case("there is no chain", "CAT-DOG", ["CAT", "COT", "DOG"])
    yield Case("the ends are one step apart", "CAT-COT", ["CAT", "COT"])
    yield Case("the ends are one word", "CAT-CAT", ["CAT", "COT"])
    stairs = ["B" * step + "A" * (WORD_LETTERS - step) for step in range(WORD_LETTERS + 1)]
    yield Case("long words, and a chain of every word", f"{stairs[0]}-{stairs[-1]}", stairs)
    yield Case("a large dictionary", "BAKED-WATER", bundled_words("english").words)


GAME = Game(
    name="ladder",
    signature=Signature(
        name="Ladder",
        parameters=("pointer", "pointer", "long", "pointer", "pointer", "pointer"),
        header=str(_HERE / "egglob.h"),
        python_adapter="egglob.games.ladder.adapter:LadderCall",
    ),
    starters=_HERE / "starters",
    samples=_HERE / "entries",
    demo=_HERE / "demo.yaml",
    benchmark=_HERE / "demo.yaml",
    puzzle_keys=("start", "end"),
    sizes=range(1, WORD_LETTERS + 1),
    default_sizes=(3, 4, 5, 6),
    parse=puzzles.parse_puzzle,
    parse_file=puzzles.parse_puzzle_file,
    generate=puzzles.generate,
    size_of=lambda grid: grid.index("-"),
    vet=puzzles.vet,
    opening=_opening,
    judge=referee.judge,
    cases=_cases,
    review=referee.review,
    anatomy=referee.anatomy,
    anatomy_note=(
        "Over the answers that were accepted: full marks, what longer chains lost, and what was"
        " lost by seeing no chain where there was one. Score is the first less the rest."
    ),
)
