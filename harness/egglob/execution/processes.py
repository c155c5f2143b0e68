"""Plumbing for child processes."""

import contextlib
import os
import signal
import tempfile
from collections.abc import Iterator


@contextlib.contextmanager
def memory_file(size: int) -> Iterator[int]:
    """The descriptor of a file that has no name, to share with a child."""
    in_memory = hasattr(os, "memfd_create")  # not in a Python that was built for an old glibc
    with os.fdopen(os.memfd_create("egglob")) if in_memory else tempfile.TemporaryFile() as file:
        os.ftruncate(file.fileno(), size)
        yield file.fileno()


def end_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
