"""What a call of `egglob.score` costs beyond the build and the play, beside `egglob.run`.

The entry is built already, and its play is the time that it is charged. So the cost has the start
of its process in it, and the referee's work.
"""

import functools
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import yaml

import common
import egglob
from egglob.games.registry import game_named, game_names

ROUNDS = 31


def main(folder: Path) -> None:
    one_puzzle = [{"generate": {"count": 1, "seed": 1}}]
    starters = {game: str(game_named(game).starters / "starter.c") for game in game_names()}
    empty = common.write(folder, "empty.c", common.EMPTY_C)
    contest = functools.partial(common.contest_file, folder)
    cases = {
        "an empty entry, one puzzle": (empty, contest(puzzles=one_puzzle)),
        "the same, 170,000 words": (
            empty,
            contest(puzzles=one_puzzle, dictionary=common.large_dictionary(folder)),
        ),
        "the same, 48 puzzles": (empty, contest(puzzles=common.rolled(48))),
        **{
            f"the starter of {game}, one puzzle": (starter, contest(game=game, puzzles=one_puzzle))
            for game, starter in starters.items()
        },
    }
    for name, (entry, file) in cases.items():
        rounds = [
            [beyond_play(way, entry, file) for way in (scored, held)] for _ in range(ROUNDS + 1)
        ]
        ours, theirs = map(statistics.median, zip(*rounds[1:], strict=True))
        print(f"{name}: {ours:.3f} s; a run of it takes {theirs / ours:.1f}x that")


def scored(entry: str, contest: Path) -> float:
    return egglob.score(entry, contest=contest).time_ms


def held(entry: str, contest: Path) -> float:
    whole = contest.with_name("whole.yaml")
    whole.write_text(yaml.safe_dump(yaml.safe_load(contest.read_text()) | {"entries": [entry]}))
    run = egglob.run(whole, tempfile.mkdtemp(dir=contest.parent))
    return float(run.results()["time_ms"].sum())


def beyond_play(way: Callable[[str, Path], float], entry: str, contest: Path) -> float:
    start = time.perf_counter()
    played_ms = way(entry, contest)
    return time.perf_counter() - start - played_ms / 1000


if __name__ == "__main__":
    with common.workshop() as scratch:
        main(scratch)
