"""List every word on a grid, for reports and explanations. No verdict rests on this."""

import contextlib
import functools

import numpy as np
from numpy.typing import NDArray

from egglob.games.boggle.board import dimension_of, points_for
from egglob.games.boggle.bulk import touching
from egglob.games.boggle.tracer import SearchBudgetError, Tracer
from egglob.games.words.dictionary import Dictionary

Integers = NDArray[np.int64]

_MOST_CUBES = 49
_MOST_PATHS = 200_000  # of one length; only a board of few letters has more
_NO_CUBE = 26


def words_on(grid: str, dictionary: Dictionary) -> list[str]:
    """The words that score on `grid`, in alphabetical order."""
    trie = _trie_of(dictionary)
    return [trie.words[index] for index in _found(grid, dictionary).tolist()]


def points_on(grid: str, dictionary: Dictionary) -> int:
    trie = _trie_of(dictionary)
    return int(trie.points[_found(grid, dictionary)].sum())


@functools.lru_cache(maxsize=32)  # a report asks about the dealt grid once for each entry
def _found(grid: str, dictionary: Dictionary) -> Integers:
    return _trie_of(dictionary).find(grid)


class _Trie:
    """Walked a level at a time, with NumPy taking all the paths of one length together."""

    def __init__(self, dictionary: Dictionary) -> None:
        spelt = dictionary.text.replace(b"QU", b"q").split(b"\0")[:-1]
        padded = np.array(spelt, f"S{_MOST_CUBES + 1}").view(np.uint8).reshape(-1, _MOST_CUBES + 1)
        lengths = np.fromiter(map(len, dictionary.words), np.int64, len(spelt))
        worth = np.array([points_for("A" * n) for n in range(lengths.max(initial=0) + 1)])
        self.words, self.points = dictionary.words, worth[lengths]
        usable = (self.points > 0) & (padded[:, -1] == 0) & ~(padded == ord("Q")).any(axis=1)

        # For each level: the letters that follow each node, its first child, and its word or -1.
        self._levels: list[tuple[Integers, Integers, Integers]] = []
        self._usable = words = np.flatnonzero(usable)
        nodes, size = np.zeros(len(words), np.int64), 1
        while size:
            letters = (padded[words, len(self._levels)] & 31).astype(np.int64) - 1
            ended = letters < 0
            word_at = np.full(size, -1)
            word_at[nodes[ended]] = words[ended]
            ways = (nodes * 32 + letters)[~ended]  # in order, since the words are
            is_new = np.diff(ways, prepend=-1) > 0
            edges = ways[is_new]
            followers = np.bincount(edges // 32, 1 << edges % 32, size).astype(np.int64)
            self._levels.append((followers, np.searchsorted(edges // 32, np.arange(size)), word_at))
            words, nodes, size = words[~ended], np.cumsum(is_new) - 1, len(edges)

    def find(self, grid: str) -> Integers:
        cube_bits = 1 << np.array([*(ord(cube) - ord("A") for cube in grid), _NO_CUBE])
        found = [np.zeros(0, np.int64)]
        nodes = used = np.zeros(1, np.int64)
        steps = np.arange(len(grid))[np.newaxis]  # for each path, the cells that touch its end
        for followers, first_child, word_at in self._levels:
            found.append(word_at[nodes])
            paths, choices = np.nonzero(followers[nodes][:, np.newaxis] & cube_bits[steps])
            cells = steps[paths, choices]
            unused = used[paths] >> cells & 1 == 0
            paths, cells = paths[unused], cells[unused]
            if len(paths) > _MOST_PATHS:
                return self._find_one_by_one(grid)
            if not len(paths):
                break
            parents = nodes[paths]
            nodes = first_child[parents] + np.bitwise_count(
                followers[parents] & cube_bits[cells] - 1
            )
            used, steps = used[paths] | 1 << cells, touching(dimension_of(grid))[cells]
        words = np.sort(np.concatenate(found))
        return words[np.diff(words, prepend=-1) > 0]  # each once, and without the -1s

    def _find_one_by_one(self, grid: str) -> Integers:
        tracer, found = Tracer(grid), []
        for index in self._usable.tolist():
            with contextlib.suppress(SearchBudgetError):
                if tracer.trace(self.words[index]):
                    found.append(index)
        return np.array(found, np.int64)


_trie_of = functools.lru_cache(maxsize=4)(_Trie)
