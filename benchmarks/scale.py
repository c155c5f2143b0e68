"""From 50 entries x 100 puzzles to 50 x 1,000: time, the judge's memory, and bytes."""

import subprocess
import sys
import time
from pathlib import Path

import psutil

import common
import egglob

ENTRIES = 50


def measure(*arguments: str) -> tuple[float, float]:
    """The seconds that a Python command takes, and its own peak of resident megabytes."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        if process.wait():
            raise SystemExit(f"{arguments} failed")
    return time.perf_counter() - start, peak / 2**20


def contest(folder: Path, puzzles: int) -> dict[str, float]:
    # Each keeps the best of a few shuffles: real answers, at little cost.
    entries = [
        {"name": f"e{number}", "path": "builtin:shuffler", "params": {"shuffles": 1 + number % 5}}
        for number in range(ENTRIES)
    ]
    path = common.contest_file(
        folder, entries=entries, puzzles=common.rolled(puzzles), dictionary="builtin:common"
    )
    out = path.with_name("out")
    run_s, run_mb = measure("-c", f"import egglob; egglob.run({str(path)!r}, {str(out)!r})")
    return {
        "run, s": run_s,
        "judge's peak memory, MB": run_mb,
        "leaderboard, s": measure("-m", "egglob", "leaderboard", str(out))[0],
        "report, s": measure("-m", "egglob", "report", str(out))[0],
        "page, MB": (out / "report/index.html").stat().st_size / 1e6,
        "words in an answer": float(egglob.load(out).results()["words"].mean()),
        "stored bytes for each attempt": (out / "results.sqlite").stat().st_size
        / ENTRIES
        / puzzles,
    }


if __name__ == "__main__":
    with common.workshop() as scratch:
        common.hold(scratch, entries=["builtin:shuffler"], puzzles=common.rolled(1))  # compile
        small, large = contest(scratch, 100), contest(scratch, 1000)
    print(f"{'':34}{'50 x 100':>10}{'50 x 1,000':>12}{'ratio':>7}")
    for figure, few in small.items():
        print(f"{figure:34}{few:10.1f}{large[figure]:12.1f}{large[figure] / few:7.2f}")
