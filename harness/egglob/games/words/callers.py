"""Put a puzzle into a worker's memory, call the entry, and read back its answer."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from egglob.execution.build.builder import Build
from egglob.execution.worker.handle import Outcome
from egglob.execution.worker.protocol import Region
from egglob.games.interface import Game
from egglob.games.words.python_arguments import GRID_BYTES, STORAGE_BYTES
from egglob.model import Answer, Dictionary, Puzzle

_POINTER = np.dtype(np.uintp)
_GRID = Region("grid", GRID_BYTES)
_STORAGE = Region("storage", STORAGE_BYTES)
_READ_AHEAD = 64  # bytes after the last word, for code that reads a word in wide loads

# The CPU time that Python's arguments may take to prepare, about ten times what they do take.
_ALLOWANCE_NS = 5_000_000
_ALLOWANCE_NS_PER_NEW_WORD = 1500
_ALLOWANCE_NS_PER_OLD_WORD = 500  # to free it
_ALLOWANCE_NS_PER_SLOT = 50
# The most that they take for two dictionaries, as objects, slots and text.
_BYTES_PER_WORD, _BYTES_PER_LETTER = 180, 3


class Worker(Protocol):
    """A process that holds an entry: a confined one, or this one in a replay."""

    @property
    def memory(self) -> Mapping[str, memoryview]: ...

    @property
    def address(self) -> Mapping[str, int]: ...

    def prepare(self, *arguments: int, allowance_ns: int) -> Outcome: ...

    def call(self, *arguments: int) -> Outcome: ...


class NativeCaller:
    @staticmethod
    def regions(dictionaries: Iterable[Dictionary]) -> list[Region]:
        words, text, _ = _largest(dictionaries)
        return [
            _GRID,
            # Two shelves, used in turn, so that a pointer into the last dictionary shows as stale.
            Region("dictionary", 2 * (text + _READ_AHEAD), writable=False),
            Region("pointers", (words + 1) * _POINTER.itemsize, writable=False),
            Region("found", words * _POINTER.itemsize),
            _STORAGE,
        ]

    @staticmethod
    def argument_bytes(_dictionaries: Iterable[Dictionary]) -> int:
        return 0

    def __init__(self, worker: Worker, game: Game) -> None:
        self._worker, self._game = worker, game
        self._dictionary: Dictionary | None = None
        self._shelf = 1
        self._pointers = np.zeros(0, _POINTER)  # our own copy, which the entry can't reach

    def call(self, puzzle: Puzzle) -> tuple[Outcome, Answer | None]:
        memory, address = self._worker.memory, self._worker.address
        dictionary = puzzle.dictionary
        if dictionary is not self._dictionary:
            self._shelve(dictionary)
        size = len(dictionary.words)
        # The slots end at a guard page, so the first one too many is a crash.
        first_slot = len(memory["found"]) - size * _POINTER.itemsize
        slots = np.frombuffer(memory["found"][first_slot:], _POINTER)
        slots.view(np.uint8).fill(0)
        opening = self._game.opening(puzzle.grid, address["grid"])
        _deal(self._worker, puzzle, opening.extra)

        outcome = self._worker.call(
            opening.first,
            opening.second,
            size,
            address["pointers"],
            address["found"] + first_slot,
            address["storage"],
        )
        if outcome.failure:
            return outcome, None
        count = outcome.result
        claims: tuple[str, ...] = ()
        if 0 < count <= size:
            claims = self._words_at(slots[:count], dictionary, opening.words_at)
        return outcome, Answer(str(memory["grid"][: len(puzzle.grid)], "latin-1"), count, claims)

    def _shelve(self, dictionary: Dictionary) -> None:
        memory = self._worker.memory
        self._dictionary, self._shelf = dictionary, 1 - self._shelf
        start = self._shelf * len(memory["dictionary"]) // 2
        shelves = np.frombuffer(memory["dictionary"], np.uint8)
        text = np.frombuffer(dictionary.text, np.uint8)
        shelves.fill(0)
        shelves[start : start + len(text)] = text
        offsets = np.concatenate([[0], np.flatnonzero(text == 0) + 1])[:-1]
        self._pointers = (offsets + self._worker.address["dictionary"] + start).astype(_POINTER)
        table = np.frombuffer(memory["pointers"], _POINTER)
        table.fill(0)
        table[: len(offsets)] = self._pointers

    def _words_at(
        self, pointers: NDArray[np.uintp], dictionary: Dictionary, others: Mapping[int, str]
    ) -> tuple[str, ...]:
        indexes = np.searchsorted(self._pointers, pointers).clip(max=len(self._pointers) - 1)
        claims = [dictionary.words[index] for index in indexes.tolist()]
        for slot in np.flatnonzero(self._pointers[indexes] != pointers).tolist():
            pointer = int(pointers[slot])
            claims[slot] = others.get(pointer) or self._describe(pointer, dictionary)
        return tuple(claims)

    def _describe(self, pointer: int, dictionary: Dictionary) -> str:
        if pointer == 0:
            return "<a null pointer>"
        if 0 <= pointer - int(self._pointers[0]) < len(dictionary.text):
            return "<a pointer into the middle of a word>"
        shelves = self._worker.memory["dictionary"]
        if 0 <= pointer - self._worker.address["dictionary"] < len(shelves):
            return "<a pointer left over from an earlier dictionary>"
        return "<a pointer to other memory, such as a copy of a word>"


class PythonCaller:
    @staticmethod
    def regions(dictionaries: Iterable[Dictionary]) -> list[Region]:
        words, text, longest = _largest(dictionaries)
        return [
            _GRID,
            Region("dictionary", text, writable=False),
            Region("reply", 65536 + words * (longest + len('"", ')), prefault=False),
            _STORAGE,
        ]

    @staticmethod
    def argument_bytes(dictionaries: Iterable[Dictionary]) -> int:
        words, text, _ = _largest(dictionaries)
        return _BYTES_PER_WORD * words + _BYTES_PER_LETTER * text

    def __init__(self, worker: Worker, _game: Game) -> None:
        self._worker = worker
        self._dictionary: Dictionary | None = None
        self._retired_words = 0  # which the next preparation frees

    def call(self, puzzle: Puzzle) -> tuple[Outcome, Answer | None]:
        prepared = self._prepare(puzzle.dictionary)
        if prepared.failure:
            return prepared, None
        _deal(self._worker, puzzle)
        outcome = self._worker.call(len(puzzle.grid))
        outcome = replace(outcome, log=prepared.log + outcome.log)
        return outcome, None if outcome.failure else self._read(puzzle, outcome.result)

    def _prepare(self, dictionary: Dictionary) -> Outcome:
        changed, words = dictionary is not self._dictionary, len(dictionary.words)
        words_before = len(self._dictionary.words) if self._dictionary else 0
        allowance_ns = (
            _ALLOWANCE_NS
            + _ALLOWANCE_NS_PER_SLOT * words_before
            + _ALLOWANCE_NS_PER_OLD_WORD * self._retired_words
            + _ALLOWANCE_NS_PER_NEW_WORD * words * changed
        )
        self._retired_words = words_before * changed
        if changed:
            self._dictionary = dictionary
            self._worker.memory["dictionary"][: len(dictionary.text)] = dictionary.text
        return self._worker.prepare(changed, len(dictionary.text), allowance_ns=allowance_ns)

    def _read(self, puzzle: Puzzle, length: int) -> Answer:
        try:
            reply = json.loads(bytes(self._worker.memory["reply"][:length]))
        except (ValueError, RecursionError):
            reply = None
        match reply:
            case [str(grid), int(count), list(claims), str(defect)] if (
                count.bit_length() < 64
                and all(isinstance(claim, str) for claim in claims)
                and (grid == "" or max(grid) <= "\xff")
            ):
                return Answer(grid[:GRID_BYTES], count, tuple(claims), _storable(defect[:500]))
        return Answer(puzzle.grid, 0, (), "the entry overwrote the judge's record of its answer")


def caller_for(built: Build) -> type[NativeCaller] | type[PythonCaller]:
    return NativeCaller if built.library else PythonCaller


def _deal(worker: Worker, puzzle: Puzzle, extra: bytes = b"") -> None:
    page = worker.memory["grid"]
    page[:] = (puzzle.grid.encode("ascii") + b"\0" + extra).ljust(len(page), b"\0")


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _largest(dictionaries: Iterable[Dictionary]) -> tuple[int, int, int]:
    """The most words, the most bytes of text, and the longest word."""
    sizes = [(len(d.words), len(d.text), d.longest) for d in dictionaries]
    words, text, longest = map(max, zip(*sizes, strict=True))
    return words, text, longest
