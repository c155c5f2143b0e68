"""The block of memory that the judge shares with a worker."""

import ctypes
import mmap
from collections.abc import Sequence

from egglob.execution.worker.protocol import Region, lay_out


def map_unguarded(descriptor: int, regions: Sequence[Region]) -> dict[str, memoryview]:
    """Map it as the judge sees it, with every region writable."""
    places, size = lay_out(regions)
    shared = memoryview(mmap.mmap(descriptor, size))
    return {region.name: shared[place] for region, place in places.items()}


def map_guarded(descriptor: int, regions: Sequence[Region]) -> tuple[dict[str, memoryview], int]:
    """Map it as an entry sees it. Returns the regions by name, and the address of the whole."""
    places, size = lay_out(regions)
    shared = mmap.mmap(descriptor, size)
    address = ctypes.addressof(ctypes.c_char.from_buffer(shared))
    for region, place in places.items():
        pages = slice(place.start, place.stop, mmap.PAGESIZE)
        if region.prefault:
            shared[pages] = shared[pages]
        if not region.writable:
            _protect(address + place.start, place.stop - place.start, mmap.PROT_READ)
        _protect(address + place.stop, mmap.PAGESIZE, 0)
    return {region.name: memoryview(shared)[place] for region, place in places.items()}, address


def _protect(address: int, size: int, access: int) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.mprotect(ctypes.c_void_p(address), ctypes.c_size_t(size), access):
        raise OSError(ctypes.get_errno(), "mprotect failed")
