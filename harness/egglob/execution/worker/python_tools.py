"""Inside a worker: run a Python entry's calls under cProfile or pdb."""

import cProfile
import fcntl
import json
import pdb
import sys
from pathlib import Path
from types import CodeType
from typing import Any

from egglob.execution.sandbox.inherited import OPEN_FILES
from egglob.execution.worker.plugins import LoadError, Plugin


class Tool:
    """A plugin that wraps the entry's plugin."""

    def attach(self, plugin: Plugin, folder: str) -> Plugin:
        self._plugin, self._folder = plugin, f"{folder}/"
        return self

    def prepare(self, *arguments: int) -> None:
        self._plugin.prepare(*arguments)

    def call(self, *arguments: int) -> int:
        raise NotImplementedError

    def on_exception(self, error: BaseException) -> None:
        """Called when an exception is about to end the worker."""


class Profiling(Tool):
    def __init__(self, file: str) -> None:
        self._file = Path(file).absolute()
        self._profile = cProfile.Profile(builtins=False)  # their time goes to their callers

    def call(self, *arguments: int) -> int:
        try:
            return self._profile.runcall(self._plugin.call, *arguments)
        finally:
            self._save()  # every time, since a worker is never told of its end

    def _save(self) -> None:
        rows = [
            (
                f"{code.co_name} ({code.co_filename.removeprefix(self._folder)}"
                f":{code.co_firstlineno})",
                *(stats.inlinetime, stats.totaltime, stats.callcount),
            )
            for stats in self._profile.getstats()
            if isinstance(code := stats.code, CodeType)
            and code.co_filename.startswith(self._folder)
        ]
        self._file.write_text(json.dumps(rows))


class Debugging(Tool):
    def __init__(self, step_into: int, post_mortem: bool, is_program: bool) -> None:
        """`step_into` is the number of the call at whose start to stop, or 0."""
        self._calls_left, self._post_mortem = step_into, post_mortem
        self._streams: dict[str, Any] = {}
        if is_program:  # whose own streams will be the puzzle and its answer
            terminal = fcntl.fcntl(0, fcntl.F_DUPFD, OPEN_FILES)  # which stays open
            self._streams = {"stdin": open(terminal), "stdout": sys.stderr}  # noqa: SIM115, PTH123

    def call(self, *arguments: int) -> int:
        self._calls_left -= 1
        if self._calls_left:
            return self._plugin.call(*arguments)
        result = pdb.Pdb(skip=["egglob.*"], **self._streams).runcall(self._plugin.call, *arguments)
        if result is None:
            raise LoadError("the debugger was quit")
        return result

    def on_exception(self, error: BaseException) -> None:
        if self._post_mortem:
            (debugger := pdb.Pdb(**self._streams)).reset()
            debugger.message(repr(error))
            debugger.interaction(None, error.__traceback__)
