"""Always go on from the word that looks most like the end. Quick, but it takes detours."""

import heapq
from bisect import bisect_left
from collections.abc import Sequence
from string import ascii_uppercase


def Ladder(
    start: str,
    end: str,
    dictSize: int,
    dictionary: Sequence[str],
    chain: list[str | None],
    privStorage: memoryview,
) -> int:
    def is_word(word: str) -> bool:
        index = bisect_left(dictionary, word)
        return index < dictSize and dictionary[index] == word

    seen, waiting = {start}, [(0, [start])] if is_word(start) else []
    while waiting:
        _, words = heapq.heappop(waiting)
        if words[-1] == end:
            chain[: len(words)] = words
            return len(words)
        for place in range(len(start)):
            for letter in ascii_uppercase:
                word = words[-1][:place] + letter + words[-1][place + 1 :]
                if word not in seen and is_word(word):
                    seen.add(word)
                    wrong_letters = sum(map(str.__ne__, word, end))
                    heapq.heappush(waiting, (wrong_letters, [*words, word]))
    return 0
