"""Seeded dice. Published contests depend on these rolls, so they must never change."""

import operator
from collections.abc import Sequence
from hashlib import sha256

import numpy as np

_SMALL_SET = (
    *("AAEEGN", "ABBJOO", "ACHOPS", "AFFKPS", "AOOTTW", "CIMOTU", "DEILRX", "DELRVY"),
    *("DISTTY", "EEGHNW", "EEINSU", "EHRTVW", "EIOSST", "ELRTTY", "HIMNQU", "HLNNRZ"),
)
_BIG_SET = (
    *("AAAFRS", "AAEEEE", "AAFIRS", "ADENNN", "AEEEEM", "AEEGMU", "AEGMNN", "AFIRSY", "BJKQXZ"),
    *("CCENST", "CEIILT", "CEILPT", "CEIPST", "DDHNOT", "DHHLOR", "DHLNOR", "DHLNOR", "EIIITT"),
    *("EMOTTT", "ENSSSU", "FIPRSY", "GORRVW", "IPRRRY", "NOOTUW", "OOOTTU"),
)
_ALL_SETS = _SMALL_SET + _BIG_SET + _BIG_SET
DICE = {4: _SMALL_SET, 5: _BIG_SET, 6: _ALL_SETS, 7: _ALL_SETS}
_FACES = 6
_LIMBS = 8  # of 32 bits, in a hash
_AT_ONCE = 200  # grids of one size


def roll_grids(count: int, sizes: Sequence[int], seed: int) -> list[str]:
    """Roll `count` grids, taking the sizes in turn. A larger count only adds grids at the end."""
    grids, step = [""] * count, len(sizes)
    for start in range(0, count, step * _AT_ONCE):
        end = min(count, start + step * _AT_ONCE)
        for first, size in enumerate(sizes, start):
            keys = [f"{seed}/{index}/{size}" for index in range(first, end, step)]
            grids[first:end:step] = _roll(size, keys)
    return grids


def _choices(keys: Sequence[str], among: Sequence[int]) -> list[list[int]]:
    """For each key, its first `chance.numbers`, each modulo one of `among` (all under 2**28)."""
    draws = [f"/{draw}".encode() for draw in range(len(among))]
    hashes = []
    for key in keys:
        begun = sha256(key.encode()).copy  # a copy is cheaper than a new hash
        for draw in draws:
            (state := begun()).update(draw)
            hashes.append(state.digest())
    limbs = np.frombuffer(b"".join(hashes), ">u4").reshape(len(keys), len(among), _LIMBS)
    weights = [[pow(2**32, place, n) for place in reversed(range(_LIMBS))] for n in among]
    chosen: list[list[int]] = (np.einsum("kdl,dl->kd", limbs, weights) % among).tolist()
    return chosen


def _roll(size: int, keys: list[str]) -> list[str]:
    """Roll a grid for each key: first draw its dice from the bag, then turn up their faces."""
    cubes, dice = size * size, DICE[size]
    among = [*range(len(dice), len(dice) - cubes, -1), *[_FACES] * cubes]
    grids = []
    for chosen in _choices(keys, among):
        drawn = map(list(dice).pop, chosen[:cubes])
        grids.append("".join(map(operator.getitem, drawn, chosen[cubes:])))
    return grids
