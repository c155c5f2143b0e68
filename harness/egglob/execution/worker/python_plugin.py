"""Load a Python entry into the worker."""

import pkgutil
import sys
import traceback
from collections.abc import Collection, Mapping
from pathlib import Path

from egglob.execution.signature import Signature
from egglob.execution.worker.importing import import_main, withhold
from egglob.execution.worker.plugins import LoadError, Plugin, flush_output

_PROFILED = "egglob.execution.worker.profiled:Profiled"


class PythonLoader:
    flush = staticmethod(flush_output)

    def __init__(
        self,
        folder: str,
        main: str,
        signature: Signature,
        memory: Mapping[str, memoryview],
        profile_to: str = "",
        withheld: Collection[str] = (),
    ) -> None:
        self._withheld = withheld
        self._folder, self._main, self._signature = folder, main, signature
        self._memory, self._profile_to = memory, profile_to
        self._adapter = pkgutil.resolve_name(signature.python_adapter)
        self._profiled = profile_to and pkgutil.resolve_name(_PROFILED)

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
        return self._profiled(plugin, self._folder, self._profile_to) if self._profiled else plugin

    def describe(self, error: BaseException) -> str:
        return describe(error, self._folder)


def describe(error: BaseException, folder: str) -> str:
    """The traceback from the entry's first frame on, with paths relative to the entry."""
    if isinstance(error, LoadError):
        return str(error)
    frames = error.__traceback__
    while frames and not frames.tb_frame.f_code.co_filename.startswith(folder):
        frames = frames.tb_next
    lines = traceback.format_exception(type(error), error, frames)
    return "".join(lines).replace(f"{folder}/", "").rstrip()
