"""How often does `compare` cry wolf, and how often does it catch a 10% loss?

The entry is the reference annealer, cut short so that it is noisy, with a new seed in every run.
The weakened one leaves a tenth of its points unclaimed. They play the bundled comparison set, and
no run is used twice in one kind of fresh pair.

Then every new run meets one saved baseline, as it would in a test: the luckiest of twenty, and the
most ordinary.
"""

import argparse
import shutil
import statistics
from dataclasses import replace
from pathlib import Path

import pandas as pd
import yaml

import common
import egglob
import egglob_reference
from egglob.execution.cores import usable_cores
from egglob.games.boggle.game import GAME
from egglob.results.store.reader import StoredRun
from egglob.tools.regression.baseline import save_baseline
from egglob.tools.regression.named_sides import stored_side
from egglob.tools.regression.side import Side

BASELINES, SEEDS = 20, 5
WRAPPER = """
import os
import solver
from solver.words import points_for

KEPT = float(os.environ["EGGLOB_PARAM_KEPT"])
points_for(3)  # compile it while loading

def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    count = solver.Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage)
    points = [points_for(len(word)) for word in wordsFound[:count]]
    total = sum(points)
    wanted = KEPT * total
    while count and total - points[count - 1] / 2 > wanted:
        count -= 1
        total -= points[count]
    return count
"""


def main(folder: Path, trials: int, iterations: int) -> None:
    entry = folder / "annealer"
    shutil.copytree(Path(egglob_reference.__file__).parent, entry / "solver")
    common.write(entry, "main.py", WRAPPER)
    common.write(entry, "entry.yaml", "main: main.py")
    kinds = {"old": 1, "same": 1, "weak": 0.9}
    runs = [(f"{kind}{trial}", kept) for trial in range(trials) for kind, kept in kinds.items()]
    runs += [(f"old{trial}", 1) for trial in range(trials, BASELINES * SEEDS)]
    entries = [
        {
            "name": name,
            "path": str(entry),
            "params": {"seed": seed, "iterations": iterations, "kept": kept},
        }
        for seed, (name, kept) in enumerate(runs)
    ]
    puzzles = yaml.safe_load(GAME.benchmark.read_text())["puzzles"]
    run = common.hold(folder, len(usable_cores()), entries=entries, puzzles=puzzles)

    unchanged = run.results().query("not entry.str.startswith('weak')").groupby("puzzle")["score"]
    print(f"noise on one puzzle: {(unchanged.std() / unchanged.mean()).median():.1%} of its score")
    for kind in ("same", "weak"):
        found = [
            egglob.compare(f"{run.folder}:old{n}", f"{run.folder}:{kind}{n}") for n in range(trials)
        ]
        change = statistics.mean(one.change / one.totals["score_old"].iloc[-1] for one in found)
        alarms = sum(not one.ok for one in found)
        print(f"{kind}: mean change {change:+.1%}; alarms in {alarms} of {trials}")
    for seeds in (1, SEEDS):
        saved = baselines(run.folder, seeds)
        for which, record in (("ordinary", saved[BASELINES // 2]), ("luckiest", saved[-1])):
            save_baseline(record, path := folder / f"{which}-{seeds}.json")
            false, true = (
                sum(not egglob.compare(path, f"{run.folder}:{kind}{n}").ok for n in range(trials))
                for kind in ("same", "weak")
            )
            print(f"{which} baseline of {seeds} seeds: same {false}, weak {true}, of {trials}")


def baselines(run: Path, seeds: int) -> list[Side]:
    """The luckiest last."""
    old = [stored_side(StoredRun(run), f"old{n}") for n in range(BASELINES * seeds)]
    joined = [
        replace(old[0], rows=pd.concat(one.rows for one in old[first::BASELINES]))
        for first in range(BASELINES)
    ]
    return sorted(joined, key=lambda record: record.rows["word_points"].sum())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=60)
    parser.add_argument("--iterations", type=int, default=10_000)
    asked = parser.parse_args()
    with common.workshop() as scratch:
        main(scratch, asked.trials, asked.iterations)
