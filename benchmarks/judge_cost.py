"""What the judge itself costs: a call in the tile games, and EggLob's referee."""

import functools
import math
import statistics
from pathlib import Path

import common
import egglob
from egglob.games.boggle.referee import judge
from egglob.games.registry import game_named
from egglob.results.store.reader import StoredRun


def tile_games(folder: Path) -> None:
    """Ten copies of the C starter take turns. A process for each call would need no dictionary."""
    nothing = common.write(folder, "nothing.txt", "")
    for game in ("alchemy", "bubbles"):
        starter = str(game_named(game).starters / "starter.c")
        entries = [{"name": f"e{number}", "path": starter} for number in range(10)]
        puzzles = [{"generate": {"count": 100, "seed": 1}}]
        path = common.contest_file(folder, game=game, entries=entries, puzzles=puzzles)
        out = path.with_name("out")
        run_s = common.seconds(functools.partial(egglob.run, path, out))
        each_ms = 1000 * run_s / StoredRun(out).attempts()["calls"].sum()
        process = common.process_per_puzzle_ms(common.stdin_program(folder), nothing)
        report_s = common.seconds(egglob.load(out).report)
        print(f"{game}, 10 x 100: {run_s:.1f} s to run, {report_s:.1f} s to report;")
        print(f"  {each_ms:.3f} ms a call, against {process:.2f} ms for a bare process")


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
        tile_games(scratch)
        referee(scratch)
