"""Stored runs with chosen answers and times, so that scores can be tested exactly."""

import itertools
import math
from dataclasses import replace

import pandas as pd

from egglob.commands.compare.scores import Scores
from egglob.games.boggle.referee import judge
from egglob.games.words.dictionary import Dictionary
from egglob.lifecycle.intake import apply_plan
from egglob.lifecycle.transition import Transition
from egglob.model import (
    Answer,
    Attempt,
    Entry,
    Finding,
    GameRef,
    Plan,
    Puzzle,
    PuzzleSequence,
    Rules,
    Setup,
    Source,
    Timing,
    Verdict,
)
from egglob.results.store.opening import open_run, writable
from helpers import CATS

DICTIONARY = Dictionary("words.txt", ("ACT", "CAST", "CAT", "CATS", "SCAT"))
SETUP = Setup("host", "Test CPU", "process, landlock, seccomp", "", "cc [1.0] -O3", "0")


def puzzle_of(grid, dictionary, number=1):
    return Puzzle(number, grid, math.isqrt(len(grid)), dictionary.attachment)


def answer(*claims, ms=0.0, grid=None, log="", setup=SETUP):
    def attempt(puzzle):
        given = Answer(grid or puzzle.grid, len(claims), claims)
        timing = Timing(cpu_ns=round(ms * 1e6))
        return Attempt(puzzle.number, judge(puzzle, given), setup, given, timing, log=log)

    return attempt


def valued(value, ms=0.0):
    """A legal answer that has this value."""
    finding, timing = Finding(Verdict.OK, word_points=value), Timing(cpu_ns=round(ms * 1e6))
    return lambda puzzle: Attempt(puzzle.number, finding, SETUP, Answer(puzzle.grid, 0, ()), timing)


def failure(verdict, detail="", log=""):
    return lambda puzzle: Attempt(
        puzzle.number, Finding(Verdict(verdict), quote=detail), SETUP, log=log
    )


def store_run(
    folder,
    played,
    *,
    sequences=None,
    words=DICTIONARY,
    name="Test",
    heats=None,
    rulings=(),
    about=None,
    secret=(),
    **rules,
):
    """`played` gives each entry's attempts; `sequences` gives each sequence's grids.

    `heats` lists the entries of each heat. By default there is one. `about` gives further fields
    of puzzles, by their numbers. `secret` names the sequences that are.
    """
    sequences = sequences or {"main": [CATS] * max(map(len, played.values()))}
    numbers = iter(range(1, 10**6))

    def next_puzzle(grid):
        puzzle = puzzle_of(grid, words, next(numbers))
        return replace(puzzle, **(about or {}).get(puzzle.number, {}))

    plan = Plan(
        name,
        GameRef("boggle"),
        Rules(**rules),
        tuple(
            Entry(e, Source("c", {"e.c": e.encode()}, "e.c"), author=e, key=f"name:{e}")
            for e in played
        ),
        tuple(
            PuzzleSequence(title, tuple(map(next_puzzle, grids)), title in secret)
            for title, grids in sequences.items()
        ),
        rulings=tuple(rulings),
    )
    with writable(folder) as database:
        apply_plan(database, plan, folder, Transition(), amend=None)
    with open_run(folder, plan) as run:
        for sequence, names in itertools.product(plan.sequences, heats or [played]):
            entries = [entry for entry in plan.entries if entry.name in names]
            heat = run.writer.start_heat(entries, sequence)
            for entry, puzzle in itertools.product(entries, sequence.puzzles):
                for attempt in played[entry.name][puzzle.number - 1 : puzzle.number]:
                    run.writer.add(heat, entry, attempt(puzzle))
    return folder


def record(points, *, ms=0.0, failing=(), machine="one", sizes=(4,)):
    """One side of a comparison."""
    rows = [
        {
            "puzzle": n,
            "digest": str(n),
            "dimension": sizes[n % len(sizes)],
            "grid": CATS,
            "detail": "",
            "cause": "",
            "puzzle_name": "",
            "best_known": None,
            "void": False,
        }
        | {"verdict": "crash" if n in failing else "ok", "word_points": worth, "time_ms": ms}
        for n, worth in enumerate(points, 1)
    ]
    return Scores("e", GameRef("boggle"), Rules(), (machine,), pd.DataFrame(rows))
