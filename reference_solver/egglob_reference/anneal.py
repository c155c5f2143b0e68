"""Simulated annealing by swaps of two cubes."""

import math

from .bits import compiled, inner
from .board import lay, swap
from .paths import TOO_MANY, commit, points_at_stake, points_won, trace
from .tables import Tables

_OPTIMISM = 1.3  # a swap is traced if this much more than is hoped for would do
_CURIOSITY = 0.02  # how fast the hope for a swap that is passed over grows


def anneal(t: Tables, proposals: int, heat: float) -> None:
    if not _propose(t, proposals, heat):
        lay(t, t["best_letter"][: t["cells"]].copy())


@compiled
def _propose(t: Tables, proposals: int, heat: float) -> bool:
    """Propose swaps, and keep those that lose less than the heat and a roll of the dice allow.

    The roll comes first. What a swap puts at stake is quick to find, and what each letter earned
    when last tried in the other's cell is on record, so most swaps are never traced.
    False means that a table has overflowed.
    """
    for _ in range(proposals):
        a, b = t.in_play[_roll(t) * t.playing >> 32], _roll(t) * t.cells >> 32
        x, y = t.letter[a], t.letter[b]
        if x == y:
            continue
        changed, stake_a, stake_b = 1 << a | 1 << b, stake_of(t, a), stake_of(t, b)
        # Hotter for busy cells, or they would freeze while the edges still boil.
        temperature = heat * ((t.score + 10) / (2 * t.playing) + (stake_a + stake_b) / 24)
        slack = -temperature * math.log((_roll(t) + 1) / 2**32)
        hope = (t.hope[a, y] + t.hope[b, x]) * _OPTIMISM + slack
        stake = stake_a if stake_a > stake_b else stake_b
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
                t.best_score = t.score
                for cell in range(t.cells):
                    t.best_letter[cell] = t.letter[cell]
        else:
            return False
    return True


@inner
def _roll(t: Tables) -> int:
    """32 random bits, from the top of Knuth's 64-bit congruential generator."""
    t.dice = dice = t.dice * 6364136223846793005 + 1442695040888963407
    return int(dice >> 32 & 0xFFFFFFFF)


@inner
def stake_of(t: Tables, cell: int) -> int:
    if t.stake[cell] < 0:
        t.stake[cell] = points_at_stake(t, 1 << cell)
    return int(t.stake[cell])
