"""Inside a worker: hand a puzzle to a Python entry, and put its answer in shared memory."""

import json
import operator
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

STORAGE_BYTES = 20 * 2**20

_APPENDED = (
    "wordsFound grew, as if appended to. It comes with dictSize slots, as in C:"
    " set wordsFound[0], wordsFound[1] and so on, and return how many"
)


class PythonCall:
    def __init__(self, solver: Callable[..., object], memory: Mapping[str, memoryview]) -> None:
        self._solver, self._memory = solver, memory
        self._storage = memory["storage"][:STORAGE_BYTES]
        self._dictionary: tuple[str, ...] = ()
        self._blanks: tuple[None, ...] = ()
        self._found: list[Any] = []

    def prepare(self, changed: int, text_bytes: int, *_: int) -> None:
        if changed:
            text = str(self._memory["dictionary"][:text_bytes], "ascii")
            self._dictionary = tuple(text.split("\0")[:-1])
            self._blanks = (None,) * len(self._dictionary)
        self._found[:] = self._blanks

    def call(self, dimension: int, *_: int) -> int:
        """Returns the length of the JSON in the reply region: [grid, count, claims, defect]."""
        grid = bytearray(self._memory["grid"][: dimension * dimension])
        size = len(self._dictionary)
        returned = self._solver(dimension, grid, size, self._dictionary, self._found, self._storage)

        cubes, room = grid[:100].decode("latin-1"), self._memory["reply"]
        reply = json.dumps([cubes, *self._read(returned)]).encode()
        if len(reply) > len(room):
            reply = json.dumps([cubes, 0, [], "the claims are not from the dictionary"]).encode()
        room[: len(reply)] = reply
        return len(reply)

    def _read(self, returned: Any) -> tuple[int, list[str], str]:
        size = len(self._dictionary)
        if len(self._found) > size:
            return 0, [], _APPENDED
        if isinstance(returned, bool) or not hasattr(type(returned), "__index__"):
            return 0, [], f"returned {reprlib.repr(returned)}; return the number of words found"
        count = operator.index(returned)
        if count.bit_length() > 63:
            return 0, [], "returned a count too large for a long"
        if not 0 <= count <= size:
            return count, [], ""
        if count > len(self._found):
            return count, [], f"returned {count}, but wordsFound was cut to {len(self._found)}"
        claims = self._found[:count]
        return count, [c if isinstance(c, str) else f"<{reprlib.repr(c)}>" for c in claims], ""
