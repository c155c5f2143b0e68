"""The game that a problem's folder makes. docs/games.md is its manual."""

import base64
import functools
import hashlib
import itertools
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from egglob.errors import InputError
from egglob.execution.build.languages import language_of
from egglob.execution.signature import PROGRAM
from egglob.execution.worker.protocol import Memory
from egglob.figures import count_of
from egglob.games.chance import numbers
from egglob.games.drivers.tools import Tools
from egglob.games.interface import Case, Game, Review, Solver
from egglob.games.problem import instances
from egglob.games.problem.code import Code, code_of
from egglob.games.problem.errors import IllegalAnswerError, ScorerError
from egglob.games.problem.files import MAIN, STARTERS, STATEMENT
from egglob.games.problem.tools import SCORER_FOLDER, scoring_tools
from egglob.inputs import limits, text
from egglob.model import Answer, Cause, Finding, GameRef, Nouns, Plan, Puzzle, Rules, Verdict
from egglob.output.escaping import gist, inert, shorten

log = logging.getLogger(__name__)

_USUAL_SIZE = 100
_CASES = 5
_GENERATED = re.compile(r"(\d{1,9})-[0-9a-f]{8}\.txt")  # a name, which has the size asked for
_LINES_SHOWN = 10
_PLAIN_STATEMENT = f"""\
# The problem

Write a program that reads one instance from standard input, and prints its answer. In the kit, the
function `score` of `{SCORER_FOLDER}/{MAIN}` says which answers are legal, and gives each its value.
"""
_BAD_ANSWERS = {
    "empty": ["", "\n"],
    "cut-off": ["1", "0\n1\n", "3\n1 2"],
    "garbage": ["-1 999999999\n", "hello, world\n", "nan\n", "inf\n", "\x00\ufffd\x1b[?\n"],
}


