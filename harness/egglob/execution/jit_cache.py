"""Keep what Numba compiled while an entry loaded, for the entry's next load.

The worker gets a copy in its scratch folder. The judge takes that back before any puzzle is shown,
so nothing that an entry learns from a puzzle outlives its process.
"""

import contextlib
import shutil
import tempfile
import zipfile
from pathlib import Path

from egglob.execution.build import Build

FOLDER = "numba-cache"


class JitCache:
    def __init__(self, build: Build, scratch: Path) -> None:
        """Lend the cache to the worker that owns `scratch`."""
        self._archive, self._copy = build.folder / f"{FOLDER}.zip", scratch / FOLDER
        with contextlib.suppress(OSError, zipfile.BadZipFile):  # without it, a load is only slower
            shutil.unpack_archive(self._archive, self._copy)
        self._lent = self._listing()

    def keep_additions(self) -> None:
        with contextlib.suppress(OSError, ValueError):
            if self._listing() != self._lent:
                with tempfile.TemporaryDirectory(dir=self._archive.parent) as staging:
                    archive = shutil.make_archive(f"{staging}/new", "zip", self._copy)
                    Path(archive).replace(self._archive)

    def _listing(self) -> dict[Path, int]:
        return {path: path.lstat().st_mtime_ns for path in self._copy.rglob("*")}
