"""The function that a game's entries offer."""

from pathlib import Path
from typing import Literal, NamedTuple

#: long; const char *, read-only; long *, to fill; privStorage; and any other pointer.
Parameter = Literal["long", "bytes", "slots", "storage", "pointer"]


class Signature(NamedTuple):
    """The name and parameters of a game's function. In C it returns a long."""

    name: str
    parameters: tuple[Parameter, ...]  # at most six
    header: str | Path  # its C header, egglob.h; "" for none
    #: `module:Class` that calls a Python entry; see plugins.Plugin. A "pointer" needs its own.
    python_adapter: str = "egglob.execution.worker.python_call:PythonCall"

    @property
    def is_program(self) -> bool:
        """Whether an entry is a whole program, which reads its input and prints its answer."""
        return self.name == "main"

    @property
    def linkage_advice(self) -> str:
        cure = f'declare it extern "C", or #include "{Path(self.header).name}"'
        return f"{self.name} has C++ linkage: {cure}"


PROGRAM = Signature("main", (), "")
