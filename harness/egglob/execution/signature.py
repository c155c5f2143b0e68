"""The function that a game's entries offer."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Signature:
    """In C it returns a long."""

    name: str
    parameters: tuple[str, ...]  # at most six, each "long" or "pointer"
    header: str  # the path of its C header
    #: `module:Class` that calls a Python entry; see plugins.Plugin. Without one, the entry gets
    #: the same integers as native code.
    python_adapter: str = ""
