"""Confine the calling process. This runs in a worker or a compiler, never in the judge.

The judge has already turned the policy into numbers for the kernel, since the libraries that do
that take longer to import than the rest of a worker takes to start.
"""

from __future__ import annotations

import ctypes
import os
import struct

from egglob.execution.sandbox.inherited import set_limits

TYPE_CHECKING = False  # with typing, a worker takes 1.5x as long to start
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence

OWN_PID = 0x7E661B1D  # stands in a filter for the id of its process; no real one is so high

_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2
_PR_SET_NO_NEW_PRIVS = 38
PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2
_INSTRUCTION_BYTES = 8  # of a sock_filter
_LANDLOCK_CREATE_RULESET, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 444, 445, 446
_LANDLOCK_RULE_PATH_BENEATH = 1
_NO_CAPABILITY = (
    "once confined, root can't read another user's {} without CAP_DAC_READ_SEARCH;"
    " run as that user, or give Docker --cap-add DAC_READ_SEARCH"
)
_NO_LANDLOCK = (
    "Landlock denies {} in spite of its rule, as it does on some file systems (WSL's /mnt/c);"
    " keep Python and EGGLOB_CACHE_DIR on a Linux one"
)


_libc = ctypes.CDLL(None, use_errno=True)


class Jail:
    """The limits, file rights and system-call filter for one process, as plain values."""

    def __init__(
        self,
        address_space: int,
        file_size: int,
        guarded_rights: int,
        rights: dict[str, int],
        syscall_filter: str,
        exec_pass: tuple[int, int] | None,
    ) -> None:
        self.address_space, self.file_size = address_space, file_size
        self.guarded_rights = guarded_rights  # Landlock's bits for what needs a rule; 0 if unused
        self.rights = rights  # the rights granted in and under each path
        self.syscall_filter = syscall_filter  # a BPF program, in hex; empty if seccomp is unused
        self.exec_pass = exec_pass  # as in syscalls.py, if the filter allows one program

    def set_limits(self) -> dict[str, str]:
        """Set the resource limits. Returns a message for each that this machine holds lower."""
        return set_limits(self.address_space, self.file_size)

    def enter(self, needed: Sequence[str] = ()) -> dict[str, str]:
        """Confine this process. It must have one thread, since Landlock binds only the caller.

        `needed` are folders that it should then be able to read. Returns the shortfalls.
        """
        denied = []
        if self.guarded_rights or self.syscall_filter:
            drop_privileges()
            denied += [_NO_CAPABILITY.format(folder) for folder in _unreadable(needed)]
        if self.guarded_rights:
            rules = self.ruleset()
            _call("syscall", _LANDLOCK_RESTRICT_SELF, rules, 0)
            os.close(rules)
            denied += [_NO_LANDLOCK.format(folder) for folder in _unreadable(needed)]
        if self.syscall_filter:
            _load_filter(self.own_filter())
        return {"READING": denied[0]} if denied else {}

    def launcher(
        self, command: Sequence[str], environment: Mapping[str, str]
    ) -> Callable[[], object]:
        """A function that replaces this process with a program. All else is done beforehand."""
        if not self.exec_pass:
            return lambda: os.execve(command[0], [*command], environment)
        number, key = self.exec_pass
        settings = [f"{name}={value}" for name, value in environment.items()]
        arguments, variables = (
            (ctypes.c_char_p * (len(texts) + 1))(*map(os.fsencode, texts))
            for texts in (command, settings)
        )
        return lambda: _call("syscall", number, arguments[0], arguments, variables, key)

    def own_filter(self) -> bytes:
        """The system-call filter, with this process's id filled in."""
        return filter_for(os.getpid(), bytes.fromhex(self.syscall_filter))

    def ruleset(self) -> int:
        """A descriptor of Landlock's rules, which are not yet in force."""
        guarded = struct.pack("=Q", self.guarded_rights)
        rules = _call("syscall", _LANDLOCK_CREATE_RULESET, guarded, len(guarded), 0)
        for path, rights in self.rights.items():
            try:
                beneath = os.open(path, os.O_PATH)
            except (FileNotFoundError, PermissionError):
                continue
            rule = struct.pack("=Qi", rights, beneath)
            _call("syscall", _LANDLOCK_ADD_RULE, rules, _LANDLOCK_RULE_PATH_BENEATH, rule, 0)
            os.close(beneath)
        return rules


def filter_for(pid: int, program: bytes) -> bytes:
    """A BPF program with `pid` in place of each OWN_PID."""
    return program.replace(struct.pack("=I", OWN_PID), struct.pack("=I", pid))


def _load_filter(program: bytes) -> None:
    held = ctypes.create_string_buffer(program)
    sock_fprog = struct.pack("HP", len(program) // _INSTRUCTION_BYTES, ctypes.addressof(held))
    _call("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, sock_fprog, 0, 0)


def _call(function: str, *arguments: object) -> int:
    """Call a function of libc. Integers go as whole words, which a variadic function needs."""
    words = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    if (result := int(_libc[function](*words))) < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}({arguments[0]}) failed: {os.strerror(number)}")
    return result


def _unreadable(folders: Sequence[str]) -> Iterator[str]:
    for folder in folders:
        try:
            os.close(os.open(folder, os.O_RDONLY))
        except PermissionError:
            yield folder
        except FileNotFoundError:
            pass  # the judge will see that its cache has changed


def drop_privileges() -> None:
    """Drop root's powers, but for reading: Python may be installed in another user's home."""
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    held = (ctypes.c_uint32 * 6)()  # effective, permitted, inheritable; twice 32 bits
    _call("capget", header, held)
    kept = held[0] & _CAP_DAC_READ_SEARCH
    _call("capset", header, (ctypes.c_uint32 * 6)(kept, kept))
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
