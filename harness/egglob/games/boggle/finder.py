"""List every word on a grid, for reports and explanations. No verdict rests on this."""

import contextlib
import weakref
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from egglob.games.boggle.board import dimension_of, points_for
from egglob.games.boggle.tracer import SearchBudgetError, Tracer, touching
from egglob.games.words.dictionary import Dictionary, sample_mask, spans
from egglob.model import Sample

_MOST_CUBES = 49
_MOST_PATHS = 200_000  # of one length; only a board of few letters has more
_GRIDS_AT_ONCE = 16  # together, 10 grids take 0.4 times as long as one by one
_NO_CUBE = "["  # it follows Z
_MOST_REMEMBERED = 4_000_000  # words, of all grids together
_GRID_OVERHEAD = 100  # the memory that a remembered grid takes, in words


_searched: weakref.WeakSet[Dictionary] = weakref.WeakSet()


class Found(NamedTuple):
    words: list[str]  # those that score, best first and then in alphabetical order
    is_hard: bool  # whether plain backtracking might take too long to find their paths


def words_on(grid: str, dictionary: Dictionary, sample: Sample | None = None) -> Found:
    """Find the dictionary's words on a grid. All the samples of a list share one trie."""
    # A trie of just one grid's letters is far quicker to build, and `egglob try` needs no other.
    trie = dictionary.derived(_Trie) if dictionary in _searched else _Trie(dictionary, grid)
    _searched.add(dictionary)
    [(indexes, is_hard)] = trie.find([grid], sample)
    best_first = indexes[np.argsort(-trie.points[indexes], kind="stable")]
    return Found(trie.words[best_first].tolist(), is_hard)


def points_on(
    grids: Sequence[str], dictionary: Dictionary, sample: Sample | None = None
) -> list[int]:
    """The points of all the words on each grid. The grids must be of one size."""
    trie = dictionary.derived(_Trie)
    return [int(trie.points[indexes].sum()) for indexes, _ in trie.find(grids, sample)]


class _GridWords(NamedTuple):
    indexes: NDArray[np.int32]  # of a grid's words, in order
    is_hard: bool


class _Level(NamedTuple):
    """The trie's nodes at one depth."""

    followers: NDArray[np.int32]  # a bit for each letter
    first_child: NDArray[np.int32]
    word: NDArray[np.int32]  # or -1


