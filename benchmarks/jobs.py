"""Several jobs against one: how much sooner a contest ends, and what a call is then charged."""

import argparse
import statistics
import time
from pathlib import Path

import common

ROUNDS = 7
# Fixed work in the processor alone, and fixed work that waits on memory.
ARITHMETIC = common.FIXED_WORK.replace("STEPS", "200000000")
MEMORY_BOUND = """
long Boggle(long a, long b, long c, long d, long e, volatile unsigned *storage) {
  for (unsigned i = 0, at = 1; i < 2000000; i++)
    at = at * 1664525 + 1013904223 + storage[at >> 10];
  return 0;
}"""


def median_and_range(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"


def against_one_job(folder: Path, jobs: int, name: str, code: str) -> None:
    path = common.write(folder, name, code)
    entries = [{"name": f"copy {number}", "path": path} for number in range(jobs)]

    def contest(jobs: int, count: int = 20) -> tuple[float, float]:
        """The seconds that it took, and the mean charge for a call."""
        puzzles, words, start = common.rolled(count), "builtin:common", time.perf_counter()
        run = common.hold(folder, jobs, entries=entries, puzzles=puzzles, dictionary=words)
        return time.perf_counter() - start, run.results()["time_ms"].mean()

    contest(1, count=1)  # compile
    speeds, charges = [], []
    # They take turns, since a core's speed can shift by a third from one minute to the next.
    for _ in range(ROUNDS):
        (one_s, one_ms), (many_s, many_ms) = contest(1), contest(jobs)
        speeds.append(one_s / many_s)
        charges.append(many_ms / one_ms)
    print(f"{name}: {jobs} jobs are {median_and_range(speeds)} as fast as one;")
    print(f"  a call is charged {median_and_range(charges)} as much")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=2)
    asked = parser.parse_args()
    with common.workshop() as scratch:
        against_one_job(scratch, asked.jobs, "arithmetic.c", ARITHMETIC)
        against_one_job(scratch, asked.jobs, "memory-bound.c", MEMORY_BOUND)
