"""Find a good arrangement: race several boards, and give the time to those that lead."""

import math
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from . import trie
from .anneal import anneal
from .board import load_board, set_size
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
MOST_CANDIDATES, FRESH_SHARE = 8, 0.25
# Given the time, a fresh 7x7 runs its first round on its middle alone, and there are more of them.
WITH_MIDDLES, MIDDLES_SHARE = 12, 0.55
SWEEPS_PER_BOARD = 16  # a sweep is as many proposals as there are cells, squared
_BATCH = 8  # proposals for each cell between looks at the clock


@dataclass(frozen=True, slots=True)
class Candidate:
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
        first_look = self._improve(
            dealt, min(effort.spent() + self._sweep, effort.allowance), *FIRST_LOOK
        )
        # With few words, swaps have no slope to climb, and the longest word alone may beat them.
        planted = _with_the_longest_word(dealt, words, chosen)
        [first_look] = _leaders([first_look, self._improve(planted, 0, *FIRST_LOOK)], 1)
        effort.set_budget(first_look.score)
        pool = self._starting_pool(first_look.letters, dealt)
        [best] = _leaders([self._race(pool), first_look], 1)
        if load_board(self._t, best.letters):
            _remember(self._t)
        return best.letters

    def _fill_trie(self, dealt: Letters, words: Words, chosen: Indexes) -> None:
        """Build the trie. If the board has too many paths to hold, keep only shorter words."""
        while True:
            self._all_points = trie.build(self._t, words, chosen)
            if load_board(self._t, dealt):
                return
            lengths = np.diff(words.starts)[chosen]
            chosen = chosen[lengths <= lengths.max() * 2 // 3]

    def _starting_pool(self, first_look: Letters, dealt: Letters) -> list[Candidate]:
        """The boards to race: the first result, the earlier boards that fit best, and shuffles."""
        t, sweeps = self._t, (self._effort.allowance - self._effort.spent()) / self._sweep
        margin = int(self._side == 7 and sweeps >= SWEEPS_PER_BOARD * WITH_MIDDLES)
        most, fresh = (WITH_MIDDLES, MIDDLES_SHARE) if margin else (MOST_CANDIDATES, FRESH_SHARE)
        places = int(min(sweeps / SWEEPS_PER_BOARD, most - 1))
        recalled = []
        for age in range(int(min(t["boards_played"], MAX_PAST_BOARDS, sweeps / 2))):
            letters = _recall(t, age, self._random.permutation(dealt))
            load_board(t, letters)
            recalled.append(Candidate(int(t["best_score"]), letters))
        remembered = _leaders(recalled, max(1, round(places * (1 - fresh))))
        shuffles = (self._random.permutation(dealt) for _ in range(places - len(remembered)))
        shuffled = [Candidate(0, letters, margin) for letters in shuffles]
        return [Candidate(0, first_look, margin), *remembered, *shuffled]

    def _race(self, pool: list[Candidate]) -> Candidate:
        """Anneal the boards in rounds, each with fewer of them, and return the best."""
        effort, entrants, until = self._effort, len(pool), self._effort.spent()
        whole = effort.allowance - until
        for number, (share, hot, cold) in enumerate(ROUNDS):
            pool = pool[: round(entrants ** (1 - number / (len(ROUNDS) - 1)))]
            results: dict[int, list[Candidate]] = {0: [], 1: []}
            for candidate in pool:
                until += whole * share / len(pool)
                set_size(self._t, self._side, candidate.margin)
                results[candidate.margin].append(self._improve(candidate.letters, until, hot, cold))
            # The score of a middle says little beside a whole board's, so they go on by turns.
            ranked = (_leaders(alike, entrants) for alike in results.values())
            pool = [candidate for rank in zip_longest(*ranked) for candidate in rank if candidate]
        return pool[0]

    def _improve(self, letters: Letters, until: float, hot: float, cold: float) -> Candidate:
        """Anneal from this board until that much effort is spent, and return the best board met."""
        t, effort = self._t, self._effort
        if load_board(t, letters):
            start, batch = effort.spent(), _BATCH * len(letters)
            while (now := effort.spent()) < until and t["best_score"] < self._all_points:
                anneal(t, batch, float(hot + (cold - hot) * (now - start) / (until - start)))
                effort.spend(batch)
        return Candidate(int(t["best_score"]), t["best_letter"][: len(letters)].copy())


def _with_the_longest_word(dealt: Letters, words: Words, chosen: Indexes) -> Letters:
    """A board with the longest word snaking along its rows, and then the other cubes."""
    longest = chosen[np.argmax(words.starts[chosen + 1] - words.starts[chosen])]
    cubes = np.zeros(MAX_CELLS, np.uint8)
    word, others = cubes[: spell(words, longest, cubes)].tolist(), dealt.tolist()
    for letter in word:
        others.remove(letter)
    rows = np.array(word + others).reshape(math.isqrt(len(dealt)), -1)
    rows[1::2] = rows[1::2, ::-1].copy()
    return rows.ravel()


def _leaders(pool: list[Candidate], count: int) -> list[Candidate]:
    return sorted(pool, key=lambda candidate: -candidate.score)[:count]


def _remember(t: Tables) -> None:
    """Store the loaded board for later puzzles, in place of the oldest.

    Most points come from a core of a dozen cubes, which annealing finds by luck. The next puzzle
    has much the same letters, so a core that did well is a good start.
    """
    slot, cells, found = t["boards_played"] % MAX_PAST_BOARDS, t["cells"], t["found_count"]
    needs, points = t["found_needs"][:found], t["found_points"][:found]
    stakes = (needs >> np.arange(cells)[:, np.newaxis] & 1) @ points
    t["boards_played"] += 1
    t["past_side"][slot] = t["side"]
    t["past_letter"][slot, :cells] = t["letter"][:cells]
    t["past_order"][slot, :cells] = np.argsort(-stakes, kind="stable")
    t["past_centre"][slot] = np.divmod(np.arange(cells), t["side"]) @ stakes / (stakes.sum() + 1)


def _recall(t: Tables, age: int, letters: Letters) -> Letters:
    """Arrange these cubes as much like an earlier board as possible, busiest cells first."""
    slot = int(t["boards_played"] - 1 - age) % MAX_PAST_BOARDS
    side, old_side = int(t["side"]), int(t["past_side"][slot])
    down = right = 0
    if old_side != side:  # then the weight of its points goes in the middle
        down, right = (round((side - 1) / 2 - at) for at in t["past_centre"][slot].tolist())

    spare, old_letters, board = letters.tolist(), t["past_letter"][slot].tolist(), {}
    for old in t["past_order"][slot, : old_side**2].tolist():
        row, col, letter = old // old_side + down, old % old_side + right, old_letters[old]
        if 0 <= row < side and 0 <= col < side and letter in spare:
            board[col + side * row] = letter
            spare.remove(letter)
    return np.array([board[cell] if cell in board else spare.pop() for cell in range(side**2)])
