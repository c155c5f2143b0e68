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
CASES = [  # a title, a program's file and code, the number of puzzles, and the bytes of each
    ("empty C", "empty.c", "int main(void) {}", 1000, 100),
    ("empty C, few puzzles", "empty.c", "int main(void) {}", 50, 100),
    ("Python that reads", "reads.py", "import sys\nsys.stdin.read()", 1000, 100),
    ("C that reads 10 MB", "reads.c", READS_C, 40, 10_000_000),
]
PYTHON = f"{sys.executable} -S"


def write_instances(folder: Path, count: int, size: int) -> None:
    """Write lines of numbers, which compress as badly as real instances do."""
    dice = random.Random(1)
    text = "".join(f"{dice.randrange(10**6)} {dice.randrange(10**6)}\n" for _ in range(size // 13))
    for number in range(count):
        write(folder, f"{number}.txt", f"{number}\n{text}"[:size])


def run(*command: object, folder: Path) -> None:
    subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)


def egglob_s(folder: Path, program: str, count: int) -> float:
    contest = contest_file(
        folder,
        game=str(folder),
        rules={"time_limit_s": 10},
        entries=[program],
        puzzles=[{"files": f"{folder}/in/*"}],
    )
    command = (Path(sys.executable).with_name("egglob"), "run", contest, "--no-report")
    spent = seconds(lambda: run(*command, folder=folder))
    verdicts = egglob.load(contest.parent / "runs/contest").results()["verdict"]
    assert list(verdicts) == ["ok"] * count
    return spent


def psytester_s(folder: Path, program: str, count: int) -> float:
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
    spent = seconds(lambda: run(*command, "mine", folder=folder))
    assert (folder / "mine.res").read_text().count('"score": ') == count
    return spent


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with workshop() as top:
        for place, (title, name, code, count, size) in enumerate(CASES):
            (folder := top / str(place)).joinpath("in").mkdir(parents=True)
            write_instances(folder / "in", count, size)
            write(folder, "problem.py", PROBLEM)
            write(folder, "score.py", COMMAND)
            program = write(folder, name, code)
            rounds = [
                (egglob_s(folder, program, count), psytester_s(folder, program, count))
                for _ in range(ROUNDS)
            ]
            ours, theirs = (1000 * statistics.median(s) / count for s in zip(*rounds, strict=True))
            print(
                f"{title}, {count:,} puzzles: {ours:.1f} ms each, and psytester {theirs:.1f} ms:"
                f" {theirs / ours:.2f}x its speed"
            )


if __name__ == "__main__":
    main()
