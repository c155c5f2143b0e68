"""The machine's memory, descriptors and processes: what is left, and whether it ran out."""

import contextlib
import ctypes
import errno
import fcntl
import os
import re
import resource
import signal
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

_SHORTAGES = (errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE)
_AMPLE_DESCRIPTORS = 10_240
_CGROUPS = Path("/sys/fs/cgroup")
_CLOSE_ON_EXEC, _SEALABLE = 1, 2  # for memfd_create
_ADD_SEALS, _SEAL_SIZE, _SEAL_CONTENT = 1033, 2 | 4, 8  # for fcntl
_libc = ctypes.CDLL(None, use_errno=True)


@dataclass(frozen=True, slots=True)
class Capacity:
    """The memory and descriptors that are available."""

    memory: int  # bytes
    descriptors: int

    def shared_by(self, users: int) -> "Capacity":
        return Capacity(self.memory // users, self.descriptors // users)


def capacity_here() -> Capacity:
    """The memory and descriptors that are free, after raising the soft limit on descriptors."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most, ceiling = (
        _AMPLE_DESCRIPTORS if limit == resource.RLIM_INFINITY else limit for limit in (soft, hard)
    )
    if most < (wanted := min(ceiling, _AMPLE_DESCRIPTORS)):
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            most = wanted
    return Capacity(free_memory(), most - psutil.Process().num_fds())


def free_memory() -> int:
    """The bytes that are free, within any container's limit."""
    return min([psutil.virtual_memory().available, *_left_in_cgroups()])


def is_shortage(error: BaseException) -> bool:
    """Whether an error means that the machine ran out of memory, descriptors or threads."""
    if isinstance(error, OSError):
        return error.errno in _SHORTAGES
    return isinstance(error, MemoryError) or str(error) == "can't start new thread"


def oom_kills() -> int:
    """How many processes the kernel has killed for want of memory, since it started."""
    return _read_field("oom_kill", Path("/proc/vmstat"))


def would_refuse(size: int) -> bool:
    """Whether Linux would refuse to allocate that many bytes, under strict overcommit."""
    with contextlib.suppress(OSError):
        if Path("/proc/sys/vm/overcommit_memory").read_text().strip() == "2":
            limit, used = (
                _read_field(n, Path("/proc/meminfo")) for n in ("CommitLimit", "Committed_AS")
            )
            return (limit - used) * 1024 < size
    return False


@contextlib.contextmanager
def memory_file(size: int = 0, content: bytes = b"") -> Iterator[int]:
    """The descriptor of a file that has no name, to share with a child.

    Nobody can then change a `size` that is given, nor any of a `content`.
    """
    # By libc, since a Python that was built for an old glibc has neither this nor the constants.
    sealable = _SEALABLE if size or content else 0
    if (descriptor := _libc.memfd_create(b"egglob", _CLOSE_ON_EXEC | sealable)) < 0:
        raise OSError(number := ctypes.get_errno(), os.strerror(number))
    with os.fdopen(descriptor, "wb", buffering=0) as file:
        file.truncate(size)
        if content:
            file.write(content)
        if sealable:
            fcntl.fcntl(descriptor, _ADD_SEALS, _SEAL_SIZE | (_SEAL_CONTENT if content else 0))
        yield descriptor


def end_group(leader: int) -> None:
    """Kill a process group, if it still exists."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


def _left_in_cgroups() -> Iterator[int]:
    """The bytes left under each memory limit of this process's cgroups."""
    for controllers, path in re.findall(r"(?m)^\d+:(memory|):/(.*)", _read("/proc/self/cgroup")):
        names = ("limit_in_bytes", "usage_in_bytes") if controllers else ("max", "current")
        for group in (Path(path), *Path(path).parents):
            folder = _CGROUPS / controllers / group
            limit, used = (_read(folder / f"memory.{name}").strip() for name in names)
            if limit.isdecimal() and used.isdecimal():
                # The kernel would free the cached files.
                yield int(limit) - int(used) + _read_field("inactive_file", folder / "memory.stat")


def _read_field(name: str, path: Path) -> int:
    found = re.search(rf"(?m)^{name}:? +(\d+)", _read(path))
    return int(found[1]) if found else 0


def _read(path: Path | str) -> str:
    with contextlib.suppress(FileNotFoundError, PermissionError):
        return Path(path).read_text()
    return ""
