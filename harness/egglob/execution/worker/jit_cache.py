"""Keep what Numba compiled while an entry loaded, for the entry's next load.

The worker gets a copy in its scratch folder. The judge takes that back before any puzzle is shown,
so nothing that an entry learns from a puzzle outlives its process.

Numba compiles the values of globals in, and they may come from params and rules. So each set of
those has its own cache, unless the entry says that one serves all.

Compiling takes time and memory that a cached load does not. So a cache serves only the limits
that it was made under, and a verdict is the same with it as without.
"""

import contextlib
import shutil
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from egglob.model import Rules, digest_of
from egglob.output.files import staged

FOLDER = "numba-cache"
SERVES_ALL = "any-settings"  # an entry creates this file to share one cache among all settings


class JitCache:
    def __init__(
        self, build_folder: Path, settings: Mapping[str, str], rules: Rules, scratch: Path
    ) -> None:
        """Unpack the stored cache, if there is one, into a worker's scratch folder."""
        limits = [float(rules.load_limit_s), rules.memory_mb]
        self._own, self._common = (
            build_folder / f"numba-{digest_of([served, limits])[:32]}.zip"
            for served in (settings, SERVES_ALL)
        )
        self._copy = scratch / FOLDER
        try:
            with zipfile.ZipFile(self._own if self._own.exists() else self._common) as archive:
                archive.extractall(self._copy)
        except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
            shutil.rmtree(self._copy, ignore_errors=True)  # without it, a load is only slower
        self._first_listing = self._listing()

    def keep_additions(self) -> None:
        """Store the worker's copy, if loading has changed it."""
        with contextlib.suppress(OSError, ValueError, OverflowError):
            if (listing := self._listing()) != self._first_listing:
                archive = self._common if (self._copy / SERVES_ALL).exists() else self._own
                # It is not compressed, since an entry can make that slow.
                with (
                    staged(archive) as draft,
                    zipfile.ZipFile(draft, "w", strict_timestamps=False) as packed,
                ):
                    for path in listing:
                        packed.write(path, path.relative_to(self._copy))

    def _listing(self) -> dict[Path, int]:
        return {path: path.lstat().st_mtime_ns for path in self._copy.rglob("*")}
