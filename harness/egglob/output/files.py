"""Write files whole, and never over one of the user's own."""

import contextlib
import fcntl
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from egglob.errors import InputError


def write_new(folder: Path, files: Mapping[str, bytes]) -> None:
    for name in files:
        if (folder / name).exists():
            raise InputError(f"{folder / name} exists already; nothing was written")
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None


def require_ours(path: Path, mark: re.Pattern[bytes], kind: str) -> None:
    """Refuse a path that can't be written, or whose file lacks the `mark` of an earlier `kind`."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{folder}: this is not a folder that can be written in")
    content = path.read_bytes() if path.is_file() else b""
    if path.is_dir() or (content and not mark.search(content)):
        raise InputError(f"{path} is not {kind}, so it will not be overwritten")


def write_whole(path: Path, content: bytes) -> None:
    with staged(path) as draft:
        draft.write_bytes(content)


@contextlib.contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A place to make a file, which then appears at `path` whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".egglob-draft-") as staging:
        yield Path(staging, path.name)
        Path(staging, path.name).replace(path)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Raises BlockingIOError if another holds the lock. The kernel frees a dead holder's."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
