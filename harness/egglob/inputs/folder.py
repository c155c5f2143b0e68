"""Track the files that a contest file names, and read each only once."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from egglob.inputs.text import locate

T = TypeVar("T")


class ContestFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        #: Every path that the contest has named. No entry may read these.
        self.private = {path}
        self._read: dict[object, Any] = {}

    def locate(self, name: str) -> Path:
        path = locate(name, self.path)
        self.private.add(path)
        return path

    def private_paths(self) -> tuple[str, ...]:
        """Each path as it was named, since a link may be changed, and where it now leads."""
        named = [str(path.absolute()) for path in self.private]
        return tuple({*named, *map(os.path.realpath, named)})

    def read_once(self, reader: Callable[..., T], path: Path, **options: object) -> T:
        key = (reader, path, *options.items())
        if key not in self._read:
            self.private.add(path)
            self._read[key] = reader(path, **options)
        content: T = self._read[key]
        return content
