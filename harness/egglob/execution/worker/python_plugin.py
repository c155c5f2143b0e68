"""Load a Python entry into the worker."""

import pkgutil
import sys
import traceback
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from egglob.execution.signature import Signature
from egglob.execution.worker.importing import import_main, withhold
from egglob.execution.worker.plugins import LoadError, Plugin, flush_output


class PythonLoader:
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
        """`tool` is the name of a class in python_tools.py, and then its arguments."""
        self._folder, self._main, self._signature = folder, main, signature
        self._memory, self._withheld = memory, withheld
        self._adapter = pkgutil.resolve_name(signature.python_adapter)
        self._tool = None
        if tool:
            from egglob.execution.worker import python_tools

            self._tool = getattr(python_tools, tool[0])(*tool[1:])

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
        plugin: Plugin = self._adapter(function, self._signature, self._memory)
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
