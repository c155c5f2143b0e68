"""List every word on a grid, for reports and explanations. No verdict rests on this."""

import contextlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from egglob.games.boggle.board import dimension_of, points_for
from egglob.games.boggle.bulk import touching
from egglob.games.boggle.tracer import SearchBudgetError, Tracer
from egglob.games.words.dictionary import Dictionary, drawn, spans
from egglob.model import Sample

_MOST_CUBES = 49
_MOST_PATHS = 200_000  # of one length; only a board of few letters has more
_NO_CUBE = 26
_MOST_REMEMBERED = 4_000_000  # words, of all grids together
_LEAST_A_GRID = 100  # words' worth of memory


class Found(NamedTuple):
    words: list[str]  # those that score, best first and then in alphabetical order
    is_hard: bool  # whether plain backtracking might take too long to find their paths


def words_on(grid: str, dictionary: Dictionary, sample: Sample | None = None) -> Found:
    """Find the dictionary's words on a grid. All the samples of a list share one trie."""
    trie = dictionary.derived(_Trie)
    indexes, is_hard = trie.find(grid, sample)
    best_first = indexes[np.argsort(-trie.points[indexes], kind="stable")]
    return Found(trie.words[best_first].tolist(), is_hard)


def points_on(grid: str, dictionary: Dictionary, sample: Sample | None = None) -> int:
    trie = dictionary.derived(_Trie)
    return int(trie.points[trie.find(grid, sample)[0]].sum())


class _Level(NamedTuple):
    """The trie's nodes at one depth."""

    followers: NDArray[np.int32]  # a bit for each letter
    first_child: NDArray[np.int32]
    word: NDArray[np.int32]  # or -1


class _Trie:
    """Walked a level at a time, with NumPy taking all the paths of one length together."""

    def __init__(self, dictionary: Dictionary) -> None:
        self.words = np.fromiter(dictionary.words, object, len(dictionary.words))
        lengths = spans(dictionary.text)[1]
        worth = [points_for("A" * n) for n in range(lengths.max(initial=0) + 1)]
        self.points = np.array(worth, np.int16)[lengths]
        text = dictionary.text.replace(b"QU", b"q")
        spelt, (starts, cubes) = np.frombuffer(text, np.uint8), spans(text)
        self._usable = (self.points > 0) & (cubes <= _MOST_CUBES)
        self._usable[np.searchsorted(starts, np.flatnonzero(spelt == ord("Q")), "right") - 1] = (
            False
        )

        self._levels: list[_Level] = []
        words = np.flatnonzero(self._usable)
        nodes, size = np.zeros(len(words), np.int64), 1
        while size:
            letters = spelt[starts[words] + len(self._levels)] & 31
            ended = letters == 0
            word_at = np.full(size, -1, np.int32)
            word_at[nodes[ended]] = words[ended]
            ways = (nodes * 32 + letters - 1)[~ended]  # in order, since the words are
            is_new = np.diff(ways, prepend=-1) > 0
            parents, steps = ways[is_new] >> 5, ways[is_new] & 31
            followers = np.bincount(parents, 1 << steps, size).astype(np.int32)
            children = np.bitwise_count(followers).astype(np.int32)
            self._levels.append(
                _Level(followers, children.cumsum(dtype=np.int32) - children, word_at)
            )
            words, nodes, size = words[~ended], np.cumsum(is_new) - 1, len(parents)

        # A report asks about each final grid twice, and about a dealt one for each entry.
        self._known: dict[tuple[str, Sample | None], tuple[NDArray[np.int32], bool]] = {}
        self._room = _MOST_REMEMBERED

    def find(self, grid: str, sample: Sample | None) -> tuple[NDArray[np.int32], bool]:
        """The words' indexes, in order, and whether the grid is hard."""
        if known := self._known.get((grid, sample)):
            return known
        allowed = drawn(len(self.words), sample) if sample else self._usable
        if (every := self._walk(grid)) is None:
            found = self._one_by_one(grid, allowed & self._usable), True
        else:
            found = every[allowed[every]], False
        if self._room < 0:
            self._known, self._room = {}, _MOST_REMEMBERED
        self._known[grid, sample] = found
        self._room -= _LEAST_A_GRID + len(found[0])
        return found

    def _walk(self, grid: str) -> NDArray[np.int32] | None:
        """Follow every path on the grid. None if there are too many."""
        near = touching(dimension_of(grid))
        cubes = np.array([1 << ord(cube) - ord("A") for cube in grid] + [1 << _NO_CUBE], np.int32)
        near_cubes, near_cells = cubes[near], near.ravel()

        # For each path under way: its parent node, its last cell, and the cells before that.
        root = self._levels[0].followers
        last = np.flatnonzero(cubes & root)
        first_children, followers, used = np.zeros(1, np.int32), root, np.zeros(1, np.int64)
        found = [np.full(1, -1, np.int32)]
        for level in self._levels[1:]:
            nodes = first_children + np.bitwise_count(followers & cubes.take(last) - 1)
            found.append(level.word.take(nodes))
            followers, used = level.followers.take(nodes), used | 1 << last
            steps = np.flatnonzero(near_cubes.take(last, axis=0) & followers[:, np.newaxis] != 0)
            paths = steps >> 3
            last, used = near_cells.take(last.take(paths) << 3 | steps & 7), used.take(paths)
            unused = np.flatnonzero(used >> last & 1 == 0)
            if len(unused) > _MOST_PATHS:
                return None
            if not len(unused):
                break
            paths, last, used = paths.take(unused), last.take(unused), used.take(unused)
            first_children = level.first_child.take(nodes.take(paths))
            followers = followers.take(paths)
        words = np.concatenate(found)
        words = np.sort(words[words >= 0])
        return words[np.diff(words, prepend=-1) > 0]

    def _one_by_one(self, grid: str, allowed: NDArray[np.bool_]) -> NDArray[np.int32]:
        tracer, found = Tracer(grid), []
        for index in np.flatnonzero(allowed).tolist():
            with contextlib.suppress(SearchBudgetError):
                if tracer.trace(self.words[index]):
                    found.append(index)
        return np.array(found, np.int32)
