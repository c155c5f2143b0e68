"""Decide how to confine entries and compilers on this machine. jail.py carries it out."""

import ctypes
import errno
import logging
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from egglob.errors import InputError, require_linux
from egglob.execution.machine import READS_QUEUE_TIME, cache_folder
from egglob.execution.sandbox import installed, syscalls
from egglob.execution.sandbox.jail import OWN_PID, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, Jail
from egglob.execution.sandbox.scratch import SCRATCH_BYTES
from egglob.model import SandboxMode

log = logging.getLogger(__name__)


_LANDLOCK_GUARDS_TRUNCATING = 3
_CURE = (
    "Use Linux 5.13 or later with Landlock on, and `apt-get install libseccomp2`. Or, for code that"
    " you trust, give `--sandbox auto` or set EGGLOB_SANDBOX=auto"
)


@dataclass(frozen=True)
class Sandbox:
    """The means of confinement in use, and the paths that are kept from entries."""

    landlock: int  # the version of its ABI; 0 if it is not in use
    seccomp: bool
    private: tuple[Path, ...] = ()  # kept from entries even where it lies among installed files
    withheld_packages: tuple[str, ...] = ()  # of those, the ones that Python could import

    @classmethod
    def choose(
        cls,
        mode: SandboxMode = "auto",
        private: Iterable[str | Path] = (),
        withheld_packages: Iterable[str] = (),
    ) -> Self:
        """The strongest sandbox that `mode` allows here. Raises InputError if it is too weak."""
        require_linux("playing an entry")  # a machine of a cluster runs no command
        packages = tuple(withheld_packages)
        copies = installed.copies_of(packages)
        paths = (Path.home(), cache_folder(), tempfile.gettempdir(), *private, *copies)
        sandbox = cls(
            landlock=0 if mode == "off" else _landlock_version(),
            seccomp=mode != "off" and _has_seccomp(),
            private=tuple({Path(os.path.realpath(path)) for path in paths}),
            withheld_packages=packages,
        )
        if mode == "required" and not (sandbox.landlock and sandbox.seccomp):
            raise InputError(
                "entries must be confined, and this machine can't enforce:"
                f" {'; '.join(sandbox.gaps)}. {_CURE}"
            )
        if mode == "off":
            log.warning("the sandbox is off, so entries and their compilers run unconfined")
        return sandbox

    @property
    def mechanisms(self) -> list[str]:
        in_force = {"process": True, "landlock": self.landlock, "seccomp": self.seccomp}
        return [name for name, used in in_force.items() if used]

    @property
    def gaps(self) -> list[str]:
        """The protections that are not enforced, each with what it needs."""
        gaps = []
        if not self.landlock:
            gaps.append("limits on reading and writing files (needs Landlock, Linux 5.13)")
        if not self.seccomp:
            gaps.append(
                "the ban on network, child processes, signals and changing files' modes"
                " (needs libseccomp)"
            )
        if not self.seccomp and 0 < self.landlock < _LANDLOCK_GUARDS_TRUNCATING:
            gaps.append("the ban on truncating files (needs libseccomp, or Linux 6.2)")
        if not READS_QUEUE_TIME:
            gaps.append("a clock that leaves out waits for a core (needs Linux's schedstat)")
        return gaps

    def jail(
        self,
        scratch: Path,
        readable: Iterable[Path],
        address_space: int,
        *,
        may_spawn: bool = False,
        may_exec: bool = False,
    ) -> Jail:
        """A jail that can read the installed software and `readable`, and write in `scratch`.

        With `may_spawn` it can start programs. With `may_exec` it can become one, once.
        """
        guarded, rights, program, exec_pass = 0, dict[str, int](), b"", None
        if self.landlock:
            guarded, rights = self._file_rights(scratch, readable, may_spawn or may_exec)
        if self.seccomp:
            program = syscalls.compiled_filter(OWN_PID, may_spawn=may_spawn, may_exec=may_exec)
            exec_pass = syscalls.exec_pass() if may_exec else None
        # One byte more than the cap, so that the watchdog can see a single file pass it.
        return Jail(address_space, SCRATCH_BYTES + 1, guarded, rights, program.hex(), exec_pass)

    def _file_rights(
        self, scratch: Path, readable: Iterable[Path], may_execute: bool
    ) -> tuple[int, dict[str, int]]:
        """Landlock's bits: all the rights that this kernel can deny, and those granted by path."""
        from landlock import FSAccess

        ctypes.set_errno(0)  # the package takes any errno for a failure, even a stale one
        guarded = int(FSAccess.all())
        read = FSAccess.READ_FILE | (FSAccess.EXECUTE if may_execute else 0)
        write = FSAccess.READ_FILE | FSAccess.WRITE_FILE | FSAccess.TRUNCATE
        manage = FSAccess.READ_DIR | FSAccess.MAKE_REG | FSAccess.MAKE_DIR | FSAccess.REFER
        remove = FSAccess.REMOVE_FILE | FSAccess.REMOVE_DIR
        parts = self._public_parts_by_root(readable) | self._installed
        partly_private = (root for root in parts if parts[root] not in ([root], []))
        rights = dict.fromkeys(map(str, partly_private), int(FSAccess.READ_DIR))
        for path in [*(str(part) for root in parts for part in parts[root]), "/proc/self"]:
            is_folder = os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises if it is denied
            rights[path] = int(read | FSAccess.READ_DIR if is_folder else read)
        rights[os.devnull] = int(write) & guarded
        rights[str(scratch)] = int(write | manage | remove) & guarded
        return guarded, rights

    @cached_property
    def readable_packages(self) -> list[Path]:
        """The folders on Python's path that an entry may list, and read but for what is private."""
        return [path for path, parts in installed.python_packages().items() if parts == [path]]

    @cached_property
    def _installed(self) -> dict[Path, list[Path]]:
        """The public parts of each folder of installed software."""
        parts = {root: list(self._public_parts(root)) for root in installed.system_paths()}
        for folder, importable in installed.python_packages().items():
            # A private folder may hold this one, as the home does; one inside it stays private.
            hidden = [path for path in self.private if folder in path.parents]
            public = (p for p in importable if not any(map(p.is_relative_to, hidden)))
            parts[folder] = [part for path in public for part in self._public_parts(path)]
        return parts

    @cached_property
    def _above_private(self) -> set[Path]:
        return {parent for path in self.private for parent in path.parents}

    def _public_parts_by_root(self, paths: Iterable[Path]) -> dict[Path, list[Path]]:
        roots = {path.resolve() for path in paths if path.exists()}
        return {root: list(self._public_parts(root)) for root in roots}

    def _public_parts(self, folder: Path) -> Iterator[Path]:
        """The parts of a folder that are not private. Landlock can only allow, and not deny."""
        if folder not in self._above_private:
            yield folder
            return
        for child in folder.iterdir():
            if child not in self.private and not child.is_symlink():
                yield from self._public_parts(child)


def _landlock_version() -> int:
    import landlock

    ctypes.set_errno(0)  # the package takes any errno for a failure, even a stale one
    try:
        return int(landlock.landlock_abi_version())
    except (OSError, ValueError):  # ValueError: it trips on some kernels' names as it explains
        return 0


def _has_seccomp() -> bool:
    try:
        import pyseccomp  # noqa: F401
    except (OSError, RuntimeError):  # no libseccomp
        return False
    # A kernel with filters objects to the null pointer; one without objects to the request.
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(PR_SET_SECCOMP, *map(ctypes.c_ulong, (SECCOMP_MODE_FILTER, 0, 0, 0)))
    return ctypes.get_errno() == errno.EFAULT
