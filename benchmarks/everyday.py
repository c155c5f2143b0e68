"""Each everyday step as a whole command on one core, beside the least that it could take."""

import argparse
import json
import random
import statistics
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import common
from egglob.execution.cores import pinned, usable_cores
from egglob.games.words.lists.reader import bundled_words
from installs import CHECKOUT, Cost, Install

CALLS, STARTS, DICTIONARIES = 15_000, 60, 40

DRAWING = "matplotlib.figure, pandas"
TWO_CORES = set(sorted(usable_cores())[:2])

Figures = dict[str, float]  # by what they measure; less is better
Round = Callable[[Install], Figures]


@dataclass(frozen=True, eq=False)
class Steps:
    """Each public method prepares a step, and returns one round of it."""

    folder: Path
    installs: list[Install]

    def report(self) -> Round:
        runs = self._stored(entries=_annealers(10), puzzles=common.rolled(100))

        def one_round(install: Install) -> Figures:
            with pinned(TWO_CORES):
                sooner = install.run("report", runs[install]).seconds
            return (
                _beside(
                    "report, 10 x 100",
                    install.run("report", runs[install]).seconds,
                    install,
                    DRAWING,
                )
                | {"  with two cores, s": sooner}
                | _beside(
                    "leaderboard",
                    install.run("leaderboard", runs[install]).seconds,
                    install,
                    "pandas",
                )
            )

        return one_round

    def sampled(self) -> Round:
        words = {"sample": {"min": 50_000, "max": 100_000}}
        runs = self._stored(entries=_annealers(2), puzzles=common.rolled(200), dictionary=words)
        return lambda install: _beside(
            "report, sampled, 2 x 200",
            install.run("report", runs[install]).seconds,
            install,
            DRAWING,
        )

    def ladder(self) -> Round:
        entries = [{"name": f"e{number}", "path": "builtin:reference"} for number in range(10)]
        puzzles = common.rolled(100, sizes=(4, 5))
        runs = self._stored(game="ladder", entries=entries, puzzles=puzzles)
        return lambda install: _beside(
            "report, ladder, 10 x 100",
            install.run("report", runs[install]).seconds,
            install,
            DRAWING,
        )

    def calls(self) -> Round:
        words, program = common.large_dictionary(self.folder), common.stdin_program(self.folder)
        alone, in_heat = (
            self._empty(entries, dictionary=words, puzzles=common.rolled(CALLS // entries))
            for entries in (1, 5)
        )

        def one_round(install: Install) -> Figures:
            cost, out = self._play(install, alone)
            rows = json.loads(install.run("results", out, "--format", "json").output)
            each_ms = 1000 * cost.seconds / CALLS
            return {
                "a run of empty calls, ms each": each_ms,
                "  as a share of a process per puzzle": each_ms
                / common.process_per_puzzle_ms(program, words),
                "  charged, ms": statistics.median(row["time_ms"] for row in rows),
                "  by five entries, ms each": 1000
                * self._play(install, in_heat)[0].seconds
                / CALLS,
            }

        return one_round

    def starts(self) -> Round:
        sequences = [{"name": f"s{n}", "puzzles": common.rolled(1, n)} for n in range(STARTS)]
        native = self._empty(1, sequences=sequences)
        script = common.write(self.folder, "empty.py", common.EMPTY_PYTHON)
        python = common.contest_file(self.folder, entries=[script], sequences=sequences)
        return lambda install: (
            _beside(
                "a sequence in C",
                self._play(install, native)[0].seconds / STARTS,
                install,
                "ctypes",
            )
            | _beside(
                "in Python", self._play(install, python)[0].seconds / STARTS, install, "ctypes"
            )
        )

    def solve(self) -> Round:
        return lambda install: _beside(
            "solve", install.run("solve", "PERSLATGSINETERS").seconds, install, "numpy"
        )

    def dictionaries(self) -> Round:
        english, puzzles = bundled_words("english").words, []
        for number in range(DICTIONARIES):
            text = "\n".join(sorted(random.Random(number).sample(english, 100_000)))
            words = common.write(self.folder, f"words-{number}.txt", text)
            puzzles.append({**common.rolled(2, number)[0], "dictionary": words})
        few, many = (self._empty(1, puzzles=puzzles[:count]) for count in (4, DICTIONARIES))

        def one_round(install: Install) -> Figures:
            cost, out = self._play(install, many)
            return {
                f"memory with {DICTIONARIES} dictionaries, MB": cost.peak_mb,
                "  with 4, MB": self._play(install, few)[0].peak_mb,
                "  explain, s": install.run("explain", out, "e0", 1).seconds,
            }

        return one_round

    def demo(self) -> Round:
        return lambda install: {
            "the first demo, s": install.run(
                "demo", "--out", self._new(), cache=self._new()
            ).seconds
        }

    def _new(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def _empty(self, entries: int, **contest: Any) -> Path:
        """A contest of entries that do nothing, and that are already compiled."""
        listed = [{"name": f"e{n}", "path": self._compiled_empty()} for n in range(entries)]
        return common.contest_file(self.folder, entries=listed, **contest)

    @cache  # noqa: B019 - there is one instance
    def _compiled_empty(self) -> str:
        path = common.write(self.folder, "empty.c", common.EMPTY_C)
        contest = common.contest_file(self.folder, entries=[path], puzzles=common.rolled(1))
        for install in self.installs:
            self._play(install, contest)
        return path

    def _play(self, install: Install, contest: Path, out: Path | None = None) -> tuple[Cost, Path]:
        out = out or self._new()
        return install.run("run", contest, "--out", out, "--no-report"), out

    def _stored(self, **contest: Any) -> dict[Install, Path]:
        path = common.contest_file(self.folder, **contest)
        return {install: self._play(install, path)[1] for install in self.installs}


def _beside(name: str, seconds: float, install: Install, modules: str) -> Figures:
    floor = install.python_s(f"import {modules}")
    return {f"{name}, s": seconds, f"{name}, over the import": seconds / floor}


def _annealers(count: int) -> list[dict[str, object]]:
    path = str(CHECKOUT / "entries/annealer.c")
    return [{"name": f"e{n}", "path": path, "params": {"ms": 10 + n}} for n in range(count)]


def show(steps: Steps, one_round: Round, rounds: int) -> None:
    figures: dict[Install, list[Figures]] = {install: [] for install in steps.installs}
    for number in range(rounds):
        for install in list(figures)[:: (-1) ** number]:
            figures[install].append(one_round(install))
    for name in figures[steps.installs[0]][0]:
        *before, now = ([taken[name] for taken in rounds] for rounds in figures.values())
        columns = [
            now,
            *([new / old for new, old in zip(now, then, strict=True)] for then in before),
        ]
        spans = (
            f"{statistics.median(column):.3g} ({min(column):.3g} to {max(column):.3g})"
            for column in columns
        )
        print(f"{name:44}", *(f"{span:30}" for span in spans), flush=True)


def main() -> None:
    names = [name for name in vars(Steps) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", nargs="+", choices=names, default=names)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--against", metavar="REVISION", help="add the ratio to this one's")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="the installations, for next time")
    asked = parser.parse_args()
    with common.workshop() as folder:
        home = (asked.keep or folder).absolute()
        others = [Install.of_revision(asked.against, home)] if asked.against else []
        steps = Steps(folder, [*others, Install.of_checkout(home)])
        with pinned({min(usable_cores())}):
            for name in asked.steps:
                show(steps, getattr(steps, name)(), asked.rounds)


if __name__ == "__main__":
    main()
