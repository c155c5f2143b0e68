"""Put a puzzle and its dictionary into an entry's memory, call it, and read back its answer."""

import json
import mmap
import weakref
from collections.abc import Callable, Collection, Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from egglob.execution.worker.protocol import STORAGE, Memory, Region
from egglob.games.interface import Solver
from egglob.games.words.dictionary import Dictionary, dictionary_of, spans, text_of
from egglob.games.words.python_arguments import GRID_BYTES
from egglob.model import Answer, Attachment, Puzzle

_POINTER = np.dtype(np.uintp)
_GRID = Region("grid", GRID_BYTES)
_USUAL_CLAIMS = 8192  # twice the words of the best boards
_READ_AHEAD = 64  # bytes after the last word, for code that reads a word in wide loads

# The CPU time that Python's arguments may take to prepare, about ten times what they do take.
_ALLOWANCE_NS = 5_000_000
_ALLOWANCE_NS_PER_NEW_WORD = 1500
_ALLOWANCE_NS_PER_OLD_WORD = 500  # to free it
_ALLOWANCE_NS_PER_SLOT = 50
# The most memory that they take for two dictionaries, as objects, slots and text.
_BYTES_PER_WORD, _BYTES_PER_LETTER = 180, 3

_sizes: weakref.WeakKeyDictionary[Attachment, tuple[int, int, int]] = weakref.WeakKeyDictionary()


class FirstArguments(NamedTuple):
    """The first two arguments of a native call. The other four are alike in every word game."""

    first: int
    second: int
    extra: bytes = b""  # to write after the grid and its NUL
    words_at: Mapping[int, str] = MappingProxyType({})  # pointers that count as claims


