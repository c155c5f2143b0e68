"""Keep the build cache within its bounds, by removing what has gone longest unused."""

import contextlib
import math
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from egglob.errors import InputError
from egglob.model import MEGABYTE
from egglob.output.files import locked

DEFAULT_MB = 1024
MOST_BUILDS = 2000  # each is measured at every trim

_EVERY_S = 60  # between trims, unless a new build is large
_LARGE = MEGABYTE
_STAMP = ".trimmed"


@contextlib.contextmanager
def in_use(build: Path) -> Iterator[None]:
    """Keep a build's folder from being removed meanwhile, by this judge or any other."""
    while True:
        for damaged in filter(Path.is_file, (build.parent, build)):
            damaged.unlink(missing_ok=True)
        build.mkdir(parents=True, exist_ok=True)
        with contextlib.ExitStack() as held:
            with contextlib.suppress(FileNotFoundError):
                held.enter_context(locked(build, patience_s=math.inf, shared=True))
            if build.is_dir():  # or else it was removed as we waited
                yield
                return


def note_use(build: Path, is_new: bool) -> None:
    """Mark a build as the most recent, and make room for it if it is new."""
    stamp, most_bytes = build.with_name(_STAMP), _most_bytes()
    with contextlib.suppress(OSError):  # the cache may be read-only
        os.utime(build, ns=(time.time_ns(),) * 2)  # the kernel's own stamp moves only in ticks
        is_due = not stamp.exists() or time.time() - stamp.stat().st_mtime > _EVERY_S
        if is_new and (is_due or _size_of(build) > _LARGE):
            stamp.touch()
            _trim(build, most_bytes)


def _most_bytes() -> int:
    written = os.environ.get("EGGLOB_CACHE_MB", "").strip() or str(DEFAULT_MB)
    if not written.isdecimal():
        raise InputError(f"EGGLOB_CACHE_MB must be a whole number of megabytes, not {written!r}")
    return int(written) * MEGABYTE


def _trim(newest: Path, most_bytes: int) -> None:
    """Remove the least recently used builds that pass the bounds, except those in use."""
    used_at = {}
    for build in newest.parent.glob("[!.]*"):
        with contextlib.suppress(OSError):  # another judge may be trimming too
            used_at[build] = build.stat().st_mtime_ns
    size = 0
    for count, build in enumerate(sorted(used_at, key=used_at.__getitem__, reverse=True), 1):
        size += _size_of(build) if size <= most_bytes else 0
        if build != newest and (size > most_bytes or count > MOST_BUILDS):
            with contextlib.suppress(OSError), locked(build):
                shutil.rmtree(build)


def _size_of(build: Path) -> int:
    size = 0
    for folder, _, names in os.walk(build):
        with contextlib.suppress(OSError):
            size += sum(512 * Path(folder, name).lstat().st_blocks for name in names)
    return size
