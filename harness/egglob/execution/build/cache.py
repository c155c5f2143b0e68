"""One entry's folder in the build cache. It may have been damaged, so it is checked at each use."""

import hashlib
import json
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from egglob.errors import JudgeError
from egglob.execution.resources import is_shortage
from egglob.output.files import write_atomically

_NOTES = "compiled.json"


@dataclass(frozen=True, slots=True)
class Compiled:
    """What a build found out, which is cached with its library."""

    main: str  # the file that defines the function
    warnings: str = ""
    left_out: Sequence[str] = ()  # source files


@dataclass(frozen=True, slots=True)
class CacheFolder:
    path: Path
    files: Mapping[str, bytes] = field(repr=False)  # what `sources` should hold

    @property
    def sources(self) -> Path:
        return self.path / "sources"

    @property
    def libraries(self) -> Path:
        """The folder of built libraries. Each is named by its hash, so that damage shows."""
        return self.path / "libraries"

    def restore_sources(self) -> None:
        """Make the folder of sources hold exactly `files`."""
        for folder in (self.sources, self.libraries):
            if folder.is_file():
                folder.unlink(missing_ok=True)
        for path in self._unexpected_paths():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
        for name in self._damaged_sources():
            write_atomically(self.sources / name, self.files[name])

    def library(self) -> tuple[Path, Compiled] | None:
        """The cached library and its notes, or None if they are missing or damaged."""
        try:
            compiled = Compiled(**json.loads(_read(self.path / _NOTES) or b""))
        except (ValueError, TypeError):
            return None
        whole = (path for path in sorted(self.libraries.glob("*.so")) if _is_whole(path))
        return next(((path, compiled) for path in whole), None)

    def add_library(self, content: bytes, compiled: Compiled) -> tuple[Path, Compiled]:
        path = self.libraries / _name_for(content)
        _replace(self.path / _NOTES, json.dumps(asdict(compiled)).encode())
        _replace(path, content)
        return path, compiled

    def require_whole(self, library: Path | None = None) -> None:
        """Raise JudgeError if the sources or this library have been changed."""
        compiled = library and library.parent == self.libraries
        if self._damaged_sources() or (library and compiled and not _is_whole(library)):
            raise JudgeError(f"the build cache changed while in use ({self.path}); run again")

    def require_executable(self) -> None:
        """Raise JudgeError if no library can be loaded from the cache's file system."""
        if os.statvfs(self.path).f_flag & os.ST_NOEXEC:
            raise JudgeError(
                f"the build cache ({self.path.parents[1]}) is mounted noexec, so no library can be"
                " loaded from it; set EGGLOB_CACHE_DIR to a folder elsewhere"
            )

    def _damaged_sources(self) -> list[str]:
        return [
            name for name, content in self.files.items() if _read(self.sources / name) != content
        ]

    def _unexpected_paths(self) -> list[Path]:
        top = str(self.sources)  # as text, since paths are slow when folders are deep
        files, folders = {f"{top}/{name}" for name in self.files}, {top}
        for place in files:
            while (place := place.rpartition("/")[0]) not in folders:
                folders.add(place)
        return [
            Path(child)
            for folder in filter(os.path.isdir, folders)
            for child in list(os.scandir(folder))
            if not child.name.startswith(".")  # another judge may be writing a hidden file
            and child.path not in (folders if child.is_dir() else files)
        ]


def _replace(path: Path, content: bytes) -> None:
    shutil.rmtree(path, ignore_errors=True)  # in case a folder has taken its place
    write_atomically(path, content)


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError as error:
        if is_shortage(error):
            raise
        return None


def _name_for(library: bytes) -> str:
    return f"{hashlib.sha256(library).hexdigest()}.so"


def _is_whole(library: Path) -> bool:
    return library.name == _name_for(_read(library) or b"")
