"""The shared memory and messages of the judge and a worker. Keep its imports light."""

from __future__ import annotations

import ctypes
import mmap

TYPE_CHECKING = False  # with typing, a worker takes 1.5x as long to start
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

MAX_ARGUMENTS = 6
MESSAGE_BYTES = 8192
REAL_CLOCK = 1998  # the id under which preload/clock.c gives the true CLOCK_MONOTONIC
SEPARATOR = "\x1f"  # of the texts in one message


class Region:
    """A named part of a worker's memory."""

    def __init__(
        self, name: str, size: int, writable: bool = True, untouched: int = 0, shared: bool = True
    ) -> None:
        self.name, self.size = name, size
        self.writable = writable  # by the worker
        self.untouched = untouched  # bytes at its end that are not mapped in beforehand
        self.shared = shared  # or else the judge can't see it, and its pages cost a third as much


STORAGE = Region("storage", 20 * 2**20, shared=False)  # privStorage


class Memory:
    """The regions that a game needs in a worker."""

    def __init__(self, regions: Sequence[Region], adapter_bytes: int = 0) -> None:
        self.regions = regions
        self.adapter_bytes = adapter_bytes  # the most that a Python adapter's objects take


class Step:
    """What the judge can ask a worker to do."""

    START = 0  # the worker's own set-up, before any of the entry's code runs
    LOAD = 1
    PREPARE = 2
    CALL = 3


class Control(ctypes.Structure):
    """The messages between the judge and a worker.

    preload/preload.h and counting/host.c repeat the fields up to `awaits_signal`.
    """

    _fields_ = (
        ("request", ctypes.c_uint64),  # a new tag for each step
        ("main_waits_ns", ctypes.c_int64),  # for a core, as the judge read them before this step
        ("thread_waits_ns", ctypes.c_int64),  # what the other threads' waits add to those
        ("has_threads", ctypes.c_bool),
        ("step", ctypes.c_int64),
        ("arguments", ctypes.c_int64 * MAX_ARGUMENTS),
        ("reply", ctypes.c_uint64),  # the request's tag, once the step is done
        ("result", ctypes.c_int64),
        ("started_ns", ctypes.c_int64),
        ("ended_ns", ctypes.c_int64),
        ("out_of_memory", ctypes.c_bool),
        ("was_refused", ctypes.c_bool),  # the last system call that failed, by the confinement
        ("awaits_signal", ctypes.c_bool),  # a handler for SIGSEGV is set, and has not run
        ("blocks", ctypes.c_int64),  # voluntary context switches, at the end of the last long call
        ("exception", ctypes.c_char * 64),  # the nearest built-in class of a fatal exception
        ("message", ctypes.c_char * MESSAGE_BYTES),  # why it died; at first, its jail's shortfalls
    )


CONTROL = Region("control", ctypes.sizeof(Control))


def lay_out(regions: Iterable[Region]) -> tuple[dict[Region, slice], int]:
    """Where each region lies, and the size of the whole. A guard page follows each."""
    places, start = {}, 0
    for region in (CONTROL, *regions):
        pages = max(1, -(-region.size // mmap.PAGESIZE))
        places[region] = slice(start, start + pages * mmap.PAGESIZE)
        start += (pages + 1) * mmap.PAGESIZE
    return places, start
