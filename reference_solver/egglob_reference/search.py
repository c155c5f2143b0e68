"""Find a good arrangement: race several boards, and give the time to those that lead."""

import math
from dataclasses import dataclass

import numpy as np

from . import memory, trie
from .anneal import anneal
from .board import lay
from .effort import Effort
from .tables import MAX_CELLS, MAX_PAST_BOARDS, Tables
from .words import Indexes, Letters, Words, spell

HOT, COLD = 0.8, 0.28
ROUNDS = 4
MOST_RUNNERS = 14
FRESH_SHARE = 0.25
SWEEPS_PER_RUNNER = 16  # a sweep is as many proposals as there are cells, squared
_BATCH = 8  # proposals for each cell between looks at the clock


@dataclass(frozen=True, slots=True)
class Runner:
    score: int
    letters: Letters


class Search:
    def __init__(self, t: Tables, effort: Effort, random: np.random.Generator) -> None:
        self._t, self._effort, self._random = t, effort, random
        self._sweep = int(t["cells"]) ** 2
        self._all_points = 0

    def best_board(self, dealt: Letters, words: Words, chosen: Indexes) -> Letters:
        self._fill_trie(dealt, words, chosen)
        effort = self._effort
        first_look = self._run(
            dealt, min(effort.spent() + self._sweep, effort.allowance), HOT, COLD
        )
        # With few words, swaps have no slope to climb, and the longest word alone may beat them.
        planted = _with_the_longest_word(dealt, words, chosen)
        [first_look] = _leaders([first_look, self._run(planted, 0, HOT, COLD)], 1)
        effort.settle(first_look.score)
        best = self._race([first_look, *self._rivals(dealt)])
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

    def _rivals(self, dealt: Letters) -> list[Runner]:
        """The earlier boards that suit these cubes best, and some shuffles."""
        t, sweeps = self._t, (self._effort.allowance - self._effort.spent()) / self._sweep
        places = int(min(sweeps / SWEEPS_PER_RUNNER, MOST_RUNNERS - 1))
        recalled = []
        for age in range(int(min(t["boards_played"], MAX_PAST_BOARDS, sweeps))):
            letters = memory.recall(t, age, self._random.permutation(dealt))
            lay(t, letters)
            recalled.append(Runner(int(t["best_score"]), letters))
        rivals = _leaders(recalled, max(1, round(places * (1 - FRESH_SHARE))))
        return rivals + [
            Runner(0, self._random.permutation(dealt)) for _ in range(places - len(rivals))
        ]

    def _race(self, field: list[Runner]) -> Runner:
        """Each round takes the same time, is cooler than the last, and has fewer runners."""
        start, entrants = self._effort.spent(), len(field)
        per_round = (self._effort.allowance - start) / ROUNDS
        heats = np.linspace(HOT, COLD, ROUNDS + 1)
        for lap in range(ROUNDS):
            field = _leaders(field, round(entrants ** (1 - lap / (ROUNDS - 1))))
            field = [
                self._run(
                    runner.letters,
                    start + per_round * (lap + turn / len(field)),
                    *heats[lap : lap + 2],
                )
                for turn, runner in enumerate(field, 1)
            ]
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
