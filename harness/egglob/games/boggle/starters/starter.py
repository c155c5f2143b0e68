"""An EggLob entry. It looks for each word on the cubes as dealt.

To score more, rearrange `puzzle` in place first; to pay less for time, index the dictionary.
"""

from __future__ import annotations

import os
import random
from collections.abc import Sequence

# For when you need chance: compare --repeat gives each repeat another seed.
random.seed(int(os.environ.get("EGGLOB_SEED", 1)))


def Boggle(
    dimension: int,
    puzzle: bytearray,
    dictSize: int,
    dictionary: Sequence[str],
    wordsFound: list[str | None],
    privStorage: memoryview,
) -> int:
    faces = ["QU" if cube == "Q" else cube for cube in puzzle.decode()]
    letters = set("".join(faces))
    cells = range(len(faces))
    touching = [[other for other in cells if touch(cell, other, dimension)] for cell in cells]

    def spells(word: str, choices: Sequence[int], used: set[int]) -> bool:
        return not word or any(
            spells(word.removeprefix(faces[cell]), touching[cell], used | {cell})
            for cell in choices
            if word.startswith(faces[cell]) and cell not in used
        )

    found = 0
    for word in dictionary:
        if len(word) >= 3 and letters.issuperset(word) and spells(word, cells, set()):
            wordsFound[found] = word  # fill the slots; don't append
            found += 1
    return found


def touch(cell: int, other: int, dimension: int) -> bool:
    rows_apart = abs(cell // dimension - other // dimension)
    columns_apart = abs(cell % dimension - other % dimension)
    return max(rows_apart, columns_apart) == 1
