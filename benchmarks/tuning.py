"""How many calls does `tune` save by dropping poor trials, and is its winner any the worse?

Each round searches builtin:annealer twice on the same boards: as `tune` does, and with every trial
played in full. The two winners then meet on other boards.
"""

import argparse
import os
from pathlib import Path
from unittest import mock

import common
import egglob
from egglob.execution.cores import usable_cores

ENTRY = "builtin:annealer"
PARAMS = {"heat": "0.05..5:log", "cooling": "0.0..1.0", "ms": "25"}


def main(folder: Path, rounds: int, trials: int) -> None:
    def tuned(cache: str) -> egglob.Tuning:
        os.environ["EGGLOB_CACHE_DIR"] = str(folder / cache)  # or it would resume
        return egglob.tune(ENTRY, PARAMS, trials=trials, contest=boards, jobs=len(usable_cores()))

    for seed in range(1, rounds + 1):
        boards = common.contest_file(folder, puzzles=common.rolled(48, seed, (4, 5)))
        raced = tuned("raced")
        with mock.patch("egglob.commands.tune.race.is_hopeless", return_value=False):
            full = tuned("full")
        calls = [int(found.trials["puzzles"].sum()) for found in (raced, full)]
        print(f"{calls[0]:,} calls against {calls[1]:,}: {calls[1] / calls[0]:.1f}x fewer")
        print(f"  winners: {raced.best} and {full.best}")
        others = common.contest_file(folder, puzzles=common.rolled(200, 1000 + seed, (4, 5)))
        duel = egglob.compare(
            ENTRY, ENTRY, contest=others, old_params=full.best, new_params=raced.best
        )
        print(f"  the first against the second: {duel.summary}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--trials", type=int, default=40)
    asked = parser.parse_args()
    with common.workshop() as scratch:
        main(scratch, asked.rounds, asked.trials)
