"""Inside a worker: run a Python entry's calls under cProfile."""

import cProfile
import json
from pathlib import Path
from types import CodeType

from egglob.execution.worker.plugins import Plugin


class Profiled:
    def __init__(self, plugin: Plugin, folder: str, file: str) -> None:
        self._plugin, self._folder, self._file = plugin, f"{folder}/", Path(file).absolute()
        self._profile = cProfile.Profile(builtins=False)  # whose time is then their caller's

    def prepare(self, *arguments: int) -> None:
        self._plugin.prepare(*arguments)

    def call(self, *arguments: int) -> int:
        try:
            return self._profile.runcall(self._plugin.call, *arguments)
        finally:
            self._save()

    def _save(self) -> None:
        """After every call, since a worker is never told of its end."""
        rows = [
            (
                f"{code.co_name} ({code.co_filename.removeprefix(self._folder)}"
                f":{code.co_firstlineno})",
                *(its.inlinetime, its.totaltime, its.callcount),
            )
            for its in self._profile.getstats()
            if isinstance(code := its.code, CodeType) and code.co_filename.startswith(self._folder)
        ]
        self._file.write_text(json.dumps(rows))
