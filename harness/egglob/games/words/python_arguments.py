"""Inside a worker: hand a puzzle to a Python entry, and put its answer in shared memory."""

import ctypes
import gc
import json
import operator
import reprlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from egglob.execution.signature import Signature
from egglob.execution.worker.protocol import STORAGE

GRID_BYTES = 512
_BLANKS = (None,) * 4096


class PythonAdapter(ABC):
    """Builds a word game's Python arguments from shared memory, and writes the reply there."""

    slots: str  # the name of the argument that takes the answer

    def __init__(
        self, solver: Callable[..., object], _: Signature, memory: Mapping[str, memoryview]
    ) -> None:
        self._solver, self._memory = solver, memory
        self._storage = memory["storage"][: STORAGE.size]
        self._dictionary: tuple[str, ...] = ()
        self._retired: tuple[str, ...] = ()
        self._found: list[Any] = []

    @abstractmethod
    def first_arguments(self, grid: bytearray) -> tuple[object, object]:
        """The entry's first two arguments. What `grid` holds after the call is the final grid."""

    def prepare(self, changed: int, text_bytes: int, *_: int) -> None:
        # An entry may hold the last dictionary into its next call. It must not pay to free it.
        self._retired = self._dictionary if changed else ()
        if changed:
            text = str(self._memory["dictionary"][:text_bytes], "ascii")
            self._dictionary = tuple(text.split("\0")[:-1])
            _hide_from_collector(self._dictionary)
        # In parts, since Python sets aside what a slice replaces, and new pages for that are slow.
        found, size = self._found, len(self._dictionary)
        del found[size:]
        for start in range(0, size, len(_BLANKS)):
            found[start : start + len(_BLANKS)] = _BLANKS[: size - start]

    def call(self, grid_bytes: int, *_: int) -> int:
        """Call the entry. Write [grid, count, claims, defect] as JSON, and return its length."""
        grid = bytearray(self._memory["grid"][:grid_bytes])
        words = self._dictionary
        returned = self._solver(
            *self.first_arguments(grid), len(words), words, self._found, self._storage
        )

        cubes, room = grid[:GRID_BYTES].decode("latin-1"), self._memory["reply"]
        reply = json.dumps([cubes, *self._read(returned)]).encode()
        if len(reply) > len(room):
            reply = json.dumps([cubes, 0, [], "the claims are not from the dictionary"]).encode()
        room[: len(reply)] = reply
        return len(reply)

    def _read(self, returned: Any) -> tuple[int, list[str], str]:
        """The count, the claims and any defect, from the entry's result and its slots."""
        size = len(self._dictionary)
        if len(self._found) > size:
            grew = f"{self.slots} grew, as if appended to. It comes with dictSize slots, as in C"
            advice = f"set {self.slots}[0], {self.slots}[1] and so on, and return how many"
            return 0, [], f"{grew}: {advice}"
        if isinstance(returned, bool) or not hasattr(type(returned), "__index__"):
            return 0, [], f"returned {reprlib.repr(returned)}; return the number of words"
        count = operator.index(returned)
        if count.bit_length() > 63:
            return 0, [], "returned a count too large for a long"
        if not 0 <= count <= size:
            return count, [], ""
        if count > len(self._found):
            return count, [], f"returned {count}, but {self.slots} was cut to {len(self._found)}"
        claims = self._found[:count]
        return count, [c if isinstance(c, str) else f"<{reprlib.repr(c)}>" for c in claims], ""


def _hide_from_collector(values: tuple[str, ...]) -> None:
    """Untrack a tuple, or the next garbage collection would walk it on the entry's clock."""
    if gc.is_tracked(values):
        ctypes.pythonapi.PyObject_GC_UnTrack(ctypes.py_object(values))
