"""How often does `compare` cry wolf, how often does it catch a loss, and how soon?

The entry is the bundled annealer, which watches the clock, on a share of its usual time. The old
side is a baseline of it. A weakened one leaves some of its points unclaimed, and a slow one takes
longer. Each trial has boards of its own, and a process plays trials on each core.
"""

import argparse
import functools
import math
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import common
import egglob
from egglob.execution.cores import usable_cores
from egglob.inputs import bundled

WRAPPER = """
long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  char budget[32];
  snprintf(budget, sizeof budget, "%f", BUDGET_MS[dimension] * setting("EGGLOB_PARAM_SHARE", 1));
  setenv("EGGLOB_PARAM_MS", budget, 1);
  long count = Annealed(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage);
  double to_lose = total * setting("EGGLOB_PARAM_LOSS", 0) / 100;
  for (long at = count - 1; at >= 0 && to_lose >= 0.5; at--) {
    int worth = points(strlen(wordsFound[at]));
    if (worth <= to_lose + 0.5) to_lose -= worth, wordsFound[at] = wordsFound[--count];
  }
  return count;
}
"""


class Way(NamedTuple):
    loss: float = 0  # percent
    slowdown: float = 0  # likewise
    gate: dict[str, Any] = {}  # noqa: RUF012


class Outcome(NamedTuple):
    failed: bool
    unsure: bool
    puzzles: int
    seconds: float
    noise: float  # of the change on one puzzle, as a share of a puzzle's mean score


WAYS = {
    "plain": Way(),
    "plain-2": Way(loss=2),
    "plain-10": Way(loss=10),
    "sure": Way(gate={"until_sure": True}),
    "sure-2": Way(loss=2, gate={"until_sure": True}),
    "sure-10": Way(loss=10, gate={"until_sure": True}),
    "speed": Way(gate={"max_slowdown_percent": 10, "tolerance_percent": 100}),
    "speed-30": Way(slowdown=30, gate={"max_slowdown_percent": 10, "tolerance_percent": 100}),
}


def trial(entry: str, asked: argparse.Namespace, number: int) -> list[Outcome]:
    puzzles = common.rolled(48, number, tuple(asked.sizes))
    contest = common.contest_file(Path(entry).parent, puzzles=puzzles)
    baseline = contest.with_name("baseline.json")
    egglob.save_baseline(entry, baseline, contest=contest, params={"share": asked.share})
    outcomes = []
    for way in map(WAYS.__getitem__, asked.ways):
        params = {"share": asked.share * (1 + way.slowdown / 100), "loss": way.loss}
        start = time.perf_counter()
        found = egglob.compare(baseline, entry, new_params=params, **way.gate)
        seconds, rows = time.perf_counter() - start, found.puzzles
        noise = math.sqrt((rows["score_change"] ** 2).mean()) / rows["score_old"].mean()
        outcomes.append(Outcome(not found.ok, found.inconclusive, len(rows), seconds, noise))
    return outcomes


def main(folder: Path, asked: argparse.Namespace) -> None:
    annealer = (
        (bundled.ENTRIES / "annealer.c").read_text().replace("long Boggle(", "long Annealed(")
    )
    entry = common.write(folder, "solver.c", f"#include <stdio.h>\n{annealer}{WRAPPER}")
    with ProcessPoolExecutor(len(usable_cores())) as pool:
        trials = list(pool.map(functools.partial(trial, entry, asked), range(asked.trials)))
    by_way = dict(zip(asked.ways, zip(*trials, strict=True), strict=True))
    first = by_way[asked.ways[0]]
    print(
        f"noise in the first way: {statistics.median(trial_run.noise for trial_run in first):.0%}"
    )
    for name, outcomes in by_way.items():
        failed, unsure, puzzles, seconds, _ = zip(*outcomes, strict=True)
        ratio = statistics.median(
            s / trial_run.seconds for s, trial_run in zip(seconds, first, strict=True)
        )
        print(
            f"{name}: fails {sum(failed)} of {len(failed)}, unsure in {sum(unsure)};"
            f" median {statistics.median(puzzles):.0f} puzzles, in {ratio:.2f}x the first's time"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--share", type=float, default=0.15, help="of the annealer's usual time")
    parser.add_argument("--sizes", type=int, nargs="+", default=[4])
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    with common.workshop() as scratch:
        main(scratch, parser.parse_args())
