"""Guess a number under 128. Each call hears whether the last guess was low (1) or high (-1)."""

from pathlib import Path

from egglob.execution.signature import Signature
from egglob.execution.worker.protocol import STORAGE, Memory
from egglob.games.interface import Case, Game, Review
from egglob.inputs.section import Section
from egglob.model import Answer, Finding, Nouns, Puzzle, Verdict

HERE = Path(__file__).parent


class Settings(Section):
    tries: int = 10


class Guessing(Game):
    name, nouns, settings = "guessing", Nouns(claims="guesses"), Settings
    signature = Signature("Guess", ("long", "pointer"), str(HERE / "egglob.h"))
    samples = HERE / "no-samples"
    puzzle_keys, sizes, default_sizes = ("secret",), (128,), (128,)

    def parse(self, text, settings):
        return f"{int(text)}/{settings.tries}"

    def generate(self, count, sizes, seed, settings):
        return [self.parse(seed * n % 128, settings) for n in range(1, count + 1)]

    def size_of(self, grid):
        return 128

    def memory(self, puzzles, native):
        return Memory([STORAGE])

    def player(self, solver):
        def play(puzzle):
            secret, tries = map(int, puzzle.grid.split("/"))
            guesses, hint = [], 0
            while len(guesses) < tries and guesses[-1:] != [secret]:
                guesses.append(solver.call(hint, solver.address["storage"]))
                hint = 1 if guesses[-1] < secret else -1
            return Answer(puzzle.grid, len(guesses), tuple(map(str, guesses)))

        return play

    def judge(self, puzzle, answer):
        if not all(0 <= int(guess) < 128 for guess in answer.claims):
            return Finding(Verdict.ILLEGAL_MOVE, "a guess is out of range")
        found = puzzle.grid.startswith(f"{answer.claims[-1]}/")
        return Finding(Verdict.OK, "", answer.count, (100 - answer.count) * found)

    def cases(self):
        return [Case("an ordinary number", Puzzle(1, "5/10", 128))]

    def review(self, puzzle, answer):
        return Review(" > ".join(answer.claims if answer else ()))


GAME = Guessing()
