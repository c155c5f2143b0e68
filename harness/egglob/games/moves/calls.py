"""Call an entry with plain values, which are copied into its memory as its signature says."""

from array import array
from typing import Any

from egglob.execution.signature import Signature
from egglob.execution.worker.protocol import STORAGE, Memory, Region
from egglob.execution.worker.python_call import DEFECT, region_of
from egglob.games.interface import Solver

MOST_BYTES, MOST_SLOTS = 32_000, 4_000  # of one argument
_REGION_BYTES = 2**15
_LONG = array("l").itemsize


class BadOutputError(Exception):
    """The entry's output can't be read as moves. The message says why."""


def memory_for(signature: Signature) -> Memory:
    arguments = [
        Region(region_of(index), _REGION_BYTES, writable=kind == "slots")
        for index, kind in enumerate(signature.parameters)
        if kind in ("bytes", "slots")
    ]
    return Memory([*arguments, DEFECT, STORAGE])


class Caller:
    def __init__(self, solver: Solver, signature: Signature) -> None:
        self._solver, self._kinds = solver, signature.parameters
        self._indexes = [index for index, kind in enumerate(self._kinds) if kind != "storage"]
        self._defect = solver.memory[DEFECT.name]

    def __call__(self, *values: Any) -> int:
        """Call the entry with a value for each parameter but the storage, and fill any lists."""
        given = list(zip(self._indexes, values, strict=True))
        arguments = [self._solver.address[STORAGE.name]] * len(self._kinds)
        for index, value in given:
            is_long = self._kinds[index] == "long"
            arguments[index] = int(value) if is_long else self._write_argument(index, value)
        self._defect[0] = 0
        result = self._solver.call(*arguments)
        if self._defect[0]:
            raise BadOutputError(bytes(self._defect).partition(b"\0")[0].decode(errors="replace"))
        for index, value in given:
            if self._kinds[index] == "slots":
                value[:] = self._read_slots(index, len(value))
        return result

    def _write_argument(self, index: int, value: Any) -> int:
        """Copy an argument to the entry's memory. Return its address, or for Python its length."""
        kind, solver = self._kinds[index], self._solver
        if len(value) > (most := MOST_BYTES if kind == "bytes" else MOST_SLOTS):
            raise ValueError(f"an argument is limited to {most:,} {kind}, not {len(value):,}")
        region = solver.memory[region_of(index)]
        content = bytes(value) + b"\0" if kind == "bytes" else bytes(_LONG * len(value))
        # Slots end at a guard page, so the first one too many is a crash.
        start = 0 if kind == "bytes" else len(region) - len(content)
        region[start : start + len(content)] = content
        return solver.address[region_of(index)] + start if solver.native else len(value)

    def _read_slots(self, index: int, count: int) -> list[int]:
        longs = self._solver.memory[region_of(index)].cast("l")
        if self._solver.native:
            return longs[len(longs) - count :].tolist()
        return longs[1 : 1 + count].tolist()[: max(0, longs[0])]  # Python's list may have been cut
