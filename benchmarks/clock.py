"""Is the clock fair? An empty call, fixed work on a busy machine, and a sleep."""

import sys
from pathlib import Path

import common
from egglob.execution.cores import usable_cores

FIXED_WORK = common.FIXED_WORK.replace("STEPS", "20000000")
SLEEP = "#include <unistd.h>\nlong Boggle(void) { return usleep(50000); }"
BUSY = "import time\nend = time.monotonic() + 120\nwhile time.monotonic() < end: pass"


def medians(folder: Path, name: str, code: str, calls: int, words: str) -> tuple[float, float]:
    """Milliseconds, as charged and by the wall clock."""
    entries = [common.write(folder, name, code)]
    rows = common.hold(
        folder, entries=entries, dictionary=words, puzzles=common.rolled(calls)
    ).results()
    return float(rows["time_ms"].median()), float(rows["wall_ms"].median())


def main(folder: Path) -> None:
    words = common.large_dictionary(folder)
    python = [sys.executable, "-c", "import sys; sys.stdin.read().split()"]
    for name, code, program in [
        ("empty.c", common.EMPTY_C, common.stdin_program(folder)),
        ("empty.py", common.EMPTY_PYTHON, python),
    ]:
        charged, _ = medians(folder, name, code, 2000, words)
        process = common.process_per_puzzle_ms(program, words)
        baseline = f"a process per puzzle {process:.2f} ms; 1/{process / charged:.0f}"
        print(f"{name}: charged {charged:.4f} ms; {baseline}")

    for name, code in [("work.c", FIXED_WORK), ("sleep.c", SLEEP)]:
        quiet, _ = medians(folder, name, code, 60, words)
        with common.running([[BUSY]] * 2 * len(usable_cores())):
            busy, wall = medians(folder, name, code, 60, words)
        loaded = f"{busy:.2f} ms busy ({busy / quiet:.3f}x), when the wall clock read {wall:.2f} ms"
        print(f"{name}: charged {quiet:.2f} ms quiet, {loaded}")


if __name__ == "__main__":
    with common.workshop() as scratch:
        main(scratch)
