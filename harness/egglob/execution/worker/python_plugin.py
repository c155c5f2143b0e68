"""Load a Python entry into the worker."""

import builtins
import pkgutil
import sys
import traceback
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from egglob.execution.signature import Signature
from egglob.execution.worker.importing import import_main, put_on_path, withhold
from egglob.execution.worker.plugins import LoadError, Plugin, flush_output


class _Loader:
    """What the two kinds of Python entry share."""

    def __init__(
        self, folder: str, main: str, withheld: Collection[str], tool: Sequence[Any]
    ) -> None:
        """`tool` is the name of a class in python_tools.py, and then its arguments."""
        self._folder, self._main, self._withheld = folder, main, withheld
        self._tool = None
        if tool:
            from egglob.execution.worker import python_tools

            self._tool = getattr(python_tools, tool[0])(*tool[1:])

    def _with_tool(self, plugin: Plugin) -> Plugin:
        return self._tool.attach(plugin, self._folder) if self._tool else plugin

    def describe(self, error: BaseException) -> str:
        """The traceback from the entry's first frame on, with paths relative to the entry."""
        if isinstance(error, LoadError):
            return str(error)
        if self._tool:
            self._tool.on_exception(error)
        frames = error.__traceback__
        while frames and not frames.tb_frame.f_code.co_filename.startswith(self._folder):
            frames = frames.tb_next
        lines = traceback.format_exception(type(error), error, frames)
        return "".join(lines).replace(f"{self._folder}/", "").rstrip()


class PythonLoader(_Loader):
    """Imports a Python entry, and wraps its function in the game's adapter."""

    flush = staticmethod(flush_output)

    def __init__(
        self,
        folder: str,
        main: str,
        signature: Signature,
        memory: Mapping[str, memoryview],
        withheld: Collection[str] = (),
        tool: Sequence[Any] = (),
    ) -> None:
        super().__init__(folder, main, withheld, tool)
        self._signature, self._memory = signature, memory
        self._adapter = pkgutil.resolve_name(signature.python_adapter)

    def load(self) -> Plugin:
        sys.argv, name = [self._main], self._signature.name
        withhold(self._withheld, self._folder)
        if self._main.endswith(".py"):
            function = getattr(import_main(Path(self._folder), self._main), name, None)
        else:
            sys.path.insert(0, self._folder)
            function = pkgutil.resolve_name(self._main)
        if not callable(function):
            raise LoadError(f"{self._main} defines no function named {name}")
        return self._with_tool(self._adapter(function, self._signature, self._memory))


class Script(_Loader):
    """A Python entry that is a whole program. Loading compiles it, and runs none of its code."""

    def load(self) -> Plugin:
        path = Path(self._folder, self._main)
        self._code = compile(path.read_bytes(), path, "exec", dont_inherit=True)
        sys.argv = [str(path)]
        withhold(self._withheld, self._folder)
        put_on_path(Path(self._folder), self._main)
        return self._with_tool(self)

    def prepare(self, *arguments: int) -> None:
        """Do nothing: a program has no arguments."""

    def call(self, *arguments: int) -> int:
        module = sys.modules["__main__"] = ModuleType("__main__")
        vars(module).update(__file__=sys.argv[0], __builtins__=builtins)
        exec(self._code, vars(module))
        return 0
