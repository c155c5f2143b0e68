"""What a problem's puzzle costs, beside psytester with the same program, scorer and files.

Both run as whole commands on one core. egglob's time has its start, its confinement and its storage
in it. psytester gets a built program, and a Python that skips its site packages.
"""

import configparser
import importlib.resources
import os
import random
import statistics
import subprocess
import sys
from pathlib import Path

import egglob
from common import contest_file, seconds, workshop, write

ROUNDS = 3
PROBLEM = """
objective = "max"

def score(instance, output):
    return len(instance) + len(output)
"""
COMMAND = """
import sys
from problem import score
print("Score =", score(open(sys.argv[1]).read(), open(sys.argv[2]).read()))
"""
READS_C = """
#include <stdio.h>
int main(void) {
  static char piece[1 << 16];
  while (fread(piece, 1, sizeof piece, stdin)) {}
}"""
CASES = [  # a title, a program's file and code, its copies, the puzzles, and the bytes of each
    ("empty C", "empty.c", "int main(void) {}", 1, 1000, 100),
    ("empty C, few puzzles", "empty.c", "int main(void) {}", 1, 50, 100),
    ("Python that reads", "reads.py", "import sys\nsys.stdin.read()", 1, 1000, 100),
    ("C that reads 10 MB", "reads.c", READS_C, 1, 40, 10_000_000),
    ("ten of those", "reads.c", READS_C, 10, 20, 10_000_000),
]
PYTHON = f"{sys.executable} -S"


def write_instances(folder: Path, count: int, size: int) -> None:
    """Write lines of numbers, which compress as badly as real instances do."""
    dice = random.Random(1)
    text = "".join(f"{dice.randrange(10**6)} {dice.randrange(10**6)}\n" for _ in range(size // 13))
    for number in range(count):
        write(folder, f"{number}.txt", f"{number}\n{text}"[:size])


def run(*command: object, folder: Path) -> float:
    """Run a command, and return how long it took."""
    words = list(map(str, command))
    return seconds(lambda: subprocess.run(words, cwd=folder, check=True, capture_output=True))


def egglob_s(folder: Path, program: str, copies: int, count: int) -> float:
    contest = contest_file(
        folder,
        game=str(folder),
        rules={"time_limit_s": 10},
        entries=[{"name": f"copy {n}", "path": program} for n in range(copies)],
        puzzles=[{"files": f"{folder}/in/*"}],
    )
    command = (Path(sys.executable).with_name("egglob"), "run", contest, "--no-report")
    spent = run(*command, folder=folder)
    verdicts = egglob.load(contest.parent / "runs/contest").results()["verdict"]
    assert list(verdicts) == ["ok"] * copies * count
    return spent


def psytester_s(folder: Path, program: str, copies: int, count: int) -> float:
    start = f"{PYTHON} {program}" if program.endswith(".py") else "./program"
    if program.endswith(".c"):
        run("cc", "-O3", "-o", "program", program, folder=folder)
    given, answer = "in/%SEED%.txt", "%OUTPUT_DIR%/%SEED%"
    config = configparser.ConfigParser(interpolation=None)
    config.read_string((importlib.resources.files("psytester") / "atcoder.cfg").read_text())
    config["general"]["output_files"] = f"{answer}.err"
    config["general"]["cmd_tester"] = (
        f"{start} < {given} > {answer}.out && {PYTHON} score.py {given} {answer}.out > {answer}.err"
    )
    with (folder / "tester.cfg").open("w") as file:
        config.write(file)
    command = (Path(sys.executable).with_name("psytester"), "run", "-m", 1, "-t", f"0-{count - 1}")
    spent = sum(run(*command, "mine", folder=folder) for _ in range(copies))
    assert (folder / "mine.res").read_text().count('"score": ') == count
    return spent


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with workshop() as top:
        for place, (title, name, code, copies, count, size) in enumerate(CASES):
            (folder := top / str(place)).joinpath("in").mkdir(parents=True)
            write_instances(folder / "in", count, size)
            write(folder, "problem.py", PROBLEM)
            write(folder, "score.py", COMMAND)
            program = write(folder, name, code)
            rounds = [
                [judge(folder, program, copies, count) for judge in (egglob_s, psytester_s)]
                for _ in range(ROUNDS)
            ]
            medians = map(statistics.median, zip(*rounds, strict=True))
            ours, theirs = (1000 * median / count / copies for median in medians)
            print(
                f"{title}, {count:,} puzzles: {ours:.1f} ms an attempt, and psytester"
                f" {theirs:.1f} ms: {theirs / ours:.2f}x its speed"
            )


if __name__ == "__main__":
    main()
