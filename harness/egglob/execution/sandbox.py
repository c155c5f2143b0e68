"""Decide how to confine entries and compilers on this machine. jail.py carries it out."""

import ctypes
import errno
import logging
import os
import site
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import egglob
from egglob.errors import InputError
from egglob.execution.clock import READS_QUEUE_TIME
from egglob.execution.folders import SCRATCH_BYTES, cache_folder
from egglob.execution.jail import Jail

log = logging.getLogger(__name__)

SandboxMode = Literal["auto", "required", "off"]

_SYSTEM_FILES = (
    *("/dev/zero", "/dev/random", "/dev/urandom", "/etc/ld.so.cache", "/etc/localtime"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/usr/share/zoneinfo"),
)
# Not the whole of a prefix: people keep projects in /usr/src and /usr/local/share.
_INSTALLED_FOLDERS = ("bin", "include", "lib", "lib64", "libexec", "*-linux-*")
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 22, 2


@dataclass(frozen=True, slots=True)
class Sandbox:
    landlock: bool
    seccomp: bool
    private: tuple[Path, ...] = ()  # kept from entries even where it lies among installed files

    @classmethod
    def choose(cls, mode: SandboxMode = "auto", private: Iterable[str | Path] = ()) -> Self:
        if mode not in ("auto", "required", "off"):
            raise InputError(f"sandbox is {mode!r}; it must be auto, required or off")
        paths = (Path.home(), cache_folder(), tempfile.gettempdir(), *private)
        sandbox = cls(
            landlock=mode != "off" and _has_landlock(),
            seccomp=mode != "off" and _has_seccomp(),
            private=tuple({Path(path).resolve() for path in paths}),
        )
        if mode == "required" and not (sandbox.landlock and sandbox.seccomp):
            gaps = "; ".join(sandbox.gaps)
            raise InputError(f"the sandbox is required, but this machine can't enforce: {gaps}")
        return sandbox

    @property
    def mechanisms(self) -> list[str]:
        in_force = {"process": True, "landlock": self.landlock, "seccomp": self.seccomp}
        return [name for name, used in in_force.items() if used]

    @property
    def gaps(self) -> list[str]:
        """What is not enforced."""
        gaps = []
        if not self.landlock:
            gaps.append("limits on reading and writing files (needs Landlock, Linux 5.13)")
        if not self.seccomp:
            gaps.append(
                "the ban on network, child processes, signals and changing files' modes"
                " (needs Linux and libseccomp)"
            )
        if not READS_QUEUE_TIME:
            gaps.append("a clock that leaves out waits for a core (needs Linux's schedstat)")
        return gaps

    def warn_of_gaps(self) -> None:
        if self.gaps:
            log.warning("not enforced: %s", "; ".join(self.gaps))

    def jail(
        self, scratch: Path, readable: Iterable[Path], address_space: int, *, may_spawn: bool
    ) -> Jail:
        """A jail that can read the installed software and `readable`, and write in `scratch`."""
        roots = {path.resolve() for path in (*_system_paths(), *readable) if path.exists()}
        parts = {root: list(self._public_parts(root)) for root in roots}
        return Jail(
            scratch=str(scratch),
            readable=[str(part) for root in roots for part in parts[root]],
            listable=[str(root) for root in roots if parts[root] != [root]],
            address_space=address_space,
            file_size=SCRATCH_BYTES + 1,  # so that one file alone can be caught over the cap
            may_spawn=may_spawn,
            use_landlock=self.landlock,
            use_seccomp=self.seccomp,
        )

    def _public_parts(self, folder: Path) -> Iterator[Path]:
        """Landlock can only allow, so a folder with something private is allowed piecemeal."""
        inside = f"{folder}{os.sep}"
        if not any(str(path).startswith(inside) for path in self.private):
            yield folder
            return
        for child in folder.iterdir():
            if child not in self.private and not child.is_symlink():
                yield from self._public_parts(child)


def installed_under(prefix: Path) -> list[Path]:
    return [path for name in _INSTALLED_FOLDERS for path in prefix.glob(name)]


def python_command(module: str) -> list[str]:
    """Run one of our modules, with neither the working folder nor .pyc writing in play."""
    return [sys.executable, "-B", "-P", "-m", module]


def clean_environment(scratch: Path) -> dict[str, str]:
    """Nothing of the user's but what this Python needs in order to start and find egglob."""
    import_path = [str(Path(egglob.__file__).parents[1]), *_user_packages()]
    return {
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "PATH": os.defpath,
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONPATH": os.pathsep.join(p for p in import_path if p not in site.getsitepackages()),
        **{name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ},
    }


def _system_paths() -> Iterator[Path]:
    yield from map(Path, _SYSTEM_FILES)
    for prefix in {"/", "/usr", "/usr/local", sys.base_prefix}:
        yield from installed_under(Path(prefix))
    yield from map(Path, (sysconfig.get_path("stdlib"), *site.getsitepackages(), *_user_packages()))


def _user_packages() -> list[str]:
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE else []


def _has_landlock() -> bool:
    if sys.platform != "linux":
        return False
    import landlock

    ctypes.set_errno(0)  # the package takes any errno for a failure, even a stale one
    try:
        return bool(landlock.landlock_abi_version() >= 1)
    except (OSError, ValueError):  # ValueError: it trips on some kernels' names as it explains
        return False


def _has_seccomp() -> bool:
    if sys.platform != "linux":
        return False
    try:
        import pyseccomp  # noqa: F401
    except (OSError, RuntimeError):  # no libseccomp
        return False
    # A kernel with filters objects to the null pointer; one without objects to the request.
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(_PR_SET_SECCOMP, *map(ctypes.c_ulong, (_SECCOMP_MODE_FILTER, 0, 0, 0)))
    return ctypes.get_errno() == errno.EFAULT