class _Trie:
    """A dictionary as a trie. NumPy walks it a level at a time, on all paths of one length."""

    def __init__(self, dictionary: Dictionary, only_letters: str = "") -> None:
        """Hold the words that can score, or only those spelled with `only_letters`."""
        self.words = np.fromiter(dictionary.words, object, len(dictionary.words))
        lengths = dictionary.spans[1]
        worth = [points_for("A" * n) for n in range(lengths.max(initial=0) + 1)]
        self.points = np.array(worth, np.int16)[lengths]
        text = dictionary.text.replace(b"QU", b"q")
        spelled, (starts, cubes) = np.frombuffer(text, np.uint8), spans(text)
        self._usable = (self.points > 0) & (cubes <= _MOST_CUBES)
        # Words with any other letter, or with a Q that has no U, are left out.
        usable_bytes = ((only_letters or ascii_uppercase).replace("Q", "q") + "\0").encode()
        is_unusable = text.translate(bytes(byte not in usable_bytes for byte in range(256)))
        self._usable &= ~np.logical_or.reduceat(np.frombuffer(is_unusable, bool), starts)

        self._levels: list[_Level] = []
        words = np.flatnonzero(self._usable)
        nodes, size = np.zeros(len(words), np.int64), 1
        while size:
            letters = spelled[starts[words] + len(self._levels)] & 31
            ended = letters == 0
            word_at = np.full(size, -1, np.int32)
            word_at[nodes[ended]] = words[ended]
            ways = (nodes * 32 + letters - 1)[~ended]  # in order, since the words are
            is_new = np.diff(ways, prepend=-1) > 0
            parents, steps = ways[is_new] >> 5, ways[is_new] & 31
            followers = np.bincount(parents, 1 << steps, size).astype(np.int32)
            children = np.bitwise_count(followers).astype(np.int32)
            first_child = children.cumsum(dtype=np.int32) - children
            self._levels.append(_Level(followers, first_child, word_at))
            words, nodes, size = words[~ended], np.cumsum(is_new) - 1, len(parents)

        # A report asks about each final grid twice.
        self._known: dict[tuple[str, Sample | None], _GridWords] = {}
        self._room = _MOST_REMEMBERED

    def find(self, grids: Sequence[str], sample: Sample | None) -> list[_GridWords]:
        if self._room < 0:
            self._known, self._room = {}, _MOST_REMEMBERED
        new = [grid for grid in dict.fromkeys(grids) if (grid, sample) not in self._known]
        for first in range(0, len(new), _GRIDS_AT_ONCE):
            batch = new[first : first + _GRIDS_AT_ONCE]
            for grid, listed in zip(batch, self._list(batch, sample), strict=True):
                self._known[grid, sample] = listed
                self._room -= _GRID_OVERHEAD + len(listed.indexes)
        return [self._known[grid, sample] for grid in grids]

    def _list(self, grids: list[str], sample: Sample | None) -> list[_GridWords]:
        allowed = sample_mask(len(self.words), sample) if sample else self._usable
        if walked := self._walk(grids):
            return [_GridWords(every[allowed[every]], False) for every in walked]
        if len(grids) > 1:
            return [self._list([grid], sample)[0] for grid in grids]
        return [_GridWords(self._one_by_one(grids[0], allowed & self._usable), True)]

    def _walk(self, grids: list[str]) -> list[NDArray[np.int32]] | None:
        """Follow every path, on all the grids as if they were one. None if there are too many."""
        letters = np.frombuffer("".join(grid + _NO_CUBE for grid in grids).encode(), np.uint8)
        cubes = np.left_shift(1, letters - ord("A"), dtype=np.int32)
        grid_of, cells = np.divmod(np.arange(len(cubes)), len(grids[0]) + 1)
        near = touching(dimension_of(grids[0])).take(cells, axis=0, mode="wrap")
        near += (grid_of * (len(grids[0]) + 1))[:, np.newaxis]
        near_cubes, earlier_letters, bits = cubes[near], cubes - 1, 1 << cells

        # For each path under way: its node, its last cell, and all its cells.
        root = self._levels[0].followers
        last = np.flatnonzero(cubes & root)
        nodes, used = np.bitwise_count(root & earlier_letters.take(last)), bits.take(last)
        found = [np.zeros(0, np.int64)]  # each is a grid and a word, in one number
        for level in self._levels[1:]:
            words, followers = level.word.take(nodes), level.followers.take(nodes)
            ends = np.flatnonzero(words >= 0)
            found.append(grid_of.take(last.take(ends)) << 32 | words.take(ends))
            steps = np.flatnonzero(near_cubes.take(last, axis=0).ravel() & followers.repeat(8) != 0)
            paths, last = steps >> 3, near.take(last, axis=0).take(steps)
            unused = np.flatnonzero(used.take(paths) & bits.take(last) == 0)
            if len(unused) > _MOST_PATHS:
                return None
            if not len(unused):
                break
            paths, last = paths.take(unused), last.take(unused)
            used = used.take(paths) | bits.take(last)
            child = np.bitwise_count(followers.take(paths) & earlier_letters.take(last))
            nodes = level.first_child.take(nodes.take(paths)) + child
        every = np.sort(np.concatenate(found))
        every = every[np.diff(every, prepend=-1) > 0]
        return np.split(every.astype(np.int32), every.searchsorted(np.arange(1, len(grids)) << 32))

    def _one_by_one(self, grid: str, allowed: NDArray[np.bool_]) -> NDArray[np.int32]:
        tracer, found = Tracer(grid), []
        for index in np.flatnonzero(allowed).tolist():
            with contextlib.suppress(SearchBudgetError):
                if tracer.trace(self.words[index]):
                    found.append(index)
        return np.array(found, np.int32)
