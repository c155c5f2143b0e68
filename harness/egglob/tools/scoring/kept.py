"""What a process keeps from one candidate to the next. Any thread may ask for it."""

import contextlib
import functools
import os
import stat
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path

from egglob.execution.machine import cache_folder
from egglob.execution.sandbox.scratch import PREFIX, scratch_folder, sweep
from egglob.judging.local import LocalCores, local_cores
from egglob.model import MEGABYTE, Plan, Source
from egglob.tools.practice import practice_plan

_MOST = 4  # plans
_MOST_BYTES = 64 * MEGABYTE  # of a build

_last = threading.local()
_lock = threading.Lock()
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)


def plan_for(contest: Path | None, game: str | None) -> Plan:
    """The plan, read again only if one of its files has changed."""
    with _lock:
        return _reading(contest and contest.absolute(), game).plan()


def place_for(mode: str, private: tuple[str, ...]) -> LocalCores:
    with _lock:
        return _place(mode, private, cache_folder())


@contextlib.contextmanager
def build_folder(source: Source) -> Iterator[Path]:
    """A folder for one call's build, since the cache would keep every candidate for ever.

    A thread remembers what was in its last one, so that a search of params builds once. Numba
    knows a file by its path and its time, so both are kept.
    """
    parent = cache_folder() / "candidates"
    if getattr(_last, "key", None) != (key := (source.digest, parent, os.getpid())):
        _last.key, _last.path, _last.files = key, parent / f"{PREFIX}{uuid.uuid4().hex}", {}
    sweep(parent)
    with scratch_folder(_last.path) as folder:
        for path, (content, time_ns) in _last.files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            os.utime(path, ns=(time_ns, time_ns))
        yield folder
        files = {path: path.stat() for path in folder.rglob("*") if path.is_file()}
        if sum(its.st_size for its in files.values()) <= _MOST_BYTES:
            _last.files = {
                path: (path.read_bytes(), its.st_mtime_ns) for path, its in files.items()
            }


class _Reading:
    def __init__(self, contest: Path | None, game: str | None) -> None:
        self._read = functools.partial(practice_plan, contest, game)
        self._named = [contest, *contest.glob("*.sqlite*")] if contest else []  # a run's too
        self._renew()

    def plan(self) -> Plan:
        if self._stamps != self._stamps_now():
            self._renew()
        return self._plan

    def _renew(self) -> None:
        self._plan = self._read()
        self._stamps = self._stamps_now()

    def _stamps_now(self) -> list[object]:
        return [_stamp(path) for path in (*map(Path, self._plan.private_paths), *self._named)]


def _stamp(path: Path) -> object:
    """What changes with a file. A folder has none, since candidates may come and go in it."""
    with contextlib.suppress(OSError):
        if stat.S_ISREG((status := path.stat()).st_mode):
            return status.st_ino, status.st_size, status.st_ctime_ns
    return None


_reading = functools.lru_cache(_MOST)(_Reading)


@functools.lru_cache(_MOST)
def _place(mode: str, private: tuple[str, ...], _cache: Path) -> LocalCores:
    return local_cores(None, mode, private)
