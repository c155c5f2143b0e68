"""What a process keeps from one candidate to the next. Any thread may ask for it."""

import contextlib
import functools
import multiprocessing.util
import os
import stat
import threading
from pathlib import Path

from egglob.execution.machine import cache_folder
from egglob.execution.sandbox.scratch import scratch_folder, sweep
from egglob.judging.local import LocalCores, local_cores
from egglob.model import Plan, Source
from egglob.tools.practice import practice_plan

_MOST = 4  # of each kind of thing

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


def builds_for(source: Source) -> "Builds":
    """A folder for its build, so that a search of params builds once."""
    with _lock:
        return _builds(source.digest, cache_folder(), os.getpid())


class Builds:
    """A folder that goes when nothing holds it, or with the process. The cache would keep all."""

    def __init__(self, parent: Path) -> None:
        parent.mkdir(parents=True, exist_ok=True)
        sweep(parent)
        cleanup = contextlib.ExitStack()
        self.path = cleanup.enter_context(scratch_folder(parent))
        # Unlike weakref's, this also runs as a worker of a process pool exits.
        multiprocessing.util.Finalize(self, cleanup.close, exitpriority=0)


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


@functools.lru_cache(_MOST)
def _builds(_digest: str, cache: Path, _process: int) -> Builds:
    return Builds(cache / "candidates")
