"""The block of memory that the judge shares with a worker."""

from __future__ import annotations

import ctypes
import errno
import mmap
import os

from egglob.execution.worker.protocol import Region, lay_out

TYPE_CHECKING = False  # with typing, a worker takes 1.5x as long to start
if TYPE_CHECKING:
    from collections.abc import Sequence

_MAP_FIXED, _MADV_POPULATE_WRITE = 0x10, 23
_libc = ctypes.CDLL(None, use_errno=True)


def map_unguarded(descriptor: int, regions: Sequence[Region]) -> dict[str, memoryview]:
    """Map the shared memory for the judge, with every region writable."""
    places, size = lay_out(regions)
    shared = memoryview(mmap.mmap(descriptor, size))
    return {region.name: shared[place] for region, place in places.items() if region.shared}


def map_guarded(descriptor: int, regions: Sequence[Region]) -> tuple[dict[str, memoryview], int]:
    """Map the shared memory for an entry. Returns the regions by name, and the whole's address."""
    places, size = lay_out(regions)
    shared = mmap.mmap(descriptor, size)
    address = ctypes.addressof(ctypes.c_char.from_buffer(shared))
    for region, place in places.items():
        if not region.shared:
            _unshare(shared, address, place)
        _touch(shared, place.start, place.stop - region.untouched)
        if not region.writable:
            _protect(address + place.start, place.stop - place.start, mmap.PROT_READ)
        _protect(address + place.stop, mmap.PAGESIZE, 0)
    return {region.name: memoryview(shared)[place] for region, place in places.items()}, address


def is_touched(descriptor: int, start: int, stop: int) -> bool:
    """Whether any page in this range may have been used. An unused one is a hole in the file."""
    try:
        return os.lseek(descriptor, start, os.SEEK_DATA) < stop
    except OSError as error:
        return error.errno != errno.ENXIO  # nothing but holes from there on


def _touch(whole: mmap.mmap, start: int, stop: int) -> None:
    """Map in these pages now, so that no call pays for their faults."""
    try:
        whole.madvise(_MADV_POPULATE_WRITE, start, stop - start)
    except OSError:  # it came with Linux 5.14
        whole[start : stop : mmap.PAGESIZE] = whole[start : stop : mmap.PAGESIZE]


def _unshare(whole: mmap.mmap, address: int, place: slice) -> None:
    """Replace a region's shared pages with private ones."""
    start, size = address + place.start, place.stop - place.start
    access, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | mmap.MAP_ANON | _MAP_FIXED
    _libc.mmap.restype = ctypes.c_void_p
    where = (ctypes.c_void_p(start), ctypes.c_size_t(size))
    if _libc.mmap(*where, access, flags, -1, ctypes.c_long(0)) != start:
        raise OSError(ctypes.get_errno(), "mmap failed")
    # Huge pages would be faster, but only for those entries of a heat that happened to get some.
    try:
        whole.madvise(mmap.MADV_NOHUGEPAGE, place.start, size)
    except OSError:
        pass  # this kernel has none


def _protect(address: int, size: int, access: int) -> None:
    if _libc.mprotect(ctypes.c_void_p(address), ctypes.c_size_t(size), access):
        raise OSError(ctypes.get_errno(), "mprotect failed")
