"""Give each heat a core of its own, and measure its speed."""

import contextlib
import os
import platform
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from egglob.execution.machine import cache_folder
from egglob.output.files import locked

_DEVICES = Path("/sys/devices")
_SLOW_BELOW = 0.85  # of the top speed; cores of one kind differ by a few percent
_PROBE_STEPS = 1500  # a fraction of a millisecond


@contextlib.contextmanager
def pinned(cores: set[int]) -> Iterator[None]:
    """Pin this thread, and whatever it starts meanwhile, to these cores."""
    thread = threading.get_native_id()
    before = os.sched_getaffinity(thread)
    os.sched_setaffinity(thread, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(thread, before)


def usable_cores() -> set[int]:
    return os.sched_getaffinity(0)


def cores_in_order(preferred: int | None = None) -> list[int]:
    """The usable cores, best first: fast before slow, and second hardware threads last."""
    allowed, slow = usable_cores(), slow_cores()

    def is_second_thread(core: int) -> bool:
        siblings = _read_numbers(_DEVICES / f"system/cpu/cpu{core}/topology/thread_siblings_list")
        return min(siblings & allowed, default=core) != core

    return sorted(allowed, key=lambda c: (is_second_thread(c), c in slow, c != preferred, c))


def slow_cores() -> set[int]:
    """The slower cores, on a machine that has two kinds."""
    slow = _read_numbers(_DEVICES / "cpu_atom/cpus")  # Intel's efficiency cores
    for measure in ("cpu_capacity", "cpufreq/cpuinfo_max_freq"):
        files = {core: _DEVICES / f"system/cpu/cpu{core}/{measure}" for core in usable_cores()}
        speeds = {core: speed for core, file in files.items() for speed in _read_numbers(file)}
        slow |= {
            core for core, speed in speeds.items() if speed < _SLOW_BELOW * max(speeds.values())
        }
    return slow


@contextlib.contextmanager
def claim_core() -> Iterator[int]:
    """Lock a core that no other heat of this user has. If none is free, give a shared one."""
    # Prefer the core that the kernel has put us on, which is likely to be quiet.
    cores = cores_in_order(psutil.Process(threading.get_native_id()).cpu_num())
    with contextlib.ExitStack() as held:
        for core in cores:
            lock = cache_folder() / "cores" / f"{platform.node()}-{core}"
            lock.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(BlockingIOError):
                held.enter_context(locked(lock))
                break
        else:
            core = cores[0]
        yield core


def probe_ns() -> int:
    """Measure this core's present speed, as the time that a fixed piece of work takes."""
    for _ in range(2):  # the first time fills the caches
        start = time.thread_time_ns()
        sorted(range(_PROBE_STEPS), key=lambda n: n * 7919 % 1009)
    return time.thread_time_ns() - start


def _read_numbers(path: Path) -> set[int]:
    """The numbers in a file that lists them as the kernel does: 0-3,8."""
    with contextlib.suppress(OSError, ValueError):
        spans = [[int(end) for end in span.split("-")] for span in path.read_text().split(",")]
        return {number for span in spans for number in range(span[0], span[-1] + 1)}
    return set()


def fast_among_slow(cores: list[int]) -> int:
    """How many of these cores come before the first slow one; 0 if none is slow."""
    slow = slow_cores()
    return next((place for place, core in enumerate(cores) if core in slow), 0)
