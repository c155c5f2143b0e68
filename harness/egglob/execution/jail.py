"""Confine the calling process. This runs in a worker or a compiler, never in the judge."""

import contextlib
import ctypes
import os
import resource
import sys
from dataclasses import dataclass
from pathlib import Path

from egglob.execution import syscalls

STACK_BYTES = 8 * 2**20
OPEN_FILES = 256

_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2
_PR_SET_NO_NEW_PRIVS = 38


@dataclass(frozen=True, slots=True)
class Jail:
    scratch: str  # the only folder that it may write in
    readable: list[str]
    listable: list[str]  # folders whose names it may see, though not all of the files
    address_space: int
    file_size: int
    may_spawn: bool
    use_landlock: bool
    use_seccomp: bool

    def enter(self) -> None:
        """Call this while the process has one thread, since Landlock binds only the caller."""
        _limit(resource.RLIMIT_CORE, 0)
        _limit(resource.RLIMIT_STACK, STACK_BYTES)
        _limit(resource.RLIMIT_NOFILE, OPEN_FILES)
        _limit(resource.RLIMIT_FSIZE, self.file_size)
        _limit(resource.RLIMIT_AS, self.address_space)
        if self.use_seccomp:
            import pyseccomp  # noqa: F401 - it looks for its library, so before files are shut
        if self.use_landlock or self.use_seccomp:
            _drop_privileges()
        if self.use_landlock:
            self._restrict_files()
        if self.use_seccomp:
            syscalls.restrict(may_spawn=self.may_spawn)

    def _restrict_files(self) -> None:
        from landlock import FSAccess, Ruleset

        ctypes.set_errno(0)  # the package takes any errno for a failure, even a stale one
        rules = Ruleset()
        read = FSAccess.READ_FILE | (FSAccess.EXECUTE if self.may_spawn else 0)
        for path in [*self.readable, "/proc/self"]:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                rules.allow(path, rules=read | (FSAccess.READ_DIR if Path(path).is_dir() else 0))
        rules.allow(*self.listable, rules=FSAccess.READ_DIR)
        write = FSAccess.READ_FILE | FSAccess.WRITE_FILE | FSAccess.TRUNCATE
        manage = FSAccess.READ_DIR | FSAccess.MAKE_REG | FSAccess.MAKE_DIR | FSAccess.REFER
        remove = FSAccess.REMOVE_FILE | FSAccess.REMOVE_DIR
        rules.allow(os.devnull, rules=write & FSAccess.all())
        rules.allow(self.scratch, rules=(write | manage | remove) & FSAccess.all())
        rules.apply()


def _limit(kind: int, value: int) -> None:
    _, hard = resource.getrlimit(kind)
    if hard != resource.RLIM_INFINITY:
        value = min(value, hard)
    try:
        resource.setrlimit(kind, (value, value))
    except (OSError, ValueError):
        if sys.platform == "linux":  # macOS refuses some limits; the watchdog stands in
            raise


def _drop_privileges() -> None:
    """Root keeps only the right to read, since Python may be installed in another user's home."""
    libc = ctypes.CDLL(None, use_errno=True)
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    held = (ctypes.c_uint32 * 6)()  # effective, permitted, inheritable; twice 32 bits
    failed = libc.capget(header, held)
    kept = held[0] & _CAP_DAC_READ_SEARCH
    failed |= libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept))
    failed |= libc.prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    if failed:
        raise OSError(ctypes.get_errno(), "can't drop privileges")
