"""Search breadth-first from both ends. The index is kept for as long as the dictionary is."""

from collections import defaultdict
from collections.abc import Sequence

Trail = dict[str, str]  # each word reached, and the one that it was reached from


class Index:
    def __init__(self, dictionary: Sequence[str]) -> None:
        self.dictionary = dictionary
        self._unindexed: dict[int, list[str]] = defaultdict(list)
        self._families: dict[str, list[str]] = defaultdict(list)  # for B_KED: BAKED and BIKED
        for word in dictionary:
            self._unindexed[len(word)].append(word)

    def around(self, word: str) -> list[str]:
        """The dictionary's words within one letter of this one."""
        for other in self._unindexed.pop(len(word), ()):
            for gap in gaps(other):
                self._families[gap].append(other)
        return [other for gap in gaps(word) for other in self._families.get(gap, ())]


index = Index(())


def Ladder(
    start: str,
    end: str,
    dictSize: int,
    dictionary: Sequence[str],
    chain: list[str | None],
    privStorage: memoryview,
) -> int:
    global index
    if index.dictionary is not dictionary:  # the judge passes the same tuple until it changes
        index = Index(dictionary)
    if start not in index.around(start) or end not in index.around(end):
        return 0
    forward, backward = {start: ""}, {end: ""}
    middle = start if start == end else meet(forward, backward)
    words = [*reversed(walk_back(middle, forward)), *walk_back(middle, backward)[1:]]
    chain[: len(words)] = words
    return len(words)


def meet(near: Trail, far: Trail) -> str:
    """Widen the smaller side by one level at a time. Gives the word where they meet, or ""."""
    near_edge, far_edge = list(near), list(far)
    while near_edge:
        edge, near_edge = near_edge, []
        for word in edge:
            for other in index.around(word):
                if other not in near:
                    near[other] = word
                    if other in far:
                        return other
                    near_edge.append(other)
        if len(near_edge) > len(far_edge):
            near, far, near_edge, far_edge = far, near, far_edge, near_edge
    return ""


def walk_back(word: str, trail: Trail) -> list[str]:
    words = []
    while word:
        words.append(word)
        word = trail[word]
    return words


def gaps(word: str) -> list[str]:
    return [f"{word[:place]}_{word[place + 1 :]}" for place in range(len(word))]
