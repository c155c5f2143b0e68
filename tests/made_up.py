"""Stored runs with chosen answers and times, so that scores can be tested exactly."""

import math

from egglob.games.boggle.referee import judge
from egglob.games.words.dictionary import Dictionary
from egglob.model import (
    Answer,
    Attempt,
    Entry,
    Finding,
    Plan,
    Puzzle,
    PuzzleSequence,
    Rules,
    Setup,
    Source,
    Timing,
    Verdict,
)
from egglob.results.store.writer import open_writer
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


def failure(verdict, detail="", log=""):
    return lambda puzzle: Attempt(puzzle.number, Finding(Verdict(verdict), detail), SETUP, log=log)


def store_run(folder, played, *, sequences=None, words=DICTIONARY, name="Test", **rules):
    """`played` gives each entry's attempts; `sequences` gives each sequence's grids."""
    sequences = sequences or {"main": [CATS] * max(map(len, played.values()))}
    numbers = iter(range(1, 10**6))
    plan = Plan(
        name,
        "boggle",
        Rules(**rules),
        tuple(Entry(e, Source("c", {"e.c": e.encode()}, "e.c"), author=e) for e in played),
        tuple(
            PuzzleSequence(title, tuple(puzzle_of(grid, words, next(numbers)) for grid in grids))
            for title, grids in sequences.items()
        ),
    )
    with open_writer(folder, plan) as store:
        for entry in plan.entries:
            for attempt, puzzle in zip(played[entry.name], plan.puzzles, strict=False):
                store.add(entry, attempt(puzzle))
    return folder
