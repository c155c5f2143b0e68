"""Does "sure" mean sure? Simulated contests, whose true ranks are known, get rank ranges."""

import argparse
import itertools
from collections.abc import Callable

import numpy as np
import pandas as pd

from egglob.results.rank_ranges import errors_between, ranges_of

WORTH = {4: 700, 5: 3500, 6: 8000, 7: 17000}  # of a board of each size
NOISE = 0.1  # of a board's worth
PENALTY, FAILURE_RATE = 15_000, 0.05
CLEAR_LEAD = 0.1  # of the score

Random = np.random.Generator
#: Each takes the expected scores, with a row for each puzzle and a column for each entry.
Scores = Callable[[Random, np.ndarray], np.ndarray]


def normal(random: Random, expected: np.ndarray) -> np.ndarray:
    return random.normal(expected, NOISE * expected)


def skewed(random: Random, expected: np.ndarray) -> np.ndarray:
    """As noisy, but with a skewness of 6."""
    spread = (random.lognormal(0, 1, expected.shape) - np.e**0.5) / (np.e**2 - np.e) ** 0.5
    return np.asarray(expected * (1 + NOISE * spread))


def failing(random: Random, expected: np.ndarray) -> np.ndarray:
    fails = random.random(expected.shape) < FAILURE_RATE
    return np.where(fails, -PENALTY, normal(random, expected))


def one_failing(random: Random, expected: np.ndarray) -> np.ndarray:
    """Only the last entry fails, and it makes up for that on the other puzzles."""
    scores, share = normal(random, expected), 1 - FAILURE_RATE
    bolder = failing(random, (expected + PENALTY * FAILURE_RATE) / share)
    scores[:, -1] = bolder[:, -1]
    return scores


def contest(random: Random, scores: Scores, skills: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each entry's best and worst rank, as two rows in the order of `skills`."""
    worth = np.array([WORTH[size] for size in sizes]) * random.lognormal(0, 0.25, len(sizes))
    table = scores(random, np.outer(worth, skills)).T
    order = np.argsort(-(totals := table.sum(axis=1)))
    leads = np.subtract.outer(totals[order], totals[order])
    best, worst, _ = ranges_of(leads, errors_between(table[order], sizes))
    return np.array([best, worst])[:, np.argsort(order)]


def rates(scores: Scores, entries: int, sizes: np.ndarray, rounds: int) -> dict[str, float]:
    random = np.random.default_rng([entries, len(sizes)])
    ranks = np.arange(1, entries + 1)
    steps = (entries - ranks) / (entries - 1)
    fields = (np.ones(entries), 1 + 0.05 * steps, 1 + CLEAR_LEAD * (ranks == 1), 1 + steps)
    equal, close, led, apart = (
        np.stack([contest(random, scores, skills, sizes) for _ in range(rounds)], axis=1)
        for skills in fields
    )
    # Equals stand for entries that differ by a hair, which is the hardest case for a range.
    held = [(best <= ranks) & (ranks <= worst) for best, worst in (equal, close)]
    return {
        "equals: sure %": 100 * (equal[1] == 1).any(axis=1).mean(),
        "within 5%: held %": 100 * held[1].mean(),
        "unluckiest: held %": 100 * np.mean(held, axis=1).min(),
        "10% lead: sure %": 100 * (led[1, :, 0] == 1).mean(),
        "1x to 2x: width": (apart[1] - apart[0] + 1).mean(),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rounds", type=int, default=10_000, help="of pairs; a tenth as many of 30"
    )
    parser.add_argument("--puzzles", type=int, nargs="+", default=[5, 10, 20, 50, 200])
    asked = parser.parse_args()
    cases = [
        *itertools.product([normal, skewed, failing], [2, 30], [[6], [*WORTH]], asked.puzzles),
        *itertools.product([one_failing], [2], [[6]], asked.puzzles),
    ]
    table = {
        (scores.__name__, entries, len(sizes), puzzles): rates(
            scores, entries, np.resize(sizes, puzzles), asked.rounds // (1 if entries == 2 else 10)
        )
        for scores, entries, sizes, puzzles in cases
    }
    shown = pd.DataFrame(table).T.rename_axis(["scores", "entries", "sizes", "puzzles"])
    print(shown.round(1).to_string())
