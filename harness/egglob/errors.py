"""The ways in which a command fails. An entry's failure is none of them: it is a verdict."""

import sys


class InputError(Exception):
    """Something that the user gave is wrong. The message says where and why. Exit status 2."""


class JudgeError(Exception):
    """The judge or its machine failed. Never held against an entry. Exit status 3."""


class ShortageError(JudgeError):
    """The machine ran short of memory, descriptors or processes. Fewer at once may do."""


def require_linux(what: str) -> None:
    if sys.platform != "linux":
        raise InputError(
            f"{what} needs Linux, so use WSL, a container or a Linux machine; on this system"
            " egglob has only `new`, `header` and `submit`"
        )
