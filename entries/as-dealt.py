"""Leave the cubes as they were dealt, and find every word on them. Plain Python."""

from bisect import bisect_left
from collections.abc import Sequence


def Boggle(
    dimension: int,
    puzzle: bytearray,
    dictSize: int,
    dictionary: Sequence[str],
    wordsFound: list[str | None],
    privStorage: memoryview,
) -> int:
    faces = ["QU" if cube == "Q" else cube for cube in puzzle.decode()]
    places = [divmod(cell, dimension) for cell in range(len(faces))]
    touching = [
        [cell for cell, (r, c) in enumerate(places) if max(abs(r - row), abs(c - col)) == 1]
        for row, col in places
    ]
    found = set()

    def extend(prefix: str, cell: int, used: set[int]) -> None:
        prefix += faces[cell]
        # The dictionary is sorted, so it serves as its own index.
        index = bisect_left(dictionary, prefix)
        if index == dictSize or not dictionary[index].startswith(prefix):
            return
        if dictionary[index] == prefix and len(prefix) >= 3:
            found.add(prefix)
        for other in touching[cell]:
            if other not in used:
                extend(prefix, other, used | {other})

    for cell in range(len(faces)):
        extend("", cell, {cell})
    wordsFound[: len(found)] = sorted(found)
    return len(found)
