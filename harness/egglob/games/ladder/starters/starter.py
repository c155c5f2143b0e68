"""A word-ladder entry: breadth-first search. To pay less for time, keep an index between calls."""

from __future__ import annotations

import os
import random
from collections.abc import Sequence
from string import ascii_uppercase

# For when you need chance: compare --repeat gives each repeat another seed.
random.seed(int(os.environ.get("EGGLOB_SEED", 1)))


def Ladder(
    start: str,
    end: str,
    dictSize: int,
    dictionary: Sequence[str],
    chain: list[str | None],
    privStorage: memoryview,
) -> int:
    unseen = {word for word in dictionary if len(word) == len(start)}
    queue = [[start]] if start in unseen else []
    unseen.discard(start)
    for words in queue:
        last = words[-1]
        if last == end:
            chain[: len(words)] = words  # fill the slots; don't append
            return len(words)
        changes = {last[:i] + c + last[i + 1 :] for i in range(len(last)) for c in ascii_uppercase}
        queue += [[*words, word] for word in sorted(changes & unseen)]
        unseen -= changes
    return 0
