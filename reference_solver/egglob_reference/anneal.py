"""Simulated annealing by swaps of two cubes."""

import numpy as np

from .bits import compiled
from .board import lay, swap
from .paths import TOO_MANY, commit, points_at_stake, points_won, trace
from .tables import Tables

_OPTIMISM = 1.1  # a swap is traced if this much more than is hoped for would do
_CURIOSITY = 0.04  # how fast the hope for a swap that is passed over grows


@compiled
def seed(number: int) -> None:
    np.random.seed(number)  # compiled code has a generator of its own


@compiled
def anneal(t: Tables, proposals: int, heat: float) -> None:
    """Propose swaps, and keep those that lose less than the heat and a roll of the dice allow.

    The roll comes first. What a swap puts at stake is quick to find, and what each letter earned
    when last tried in the other's cell is on record, so most swaps are never traced.
    """
    for _ in range(proposals):
        a, b = int(np.random.random() * t.cells), int(np.random.random() * t.cells)
        x, y = t.letter[a], t.letter[b]
        if x == y:
            continue
        changed, stake_a, stake_b = 1 << a | 1 << b, stake_of(t, a), stake_of(t, b)
        # Hotter for busy cells, or they would freeze while the edges still boil.
        temperature = heat * ((t.score + 10) / (2 * t.cells) + (stake_a + stake_b) / 24)
        slack = -temperature * np.log(1 - np.random.random())
        hope = (t.hope[a, y] + t.hope[b, x]) * _OPTIMISM + slack
        stake = max(stake_a, stake_b)
        if hope >= stake:
            stake = points_at_stake(t, changed)
        if hope < stake:
            t.hope[a, y] += _CURIOSITY * (stake_a + temperature)
            t.hope[b, x] += _CURIOSITY * (stake_b + temperature)
            continue

        swap(t, a, b)
        new_paths = trace(t, changed)
        won, won_by_a = points_won(t, changed, new_paths, a)
        t.hope[a, y], t.hope[b, x] = won_by_a, won - won_by_a
        if new_paths == TOO_MANY or won + slack < stake:
            swap(t, a, b)
        elif commit(t, changed, new_paths):
            t.hope[a, x], t.hope[b, y] = stake_a, stake_b
            if t.score > t.best_score:
                t.best_score, t.best_letter[:] = t.score, t.letter
        else:
            lay(t, t.best_letter[: t.cells].copy())


@compiled
def stake_of(t: Tables, cell: int) -> int:
    if t.stake[cell] < 0:
        t.stake[cell] = points_at_stake(t, 1 << cell)
    return int(t.stake[cell])
