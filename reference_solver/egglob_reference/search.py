"""Find a good arrangement: race several boards, and give the time to those that lead."""

import math
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from . import memory, trie
from .anneal import anneal
from .board import lay, set_size
from .effort import Effort
from .tables import MAX_CELLS, MAX_PAST_BOARDS, Tables
from .words import Indexes, Letters, Words, spell


class Round(NamedTuple):
    share: float  # of the time
    hot: float
    cold: float


# A board hardly changes below 0.5, so each round heats it again, and only the last lets it set.
ROUNDS = (
    Round(0.3, 0.85, 0.5),
    Round(0.3, 0.75, 0.5),
    Round(0.28, 0.7, 0.5),
    Round(0.12, 0.5, 0.3),
)
FIRST_LOOK = (0.8, 0.28)
MOST_RUNNERS, FRESH_SHARE = 8, 0.25
# Given the time, a fresh 7x7 runs its first round on its middle alone, and there are more of them.
WITH_MIDDLES, MIDDLES_SHARE = 12, 0.55
SWEEPS_PER_RUNNER = 16  # a sweep is as many proposals as there are cells, squared
_BATCH = 8  # proposals for each cell between looks at the clock


@dataclass(frozen=True, slots=True)
class Runner:
    score: int
    letters: Letters
    margin: int = 0  # for its next round


class Search:
    def __init__(self, t: Tables, effort: Effort, random: np.random.Generator) -> None:
        self._t, self._effort, self._random = t, effort, random
        self._side, self._sweep = int(t["side"]), int(t["cells"]) ** 2
        self._all_points = 0

    def best_board(self, dealt: Letters, words: Words, chosen: Indexes) -> Letters:
        self._fill_trie(dealt, words, chosen)
        effort = self._effort
        first_look = self._run(
            dealt, min(effort.spent() + self._sweep, effort.allowance), *FIRST_LOOK
        )
        # With few words, swaps have no slope to climb, and the longest word alone may beat them.
        planted = _with_the_longest_word(dealt, words, chosen)
        [first_look] = _leaders([first_look, self._run(planted, 0, *FIRST_LOOK)], 1)
        effort.settle(first_look.score)
        field = self._field(first_look.letters, dealt)
        [best] = _leaders([self._race(field), first_look], 1)
        if lay(self._t, best.letters):
            memory.remember(self._t)
        return best.letters

    def _fill_trie(self, dealt: Letters, words: Words, chosen: Indexes) -> None:
        """A board of few letters can have millions of paths. Then steer by shorter words."""
        while True:
            self._all_points = trie.build(self._t, words, chosen)
            if lay(self._t, dealt):
                return
            lengths = np.diff(words.starts)[chosen]
            chosen = chosen[lengths <= lengths.max() * 2 // 3]

    def _field(self, first_look: Letters, dealt: Letters) -> list[Runner]:
        """That board, the earlier ones that suit these cubes best, and some shuffles."""
        t, sweeps = self._t, (self._effort.allowance - self._effort.spent()) / self._sweep
        margin = int(self._side == 7 and sweeps >= SWEEPS_PER_RUNNER * WITH_MIDDLES)
        most, fresh = (WITH_MIDDLES, MIDDLES_SHARE) if margin else (MOST_RUNNERS, FRESH_SHARE)
        places = int(min(sweeps / SWEEPS_PER_RUNNER, most - 1))
        recalled = []
        for age in range(int(min(t["boards_played"], MAX_PAST_BOARDS, sweeps / 2))):
            letters = memory.recall(t, age, self._random.permutation(dealt))
            lay(t, letters)
            recalled.append(Runner(int(t["best_score"]), letters))
        rivals = _leaders(recalled, max(1, round(places * (1 - fresh))))
        shuffles = (self._random.permutation(dealt) for _ in range(places - len(rivals)))
        return [Runner(0, first_look, margin), *rivals, *(Runner(0, s, margin) for s in shuffles)]

    def _race(self, field: list[Runner]) -> Runner:
        """Each round has fewer runners, who share its time."""
        effort, entrants, until = self._effort, len(field), self._effort.spent()
        whole = effort.allowance - until
        for lap, (share, hot, cold) in enumerate(ROUNDS):
            field = field[: round(entrants ** (1 - lap / (len(ROUNDS) - 1)))]
            by_margin: dict[int, list[Runner]] = {0: [], 1: []}
            for runner in field:
                until += whole * share / len(field)
                set_size(self._t, self._side, runner.margin)
                by_margin[runner.margin].append(self._run(runner.letters, until, hot, cold))
            # The score of a middle says little beside a whole board's, so they go on by turns.
            ranked = (_leaders(alike, entrants) for alike in by_margin.values())
            field = [runner for rank in zip_longest(*ranked) for runner in rank if runner]
        return field[0]

    def _run(self, letters: Letters, until: float, hot: float, cold: float) -> Runner:
        """Anneal from this board until that much effort is spent. Gives the best board met."""
        t, effort = self._t, self._effort
        if lay(t, letters):
            start, batch = effort.spent(), _BATCH * len(letters)
            while (now := effort.spent()) < until and t["best_score"] < self._all_points:
                anneal(t, batch, float(hot + (cold - hot) * (now - start) / (until - start)))
                effort.spend(batch)
        return Runner(int(t["best_score"]), t["best_letter"][: len(letters)].copy())


def _with_the_longest_word(dealt: Letters, words: Words, chosen: Indexes) -> Letters:
    """That word snaking along the rows, and then the other cubes."""
    longest = chosen[np.argmax(words.starts[chosen + 1] - words.starts[chosen])]
    cubes = np.zeros(MAX_CELLS, np.uint8)
    word, others = cubes[: spell(words, longest, cubes)].tolist(), dealt.tolist()
    for letter in word:
        others.remove(letter)
    rows = np.array(word + others).reshape(math.isqrt(len(dealt)), -1)
    rows[1::2] = rows[1::2, ::-1].copy()
    return rows.ravel()


def _leaders(field: list[Runner], count: int) -> list[Runner]:
    return sorted(field, key=lambda runner: -runner.score)[:count]
