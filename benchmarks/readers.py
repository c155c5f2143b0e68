"""Does ten times the input cost the readers ten times as much?"""

import random
import string
from collections.abc import Callable
from pathlib import Path

import common
from egglob.contest.planner import read_contest
from egglob.games.boggle.dice import roll_grids
from egglob.games.words.lists.reader import read_word_list


def words(count: int) -> list[str]:
    letters = random.Random(1)
    return ["".join(letters.choices(string.ascii_lowercase, k=8)) for _ in range(count)]


def word_list(line: str) -> Callable[[Path, int], float]:
    def read(folder: Path, count: int) -> float:
        path = common.write(folder, "words.txt", "\n".join(map(line.format, words(count))))
        return common.seconds(lambda: read_word_list(Path(path)))

    return read


def grids(in_a_file: bool) -> Callable[[Path, int], float]:
    def read(folder: Path, count: int) -> float:
        rolled = roll_grids(count, [4, 5, 6, 7], seed=1)
        puzzles = [{"grid": grid} for grid in rolled]
        if in_a_file:
            puzzles = [{"file": common.write(folder, "grids.txt", "\n".join(rolled))}]
        path = common.contest_file(
            folder, puzzles=puzzles, dictionary=common.write(folder, "w", "")
        )
        return common.seconds(lambda: read_contest(path, with_entries=False))

    return read


if __name__ == "__main__":
    with common.workshop() as scratch:
        for name, read, count in [
            ("plain words", word_list("{}"), 100_000),
            ("words in a table", word_list("{},12"), 100_000),
            ("grids in a file", grids(in_a_file=True), 5000),
            ("grids in the contest file", grids(in_a_file=False), 5000),
        ]:
            few, many = read(scratch, count), read(scratch, 10 * count)
            print(f"{name}: {count:,} in {few:.2f} s; ten times that in {many / few:.1f}x as long")
