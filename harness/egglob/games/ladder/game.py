"""Word ladders, as the judge sees them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from egglob.execution.signature import Signature
from egglob.games.ladder import puzzles, referee
from egglob.games.words.callers import FirstArguments
from egglob.games.words.game import WordGame
from egglob.games.words.lists.reader import plain_word
from egglob.games.words.settings import LoadedWords
from egglob.inputs.limits import WORD_LETTERS
from egglob.model import Answer, Puzzle


class Ladder(WordGame):
    name = "ladder"
    signature = Signature(
        name="Ladder",
        parameters=("pointer", "pointer", "long", "pointer", "pointer", "pointer"),
        header=Path(__file__).with_name("egglob.h"),
        python_adapter="egglob.games.ladder.adapter:LadderAdapter",
    )
    benchmark = Path(__file__).with_name("compare.yaml")
    puzzle_keys = ("start", "end")
    sizes = range(1, WORD_LETTERS + 1)
    scoring = (
        "A shortest chain earns 100 points, as does saying rightly that there is none, and a longer"
        " chain earns less in proportion."
    )
    point_sources_note = (
        "Over the answers that were accepted: full marks, what longer chains lost, and what was "
        "lost by seeing no chain where there was one."
    )
    point_losses = ("detours", "unfound")

    review = staticmethod(referee.review_of)
    judge = staticmethod(referee.judge)
    word_cases = staticmethod(puzzles.cases)
    point_sources = staticmethod(referee.point_sources)

    def usual_sizes(self, settings: LoadedWords) -> Sequence[int]:
        return 3, 4, 5, 6

    def parse(self, text: str, settings: LoadedWords) -> str:
        return puzzles.parse_puzzle(text)

    def parse_file(self, text: str, path: Path, settings: LoadedWords) -> Iterator[str]:
        return puzzles.parse_puzzle_file(text, path)

    def as_written(self, grid: str) -> str:
        return " ".join(puzzles.ends_of(grid))

    def generate(
        self, count: int, sizes: Sequence[int], seed: int, settings: LoadedWords
    ) -> list[str]:
        return puzzles.generate(count, sizes, seed, settings.word_list)

    def size_of(self, grid: str) -> int:
        return grid.index("-")

    def puzzle(self, number: int, grid: str, settings: LoadedWords) -> Puzzle:
        puzzles.require_known_ends(grid, settings.word_list)
        return super().puzzle(number, grid, settings)

    def explain_claim(self, puzzle: Puzzle, answer: Answer, written: str) -> str:
        word = plain_word(written) or written
        if word not in answer.claims:
            return f"{word}: it is not in this answer"
        reasons = {answer.claims[at]: why for at, why in referee.faults(puzzle, answer.claims)}
        return f"{word}: {reasons.get(word) or f'claimed, as word {answer.claims.index(word) + 1}'}"

    def first_arguments(self, grid: str, address: int) -> FirstArguments:
        start, end = puzzles.ends_of(grid)
        first = address + len(grid) + 1
        second = first + len(start) + 1
        both_words = f"{start}\0{end}".encode()
        return FirstArguments(first, second, both_words, {first: start, second: end})


GAME = Ladder()
