"""Call an entry with plain values, which its signature says how to lay in its memory."""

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
    """What the entry gave back can't be read as moves. The message says why."""


def memory_for(signature: Signature) -> Memory:
    arguments = [
        Region(region_of(place), _REGION_BYTES, writable=kind == "slots")
        for place, kind in enumerate(signature.parameters)
        if kind in ("bytes", "slots")
    ]
    return Memory([*arguments, DEFECT, STORAGE])


class Caller:
    def __init__(self, solver: Solver, signature: Signature) -> None:
        self._solver, self._kinds = solver, signature.parameters
        self._places = [place for place, kind in enumerate(self._kinds) if kind != "storage"]
        self._defect = solver.memory[DEFECT.name]

    def __call__(self, *values: Any) -> int:
        """Call the entry, with a value for each parameter but the storage.

        Lists are filled in place.
        """
        given = list(zip(self._places, values, strict=True))
        arguments = [self._solver.address[STORAGE.name]] * len(self._kinds)
        for place, value in given:
            arguments[place] = (
                int(value) if self._kinds[place] == "long" else self._lay(place, value)
            )
        self._defect[0] = 0
        result = self._solver.call(*arguments)
        if self._defect[0]:
            raise BadOutputError(bytes(self._defect).partition(b"\0")[0].decode(errors="replace"))
        for place, value in given:
            if self._kinds[place] == "slots":
                value[:] = self._read_slots(place, len(value))
        return result

    def _lay(self, place: int, value: Any) -> int:
        """Write an argument into the entry's memory.

        Returns its address for C, or length for Python.
        """
        kind, solver = self._kinds[place], self._solver
        if len(value) > (most := MOST_BYTES if kind == "bytes" else MOST_SLOTS):
            raise ValueError(f"an argument is limited to {most:,} {kind}, not {len(value):,}")
        region = solver.memory[region_of(place)]
        content = bytes(value) + b"\0" if kind == "bytes" else bytes(_LONG * len(value))
        # Slots end at a guard page, so the first one too many is a crash.
        start = 0 if kind == "bytes" else len(region) - len(content)
        region[start : start + len(content)] = content
        return solver.address[region_of(place)] + start if solver.native else len(value)

    def _read_slots(self, place: int, count: int) -> list[int]:
        longs = self._solver.memory[region_of(place)].cast("l")
        if self._solver.native:
            return longs[len(longs) - count :].tolist()
        return longs[1 : 1 + count].tolist()[: max(0, longs[0])]  # Python's list may have been cut
