"""What the counted clock costs in real time, against the measured one on the same work."""

import argparse
import statistics
import time
from pathlib import Path
from typing import Any

import common
from egglob.judging.collector import Observer, observed_by
from egglob.judging.heat import Heat
from egglob.model import Attempt, Entry

ENTRIES = Path(__file__).parents[1] / "entries"
# The annealer watches the clock, so it is given one that advances with each look.
STEADY_CLOCK = """#include <time.h>
static int steady(int clock, struct timespec *now) {
  static long ns;
  ns += 50000;
  *now = (struct timespec){ns / 1000000000, ns % 1000000000};
  return 0;
}
#define clock_gettime steady
"""
VECTORS = """
float a[2048], b[2048];
long Boggle(void) {
  for (int round = 0; round < 20000; round++) {
    for (int at = 0; at < 2048; at++) a[at] = a[at] * 0.5f + b[at] + 1;
    __asm__ volatile("" ::: "memory");
  }
  return 0;
}"""
CALLS = """
static __attribute__((noipa)) long down(long n) { return n < 2 ? n : down(n - 1) + down(n - 2); }
long Boggle(void) { return down(35) & 0; }"""

BY_SIZE = """#include <string.h>
char to[1 << 26], from[1 << 26];
long Boggle(void) {
  static unsigned long size = 256;
  for (unsigned long done = 0; done < sizeof to; done += size) {
    CALL;
    __asm__ volatile("" ::: "memory");
  }
  size *= 2;
  return 0;
}"""


class Stopwatch(Observer):
    def __init__(self) -> None:
        self.times: list[float] = []

    def starting(self, heat: Heat) -> None:
        self.times.append(time.perf_counter())

    def attempted(self, entry: Entry, attempt: Attempt, done: int) -> None:
        self.times.append(time.perf_counter())


def played(folder: Path, entry: Any, clock: str, puzzles: int) -> tuple[float, float, int]:
    """The real seconds to the end of the first puzzle, those of the rest, and their count."""
    with observed_by(watch := Stopwatch()):
        boards = common.rolled(puzzles, sizes=(5,))
        run = common.hold(folder, entries=[entry], puzzles=boards, rules={"clock": clock})
    start, first, *_, last = [*watch.times, watch.times[-1]]
    count = run.results()["instructions"][1:].sum() if clock == "counted" else 0
    return first - start, last - first, count


def prices(folder: Path) -> None:
    """Each puzzle takes 64 MB, in pieces twice as large as the last one's."""
    sizes = [2**power for power in range(8, 27)]
    for name, call in [("memset", "memset(to, 1, size)"), ("memcpy", "memcpy(to, from, size)")]:
        entry = common.write(folder, f"{name}.c", BY_SIZE.replace("CALL", call))
        boards = common.rolled(len(sizes))
        run = common.hold(folder, entries=[entry], puzzles=boards, rules={"clock": "counted"})
        each = run.results()["instructions"] / sizes[-1]
        print(f"{name}, 256 B to 64 MB: {each.min():.3f} to {each.max():.3f} instructions a byte")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    with common.workshop() as folder:
        annealer = STEADY_CLOCK + (ENTRIES / "annealer.c").read_text()
        work = {
            "annealer": {"path": common.write(folder, "a.c", annealer), "params": {"ms": 100}},
            "hill-climber": {"path": "builtin:hill-climber", "params": {"swaps": 4}},
            "shuffler": {"path": "builtin:shuffler", "params": {"shuffles": 200}},
            "reference": {"path": "builtin:reference", "params": {"iterations": 100_000}},
            "only calls": common.write(folder, "calls.c", CALLS),
            "only vectors": common.write(folder, "vectors.c", VECTORS),
        }
        for name, entry in work.items():
            pairs = [
                (played(folder, entry, "measured", 5), played(folder, entry, "counted", 5))
                for _ in range(rounds)
            ]
            ratios = [counted[1] / measured[1] for measured, counted in pairs]
            mips = statistics.median(counted[2] / counted[1] / 1e6 for _, counted in pairs)
            native = statistics.median(
                counted[2] / measured[1] / 1e6 for measured, counted in pairs
            )
            counts = {counted[2] for _, counted in pairs}
            print(
                f"{name:13} {statistics.median(ratios):5.1f}x ({min(ratios):.1f} to"
                f" {max(ratios):.1f}), {mips:,.0f} million a second, against {native:,.0f};"
                f" counts {max(counts) - min(counts):,} apart"
            )
        prices(folder)
        empty = {
            "C": common.write(folder, "empty.c", common.EMPTY_C),
            "Python": common.write(folder, "empty.py", common.EMPTY_PYTHON),
            "the reference": {"path": "builtin:reference", "params": {"iterations": 0}},
        }
        for name, entry in empty.items():
            measured, counted = (
                statistics.median(played(folder, entry, clock, 1)[0] for _ in range(rounds))
                for clock in ("measured", "counted")
            )
            print(f"starting {name}: {counted:.2f} s, against {measured:.2f} s")


if __name__ == "__main__":
    main()
