"""What the judge itself costs: a call, and the referee."""

import math
import statistics
import time
from pathlib import Path

import common
import egglob
from egglob.games.boggle.referee import judge
from egglob.judging.progress import Observer, observed_by
from egglob.model import Attempt, Entry
from egglob.results.store.reader import StoredRun


class Stopwatch(Observer):
    """Notes when each attempt has been stored."""

    def __init__(self) -> None:
        self.moments: list[float] = []

    def attempted(self, entry: Entry, attempt: Attempt, done: int) -> None:
        assert attempt.finding.verdict == "ok"
        self.moments.append(time.perf_counter())


def throughput(folder: Path) -> None:
    words, calls, watch = common.large_dictionary(folder), 10_000, Stopwatch()
    entries = [common.write(folder, "empty.c", common.EMPTY_C)]
    path = common.contest_file(
        folder, entries=entries, dictionary=words, puzzles=common.rolled(calls)
    )
    with observed_by(watch):
        whole = common.seconds(lambda: egglob.run(path, folder / "out"))
    process = common.process_per_puzzle_ms(common.stdin_program(folder), words)
    print(f"a process per puzzle: {process:.2f} ms; an empty C entry, called, checked and stored:")
    for how, each_ms in {
        "from the first attempt to the last": 1000
        * (watch.moments[-1] - watch.moments[0])
        / (calls - 1),
        "with reading, rolling and compiling": 1000 * whole / calls,
    }.items():
        print(f"  {how}: {each_ms:.3f} ms, {process / each_ms:.1f}x as fast")


def plain_search(grid: str, words: tuple[str, ...]) -> int:
    """The baseline: a depth-first search for each word, with the neighbours worked out once."""
    side, faces = math.isqrt(len(grid)), [cube.replace("Q", "QU") for cube in grid]
    cells = range(len(grid))
    near = [
        [b for b in cells if max(abs(a // side - b // side), abs(a % side - b % side)) == 1]
        for a in cells
    ]

    def spells(word: str, done: int, choices: "range | list[int]", used: set[int]) -> bool:
        if done == len(word):
            return True
        for cell in choices:
            if cell not in used and word.startswith(faces[cell], done):
                used.add(cell)
                if spells(word, done + len(faces[cell]), near[cell], used):
                    return True
                used.remove(cell)
        return False

    return sum(spells(word, 0, cells, set()) for word in words)


def referee(folder: Path) -> None:
    entries = [{"path": "builtin:reference", "params": {"iterations": 300_000}}]
    run = StoredRun(
        common.hold(folder, entries=entries, puzzles=common.rolled(8, sizes=(7,))).folder
    )
    answers = [(run.puzzles[seen.puzzle], seen.answer) for seen in run.evidence() if seen.answer]
    claims = sum(len(answer.claims) for _, answer in answers)

    def ours() -> None:
        assert sum(judge(puzzle, answer).words for puzzle, answer in answers) == claims

    def plain() -> None:
        assert sum(plain_search(answer.grid, answer.claims) for _, answer in answers) == claims

    turns = [(common.seconds(ours), common.seconds(plain)) for _ in range(7)]
    fast, slow = (
        1000 * statistics.median(times) / len(answers) for times in zip(*turns, strict=True)
    )
    print(f"the referee, on {claims // len(answers):,} words of a 7x7: {fast:.1f} ms;")
    print(f"  a plain search for each word: {slow:.1f} ms; {slow / fast:.1f}x as fast")


if __name__ == "__main__":
    with common.workshop() as scratch:
        throughput(scratch)
        referee(scratch)
