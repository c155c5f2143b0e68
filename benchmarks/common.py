"""What the benchmarks share. Each prints its figure beside a baseline from the same run."""

import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import egglob
from egglob.execution.machine import describe_machine
from egglob.games.words.lists.reader import bundled_words

LARGE = 170_000  # words
EMPTY_C = "long Boggle(void) { return 0; }"
FIXED_WORK = """
long Boggle(void) {
  volatile unsigned long x = 1;
  for (long i = 0; i < STEPS; i++) x = x * 6364136223846793005 + 1;
  return 0;
}"""
EMPTY_PYTHON = "def Boggle(*_): return 0"
# It does the least that a program must: read the dictionary, and find where each word starts.
_STDIN_C = r"""
#include <stdio.h>
#include <string.h>
static char text[1 << 22], *words[1 << 18];
int main(void) {
  size_t size = fread(text, 1, sizeof text, stdin), count = 0;
  for (char *at = text, *end; (end = memchr(at, '\n', text + size - at)); at = end + 1)
    words[count++] = at, *end = 0;
  return printf("0 %d\n", !words[count / 2]) < 0;
}"""


@contextlib.contextmanager
def workshop() -> Iterator[Path]:
    print(describe_machine())
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextlib.contextmanager
def running(programs: list[list[str]]) -> Iterator[None]:
    """Python programs, each its code and then its arguments, to load the machine meanwhile."""
    processes = [subprocess.Popen([sys.executable, "-c", *program]) for program in programs]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def write(folder: Path, name: str, text: str) -> str:
    (folder / name).write_text(text)
    return str(folder / name)


def large_dictionary(folder: Path) -> str:
    """The bundled words, made up to LARGE with the same words backwards."""
    english = bundled_words("english").words
    words = list(dict.fromkeys([*english, *(word[::-1] for word in english)]))[:LARGE]
    return write(folder, "large.txt", "\n".join(sorted(words)) + "\n")


def contest_file(folder: Path, **contest: Any) -> Path:
    return Path(write(Path(tempfile.mkdtemp(dir=folder)), "contest.yaml", json.dumps(contest)))


def hold(folder: Path, jobs: int = 1, **contest: Any) -> egglob.Run:
    path = contest_file(folder, **contest)
    run = egglob.run(path, path.with_name("out"), jobs=jobs)
    failures = run.results().query("verdict != 'ok'")
    if len(failures):
        raise SystemExit(failures[["entry", "puzzle", "verdict", "detail"]].head().to_string())
    return run


def rolled(count: int, seed: int = 1, sizes: tuple[int, ...] = (4, 5, 6, 7)) -> list[Any]:
    return [{"generate": {"count": count, "sizes": sizes, "seed": seed}}]


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def process_per_puzzle_ms(command: list[str], dictionary: str, times: int = 200) -> float:
    """The median cost of the usual way to test: a new process, with the words piped to it."""
    words = Path(dictionary).read_bytes()

    def once() -> None:
        subprocess.run(command, input=words, capture_output=True, check=True)

    return 1000 * statistics.median(seconds(once) for _ in range(times))


def stdin_program(folder: Path) -> list[str]:
    program = str(folder / "stdin")
    subprocess.run(["cc", "-O3", "-o", program, write(folder, "stdin.c", _STDIN_C)], check=True)
    return [program]
