"""Seeded dice. Published contests depend on these rolls, so they must never change."""

import itertools
from collections.abc import Iterator, Sequence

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


def roll_grids(count: int, sizes: Sequence[int], seed: int) -> list[str]:
    """Roll `count` grids, taking the sizes in turn. A larger count only adds grids at the end."""
    return [
        _roll(size, chance.numbers(f"{seed}/{index}/{size}"))
        for index, size in zip(range(count), itertools.cycle(sizes))
    ]


def _roll(size: int, numbers: Iterator[int]) -> str:
    bag = list(DICE[size])
    drawn = [bag.pop(next(numbers) % len(bag)) for _ in range(size * size)]
    return "".join(die[next(numbers) % len(die)] for die in drawn)
