"""Seeded dice. Published contests depend on these rolls, so they must never change."""

import operator
from collections.abc import Sequence

from egglob.games import chance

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


def _roll(size: int, keys: list[str]) -> list[str]:
    """Each grid's first choices draw its dice from the bag, and the rest turn up their faces."""
    cubes, dice = size * size, DICE[size]
    among = [*range(len(dice), len(dice) - cubes, -1), *[_FACES] * cubes]
    grids = []
    for chosen in chance.choices(keys, among):
        drawn = map(list(dice).pop, chosen[:cubes])
        grids.append("".join(map(operator.getitem, drawn, chosen[cubes:])))
    return grids
