"""Inside a worker: call a Python entry with the bytes and the lists that C's pointers stand for."""

import operator
import reprlib
from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from egglob.execution.signature import Signature
from egglob.execution.worker.protocol import STORAGE, Region

DEFECT = Region("defect", 1024)  # what is malformed in the answer, as text that ends at a NUL


def region_of(place: int) -> str:
    """The name of the region that holds an argument."""
    return f"argument-{place}"


class PythonCall:
    """Calls a Python entry. The judge passes a length in place of each pointer."""

    def __init__(
        self,
        function: Callable[..., object],
        signature: Signature,
        memory: Mapping[str, memoryview],
    ) -> None:
        self._function, self._memory, self._kinds = function, memory, signature.parameters
        self._storage = memory[STORAGE.name][: STORAGE.size]
        self._lists = [place for place, kind in enumerate(self._kinds) if kind == "slots"]

    def prepare(self, *_: int) -> None:
        """Do nothing: these arguments are small enough to be made during the call."""

    def call(self, *numbers: int) -> int:
        arguments: list[Any] = []
        for place, kind in enumerate(self._kinds):
            if kind == "bytes":
                arguments.append(bytes(self._memory[region_of(place)][: numbers[place]]))
            elif kind == "slots":
                arguments.append([0] * numbers[place])
            else:
                arguments.append(self._storage if kind == "storage" else numbers[place])
        returned: Any = self._function(*arguments)

        if not _is_long(returned):
            return self._report_defect(
                f"returned {reprlib.repr(returned)}, not a whole number of 64 bits"
            )
        for place in self._lists:
            if defect := _defect_of(arguments[place], numbers[place]):
                return self._report_defect(defect)
            filled = array("l", [len(arguments[place]), *arguments[place]])
            self._memory[region_of(place)].cast("l")[: len(filled)] = filled
        return operator.index(returned)

    def _report_defect(self, defect: str) -> int:
        text = defect.encode(errors="backslashreplace")[: DEFECT.size - 1] + b"\0"
        self._memory[DEFECT.name][: len(text)] = text
        return 0


def _defect_of(items: Sequence[object], slots: int) -> str:
    """Why this list can't be copied to an array of `slots` longs, or ""."""
    if len(items) > slots:
        grew = f"the list grew, as if appended to. Its length is {slots:,} from the start, as in C"
        return f"{grew}: set its items, and return how many"
    try:
        array("l", items)  # type: ignore[type-var]
    except (TypeError, OverflowError):
        slot, item = next(pair for pair in enumerate(items) if not _is_long(pair[1]))
        return f"slot {slot} of the list holds {reprlib.repr(item)}, not a whole number of 64 bits"
    return ""


def _is_long(value: Any) -> bool:
    whole = hasattr(type(value), "__index__") and not isinstance(value, bool)
    return whole and -(2**63) <= operator.index(value) < 2**63