class NativeCaller:
    """Plays puzzles on a compiled entry, which gets an array of pointers to the words."""

    @staticmethod
    def memory(lists: Collection[Attachment], fewest_words: int) -> Memory:
        words, text, _ = _largest_sizes(lists)
        # Two copies, used in turn, so that a pointer into the last dictionary shows as stale.
        copies = Region("dictionary", 2 * (text + _READ_AHEAD), writable=False)
        pointers = Region("pointers", (words + 1) * _POINTER.itemsize, writable=False)
        spare = max(0, fewest_words - _USUAL_CLAIMS) * _POINTER.itemsize
        found = Region("found", words * _POINTER.itemsize, untouched=spare)
        return Memory([_GRID, copies, pointers, found, STORAGE])

    def __init__(self, solver: Solver, first: Callable[[str, int], FirstArguments]) -> None:
        self._solver, self._first_arguments = solver, first
        self._loaded: object = None
        self._held: Dictionary | None = None  # so that it stays unpacked
        self._found = np.frombuffer(solver.memory["found"], np.uint8)
        self._used = 0  # bytes of it, in whole pages
        self._copy = 1
        self._pointers = np.zeros(0, _POINTER)  # our own, which the entry can't reach

    def play(self, puzzle: Puzzle) -> Answer:
        memory, address = self._solver.memory, self._solver.address
        dictionary = dictionary_of(puzzle)
        if self._loaded != (puzzle.attachment, puzzle.sample):
            self._loaded = (puzzle.attachment, puzzle.sample)
            self._write_dictionary(dictionary)
        size = len(dictionary.words)
        # The slots end at a guard page, so the first one too many is a crash.
        first_slot = len(self._found) - size * _POINTER.itemsize
        self._clear_slots(first_slot)
        given = self._first_arguments(puzzle.grid, address["grid"])
        _write_grid(self._solver, puzzle, given.extra)

        count = self._solver.call(
            given.first,
            given.second,
            size,
            address["pointers"],
            address["found"] + first_slot,
            address["storage"],
        )
        claims: tuple[str, ...] = ()
        if 0 < count <= size:
            pointers = self._found[first_slot:].view(_POINTER)[:count]
            claims = self._claims_at(pointers, dictionary, given.words_at)
        return Answer(str(memory["grid"][: len(puzzle.grid)], "latin-1"), count, claims)

    def _clear_slots(self, first: int) -> None:
        """Zero the slots that were touched. Zeroing all would flush the entry's cache."""
        while self._used < len(self._found) and self._solver.is_touched("found", self._used):
            self._used += mmap.PAGESIZE
        self._found[first : self._used].fill(0)

    def _write_dictionary(self, dictionary: Dictionary) -> None:
        memory = self._solver.memory
        self._copy = 1 - self._copy
        start = self._copy * len(memory["dictionary"]) // 2
        copies = np.frombuffer(memory["dictionary"], np.uint8)
        table = np.frombuffer(memory["pointers"], _POINTER)
        if self._held:  # or they are still as new
            copies.fill(0)
            table.fill(0)
        copies[start : start + len(dictionary.text)] = np.frombuffer(dictionary.text, np.uint8)
        first = _POINTER.type(self._solver.address["dictionary"] + start)
        table[: len(dictionary.words)] = self._pointers = (
            dictionary.spans[0].astype(_POINTER) + first
        )
        self._held = dictionary

    def _claims_at(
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
        copies = self._solver.memory["dictionary"]
        if 0 <= pointer - self._solver.address["dictionary"] < len(copies):
            return "<a pointer left over from an earlier dictionary>"
        return "<a pointer to other memory, such as a copy of a word>"


class PythonCaller:
    """Plays puzzles on a Python entry, through the adapter in its worker."""

    @staticmethod
    def memory(lists: Collection[Attachment]) -> Memory:
        words, text, longest = _largest_sizes(lists)
        claim = longest + len('"", ')
        regions = [
            _GRID,
            Region("dictionary", text, writable=False),
            Region("reply", 65536 + words * claim, untouched=words * claim),
            STORAGE,
        ]
        return Memory(regions, _BYTES_PER_WORD * words + _BYTES_PER_LETTER * text)

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._loaded: object = None
        self._held: Dictionary | None = None  # so that it stays unpacked
        self._words = self._retired_words = 0  # the next preparation frees the retired

    def play(self, puzzle: Puzzle) -> Answer:
        self._prepare(puzzle)
        _write_grid(self._solver, puzzle)
        return self._read(puzzle, self._solver.call(len(puzzle.grid)))

    def _prepare(self, puzzle: Puzzle) -> None:
        """Pass on any new dictionary, and let the adapter build its arguments free of charge."""
        dictionary = dictionary_of(puzzle)
        changed = self._loaded != (puzzle.attachment, puzzle.sample)
        allowance_ns = (
            _ALLOWANCE_NS
            + _ALLOWANCE_NS_PER_SLOT * self._words
            + _ALLOWANCE_NS_PER_OLD_WORD * self._retired_words
            + _ALLOWANCE_NS_PER_NEW_WORD * (len(dictionary.words) if changed else 0)
        )
        self._retired_words, self._words = self._words if changed else 0, len(dictionary.words)
        if changed:
            self._loaded, self._held = (puzzle.attachment, puzzle.sample), dictionary
            self._solver.memory["dictionary"][: len(dictionary.text)] = dictionary.text
        self._solver.prepare(changed, len(dictionary.text), allowance_ns=allowance_ns)

    def _read(self, puzzle: Puzzle, length: int) -> Answer:
        try:
            reply = json.loads(bytes(self._solver.memory["reply"][:length]))
        except (ValueError, RecursionError):
            reply = None
        match reply:
            case [str(grid), int(count), list(claims), str(defect)] if (
                count.bit_length() < 64
                and all(isinstance(claim, str) for claim in claims)
                and (grid == "" or max(grid) <= "\xff")
            ):
                return Answer(grid[:GRID_BYTES], count, tuple(claims), _encodable(defect[:500]))
        return Answer(puzzle.grid, 0, (), "the entry overwrote the judge's record of its answer")


def _write_grid(solver: Solver, puzzle: Puzzle, extra: bytes = b"") -> None:
    page = solver.memory["grid"]
    page[:] = (puzzle.grid.encode("ascii") + b"\0" + extra).ljust(len(page), b"\0")


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _largest_sizes(lists: Collection[Attachment]) -> tuple[int, ...]:
    """The most words, the most bytes of text, and the longest word."""
    for words in (words for words in lists if words not in _sizes):
        text = text_of(words)
        _sizes[words] = (words.size, len(text), int(spans(text)[1].max(initial=0)))
    return tuple(map(max, zip(*(_sizes[words] for words in lists), strict=True)))
