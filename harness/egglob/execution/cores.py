"""Give each job a core of its own."""

import contextlib
import os
import platform
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import psutil

from egglob.execution.machine import cache_folder
from egglob.output.files import locked


@contextlib.contextmanager
def pinned(cores: set[int]) -> Iterator[None]:
    """Hold this thread, and what it starts meanwhile, to these cores."""
    if sys.platform != "linux":
        yield
        return
    thread = threading.get_native_id()
    before = os.sched_getaffinity(thread)
    os.sched_setaffinity(thread, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(thread, before)


def usable_cores() -> set[int]:
    return os.sched_getaffinity(0) if sys.platform == "linux" else set(range(os.cpu_count() or 1))


@contextlib.contextmanager
def claim_core() -> Iterator[int | None]:
    """A core that no other job of this user has, in any process; if none is free, a shared one."""
    if sys.platform != "linux":
        yield None
        return
    # The scheduler has already found us a quiet core, so begin there.
    here = psutil.Process(threading.get_native_id()).cpu_num()
    allowed = usable_cores()
    cores = sorted(allowed, key=lambda core: (_is_second_thread(core, allowed), core != here, core))
    with contextlib.ExitStack() as held:
        for core in cores:
            token = cache_folder() / "cores" / f"{platform.node()}-{core}"
            token.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(BlockingIOError):
                held.enter_context(locked(token))
                break
        else:
            core = cores[0]
        yield core


def _is_second_thread(core: int, allowed: set[int]) -> bool:
    """Two hardware threads of one core slow each other, so second threads are used last."""
    try:
        siblings = Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list")
        first = int(siblings.read_text().replace("-", ",").split(",")[0])
    except (OSError, ValueError):
        return False
    return first != core and first in allowed
