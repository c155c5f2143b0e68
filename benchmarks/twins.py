"""Do equal programs tie? Copies of one play in heats and alone, as load comes and goes."""

import argparse
import random
import statistics
from pathlib import Path
from typing import Any

import pandas as pd

import common
import egglob
from egglob.execution.cores import usable_cores

TWINS = 8
# Arithmetic, and scattered reads from a table of 2 ** (66 - SHIFT) bytes.
WORK = """
#include <stdlib.h>
long Boggle(long a, long b, long c, long d, long e, volatile unsigned *table) {
  unsigned long x = 1;
  for (long left = atol(getenv("EGGLOB_PARAM_STEPS")); left; left--)
    x = x * 6364136223846793005 + 1 + table[x >> SHIFT];
  return x == 0;
}"""
TABLES = {"32 KB": (51, 8_000_000), "2 MB": (45, 1_000_000)}  # a SHIFT, and steps for about 20 ms
# Spells of up to 4 s, in which it takes the core and sweeps the caches; then as long a rest.
LOAD = """
import os, random, sys, time
os.sched_setaffinity(0, {int(sys.argv[1])})
spells, block, end = random.Random(int(sys.argv[2])), bytes(2**26), time.monotonic() + 1800
while time.monotonic() < end:
    until = time.monotonic() + spells.uniform(0.5, 4)
    while time.monotonic() < until: block.upper()
    time.sleep(spells.uniform(0.5, 4))
"""


class Contests:
    def __init__(self, folder: Path, puzzles: int) -> None:
        self._folder, self._puzzles = folder, puzzles

    def copies(self, name: str, code: str, steps: int = 0) -> list[dict[str, Any]]:
        path = common.write(self._folder, name, code)
        return [
            {"name": f"twin {n}", "path": path, "params": {"steps": steps}} for n in range(TWINS)
        ]

    def hold(self, sittings: list[list[dict[str, Any]]], heat_size: int) -> egglob.Run:
        """One run, which the entries of each sitting join in turn."""
        entries, out = [], None
        for joining in sittings:
            entries += joining
            keys = {"puzzles": common.rolled(self._puzzles), "dictionary": "builtin:common"}
            path = common.contest_file(self._folder, entries=entries, **keys)
            out = out or path.with_name("out")
            run = egglob.run(path, out, heat_size=heat_size)
        return run


def spread(run: egglob.Run) -> float:
    charges = run.leaderboard().query("entry != 'slower'")["time_charge"]
    return float(charges.max() / charges.min() - 1)


def close_calls(runs: list[egglob.Run]) -> str:
    marks = pd.concat([run.leaderboard()["too_close"].iloc[:-1] for run in runs])
    return f"{marks.sum()} of {len(marks)} neighbours too close to call"


def slower_is_told_apart(run: egglob.Run) -> bool:
    board = run.leaderboard()
    return bool(board["entry"].iloc[-1] == "slower" and not board["too_close"].iloc[-2])


def ties(contests: Contests, table: str, rounds: int) -> None:
    shift, steps = TABLES[table]
    twins = contests.copies("work.c", WORK.replace("SHIFT", str(shift)), steps)
    slower = [*twins[:3], twins[0] | {"name": "slower", "params": {"steps": steps * 11 // 10}}]
    ways = {
        "in one heat": ([twins], TWINS),
        "--heat-size 1": ([twins], 1),
        "in four sittings": ([twins[n : n + 2] for n in range(0, TWINS, 2)], TWINS),
        "one 10% slower, in one heat": ([slower], TWINS),
        "one 10% slower, --heat-size 1": ([slower], 1),
    }
    runs: dict[str, list[egglob.Run]] = {way: [] for way in ways}
    seed = str(random.randrange(10**6))
    with common.running([[LOAD, str(core), seed] for core in usable_cores()]):
        for _ in range(rounds):
            for way, (sittings, heat_size) in ways.items():
                runs[way].append(contests.hold(sittings, heat_size))
    call_ms = runs["in one heat"][0].results()["time_ms"].mean()
    print(f"On a table of {table}, a call is charged {call_ms:.1f} ms")
    for way, folders in runs.items():
        if "slower" in way:
            print(f"{way}: told apart in {sum(map(slower_is_told_apart, folders))} of {rounds}")
        else:
            spreads = sorted(map(spread, folders))
            span = f"{statistics.median(spreads):.1%} ({spreads[0]:.1%} to {spreads[-1]:.1%})"
            print(f"{way}: dearest over cheapest {span}; {close_calls(folders)}")


def cost_of_turns(contests: Contests, rounds: int) -> None:
    kinds = {
        "an empty C call": contests.copies("empty.c", common.EMPTY_C),
        "an empty Python call": contests.copies("empty.py", common.EMPTY_PYTHON),
        "a short call on a 16 MB table": contests.copies(
            "table.c", WORK.replace("SHIFT", "42"), 20_000
        ),
    }
    for kind, twins in kinds.items():
        runs = [[contests.hold([twins], size) for size in (1, TWINS)] for _ in range(rounds)]
        alone, in_turns = (
            statistics.median(run.results()["time_ms"].median() for run in sitting)
            for sitting in zip(*runs, strict=True)
        )
        added = f"{in_turns - alone:+.3f} ms, {in_turns / alone:.2f}x"
        together = [run for _, run in runs]
        print(f"{kind}: {alone:.3f} ms alone; in a heat {added}; {close_calls(together)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--puzzles", type=int, default=100)
    asked = parser.parse_args()
    with common.workshop() as scratch:
        for size in TABLES:
            ties(Contests(scratch, asked.puzzles), size, asked.rounds)
        cost_of_turns(Contests(scratch, asked.puzzles), asked.rounds)