class Problem(Game):
    name, signature = "problem", PROGRAM
    nouns = Nouns("value", "", "instance", "instances")
    needs_time_limit = True
    puzzle_keys, sizes = (), range(1, 10**9)

    def __init__(self, ref: GameRef) -> None:
        self._ref = ref

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Problem) and other.ref == self.ref

    def __hash__(self) -> int:
        return hash(self.ref)

    @property
    def ref(self) -> GameRef:
        return self._ref

    @property
    def _code(self) -> Code:
        """It is loaded only when needed, so that a run can be read without running it."""
        return code_of(self.ref)

    @property
    def usual_rules(self) -> Rules:
        return Rules(time_limit_s=10, scoring="relative", objective=self._code.objective)

    @property
    def demo(self) -> Path:
        raise InputError("a problem has no demo; `egglob init DIR --problem` writes a contest")

    @property
    def benchmark(self) -> Path:
        self._code.require_generate()
        return self.folder / "benchmark.yaml"

    @property
    def viewer(self) -> Sequence[Path]:
        return (self.folder / "viewer",)

    def starter(self, suffix: str) -> bytes:
        for path, content in self.ref.files.items():
            if path.startswith(f"{STARTERS}/") and language_of(path) is language_of(f"_{suffix}"):
                return content
        raise InputError(
            f"this problem has no {suffix} file in {STARTERS}/. An entry is an ordinary program,"
            " which reads an instance from standard input and prints its answer"
        )

    def statement(self) -> str:
        return self.ref.files.get(STATEMENT, b"").decode() or _PLAIN_STATEMENT

    def kit_tools(self) -> Tools:
        return scoring_tools(self.ref)

    def kit_puzzle(self, puzzle: Puzzle, path: str) -> dict[str, bytes]:
        """The original file, after the text that a program reads if that differs."""
        assert puzzle.attachment
        original, read = puzzle.attachment.content, instances.text_of(puzzle)
        return {path: read} if read == original else {f"{path}.txt": read, path: original}

    # Puzzles.

    def usual_sizes(self, settings: Any) -> Sequence[int]:
        return [_USUAL_SIZE]

    def parse(self, text: str, settings: Any) -> str:
        raise InputError("a problem's puzzles are files, as in `{files: instances/*.txt}`")

    def read_file(self, path: Path, settings: Any) -> tuple[list[Puzzle], set[int]]:
        original = text.read_bytes(path, limits.PUZZLE_FILE_BYTES)
        whole = text.decompressed(original, path, limits.PUZZLE_FILE_BYTES)
        if not (cleaned := text.text_of(whole, path).encode()):
            raise InputError(f"{path}: this file is empty")
        with text.errors_at(path):
            size = self._code.size(cleaned) or 0
        return [instances.puzzle_of(inert(path.name), original, cleaned, size)], set()

    def generate(self, count: int, sizes: Sequence[int], seed: int, settings: Any) -> list[Puzzle]:
        # Each has a seed of its own, which fits any library's generator and tells no other.
        seeds = (number % 2**32 for number in numbers(f"problem/{seed}"))
        asked = list(itertools.islice(zip(itertools.cycle(sizes), seeds), count))
        puzzles = [self._generated(*pair) for pair in asked]
        least = min(range(count), key=asked.__getitem__)
        if self._generated(*asked[least]).grid != puzzles[least].grid:
            raise InputError(
                f"{MAIN}: `generate` gave two instances for one size and seed; take all of its"
                " chance from `random.Random(seed)`"
            )
        return puzzles

    def _generated(self, size: int, seed: int) -> Puzzle:
        content = self._code.generate(size, seed)
        name = f"{size}-{hashlib.sha256(content).hexdigest()[:8]}.txt"
        stated = self._code.size(content)
        return instances.puzzle_of(name, content, content, size if stated is None else stated)

    @property
    def can_generate(self) -> bool:
        return self._code.has("generate")

    def size_like(self, puzzle: Puzzle) -> int:
        generated = _GENERATED.fullmatch(puzzle.name)
        return int(generated[1]) if generated else puzzle.size or _USUAL_SIZE

    def puzzle(self, number: int, draft: Puzzle, settings: Any) -> Puzzle:
        return replace(draft, number=number)

    def rehearse(self, puzzles: Sequence[Puzzle]) -> None:
        puzzle = min(puzzles, key=_bytes_of)
        instance = instances.text_of(puzzle)
        echo = instance[: min(len(instance) // 2, 1000)].decode(errors="ignore")
        for kind, outputs in _BAD_ANSWERS.items():
            for output in [*outputs, echo] if kind == "garbage" else outputs:
                try:
                    self._code.score(instance, output)
                except IllegalAnswerError:
                    continue
                except ScorerError as error:
                    raise InputError(
                        f"{MAIN}: `score` must return a number, or raise ValueError if the answer"
                        f" is illegal. On the {kind} output {shorten(output, 30)!a}, {error}"
                    ) from None

    # Playing.

    def memory(self, puzzles: Sequence[Puzzle], native: bool) -> Memory:
        return Memory([])

    def player(self, solver: Solver) -> Callable[[Puzzle], Answer]:
        def play(puzzle: Puzzle) -> Answer:
            printed = solver.run_program(instances.text_of(puzzle))
            mark = hashlib.sha256(printed).hexdigest()[:16]  # by which like answers are known
            return Answer(mark, 0, (printed.decode(errors="replace"),))

        return play

    def judge(self, puzzle: Puzzle, answer: Answer) -> Finding:
        try:
            value = self._code.score(instances.text_of(puzzle), "".join(answer.claims))
        except IllegalAnswerError as error:
            return Finding(Verdict.BAD_OUTPUT, quote=inert(str(error)))
        except ScorerError as error:
            quote = inert(str(error))
            return Finding(
                Verdict.JUDGE_ERROR, f"{MAIN} is at fault", cause=Cause.GAME_BUG, quote=quote
            )
        return Finding(Verdict.OK, word_points=value)

    def cases(self, contest: Plan | None = None) -> Iterator[Case]:
        """Some of the contest's public puzzles, from the smallest to the largest; or new ones."""
        public = [p for sequence in contest.public for p in sequence.puzzles] if contest else []
        if contest and not (public or self.can_generate):
            raise InputError(
                "a check shows its puzzles, and this contest's are all secret; add a sequence with"
                f" `secret: false`, or give {MAIN} a `generate`"
            )
        if not public:
            sizes = sorted({self.size_like(p) for p in contest.puzzles}) if contest else []
            public = self.generate(_CASES, sizes[:1] + sizes[-1:] or [_USUAL_SIZE], 1, None)
        public.sort(key=_bytes_of)
        places = sorted({(len(public) - 1) * step // (_CASES - 1) for step in range(_CASES)})
        for number, place in enumerate(places, 1):
            puzzle = replace(public[place], number=number)
            yield Case(f"it gives a legal answer to {puzzle.name}", puzzle)

    # Explaining.

    @functools.cached_property
    def _has_picture(self) -> bool:
        try:
            return self._code.has("picture")
        except InputError as error:  # a run may be read on a machine that lacks its packages
            log.warning("there are no pictures, since %s", error)
            return False

    def describe(self, puzzle: Puzzle) -> str:
        return f"{puzzle.name}, of size {puzzle.size:,}" if puzzle.size else puzzle.name

    def review(self, puzzle: Puzzle, answer: Answer | None) -> Review:
        if answer is None:
            return Review("", lambda _: "")
        image = functools.partial(self._image, puzzle, answer)
        return Review(_start_of("".join(answer.claims)), lambda _: image(), image=image)

    def _image(self, puzzle: Puzzle, answer: Answer) -> str:
        """The picture of a legal answer. As an <img>, it can run no script and fetch nothing."""
        if not self._has_picture or self.judge(puzzle, answer).verdict is not Verdict.OK:
            return ""
        try:
            svg = self._code.picture(instances.text_of(puzzle), "".join(answer.claims))
        except ScorerError as error:
            log.warning("%s has no picture: %s", puzzle.name, inert(gist(str(error))))
            return ""
        return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def _bytes_of(puzzle: Puzzle) -> int:
    return puzzle.attachment.size if puzzle.attachment else 0


def _start_of(output: str) -> str:
    if not output:
        return "It printed no answer."
    lines = output.removesuffix("\n").split("\n", _LINES_SHOWN)
    shown = [f"  {inert(shorten(line, 100))}" for line in lines[:_LINES_SHOWN]]
    if rest := lines[_LINES_SHOWN:]:
        shown.append(f"  … and {count_of(rest[0].count(chr(10)) + 1, 'lines')} more")
    return "\n".join(["Its answer:", *shown])
