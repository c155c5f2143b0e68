"""What `egglob try` adds to an entry's own time, beside a contest of that one puzzle."""

import functools
import json
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import common
from egglob.games.registry import game_named, game_names

ROUNDS = 9


def egglob(*arguments: object) -> str:
    command = [sys.executable, "-m", "egglob", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def main(folder: Path) -> None:
    for game in game_names():
        entry = str(game_named(game).starters / "starter.c")
        row = json.loads(egglob("try", entry, "--format", "json"))  # which also builds it
        puzzles = common.rolled(1, sizes=(row["dimension"],))
        contest = common.contest_file(folder, game=game, entries=[entry], puzzles=puzzles)
        ways = [("try", entry), ("run", contest, "--no-report")]
        times: list[list[float]] = [[], []]
        for _ in range(ROUNDS):
            for way, taken in zip(ways, times, strict=True):
                taken.append(
                    common.seconds(functools.partial(egglob, *way)) - row["time_ms"] / 1000
                )
            shutil.rmtree(contest.with_name("runs"))
        tried, held = map(statistics.median, times)
        print(f"{game}: try adds {tried:.2f} s, and run {held:.2f} s: {held / tried:.1f}x")


if __name__ == "__main__":
    with common.workshop() as scratch:
        main(scratch)
