"""Is the clock fair? An empty call, and on a busy machine fixed work, a sleep and a search."""

import statistics
import sys
from pathlib import Path

import common
from egglob.execution.cores import pinned, usable_cores
from egglob.inputs.bundled import ENTRIES

FIXED_WORK = common.FIXED_WORK.replace("STEPS", "20000000")
ROUNDS = 15
SLEEP = "#include <unistd.h>\nlong Boggle(void) { return usleep(50000); }"
BUSY = "import time\nend = time.monotonic() + 120\nwhile time.monotonic() < end: pass"


def medians(folder: Path, name: str, code: str, calls: int, words: str) -> tuple[float, float]:
    """Milliseconds, as charged and by the wall clock."""
    entries = [common.write(folder, name, code)]
    rows = common.hold(
        folder, entries=entries, dictionary=words, puzzles=common.rolled(calls)
    ).results()
    return float(rows["time_ms"].median()), float(rows["wall_ms"].median())


def watching_the_clock(folder: Path) -> None:
    """The annealer stops by the clock. Its twins read CPU time, and real time from the kernel."""
    code = (ENTRIES / "annealer.c").read_text()
    raw = "#include <sys/syscall.h>\nlong syscall(long, ...);\n" + code.replace(
        "clock_gettime(", "syscall(SYS_clock_gettime, "
    )
    cpu = code.replace("CLOCK_MONOTONIC", "CLOCK_PROCESS_CPUTIME_ID")
    entries = [
        {"path": common.write(folder, f"{name}.c", text), "params": {"ms": "40"}}
        for name, text in [("its-own-clock", code), ("cpu-time", cpu), ("the-real-clock", raw)]
    ]

    def points(loops: int) -> dict[str, float]:
        with common.running([[BUSY]] * loops):
            run = common.hold(folder, entries=entries, puzzles=common.rolled(40, 3, (6, 7)))
        return dict(run.leaderboard()[["entry", "score"]].values)

    with pinned({max(usable_cores())}):
        rounds = [(points(0), points(2)) for _ in range(ROUNDS)]
    for name in sorted(rounds[0][0]):
        ratios = sorted(busy[name] / quiet[name] for quiet, busy in rounds)
        spread = f"{statistics.median(ratios):.3f}x ({ratios[0]:.3f}-{ratios[-1]:.3f})"
        print(f"by {name}: with two busy loops on its core, {spread} of its quiet score")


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
    watching_the_clock(folder)


if __name__ == "__main__":
    with common.workshop() as scratch:
        main(scratch)
