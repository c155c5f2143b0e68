"""A submission as its author sent it, before any of it is unpacked or left out."""

import hashlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from egglob.entries.revisions import on_disk
from egglob.errors import InputError
from egglob.inputs import limits
from egglob.model import sha256_of_files


def sha256_of(path: Path) -> str:
    """The submission's hash, or "" if it can't be read or is too large to hash in good time."""
    try:
        with on_disk(path) as copy:
            files = list(itertools.islice(_files(copy), limits.LISTED_NAMES + 1))
            size = sum(file.stat().st_size for file in files)
            too_large = len(files) > limits.LISTED_NAMES or size > limits.HASHED_BYTES
            return "" if too_large else sha256_of_files(map(_sha256, files))
    except (OSError, InputError, RecursionError):
        return ""


def modified_ns(path: Path) -> int:
    """When it was last changed. For a folder, that is when its newest file was."""
    files = itertools.islice(_files(path), limits.LISTED_NAMES)
    try:
        return max((file.stat().st_mtime_ns for file in files), default=0)
    except (OSError, RecursionError):  # it will be refused
        return 0


def _sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _files(path: Path) -> Iterator[Path]:
    """The files that are hashed. The rule is simple, so that `find` can repeat it."""
    if path.is_file():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        files = (Path(folder, name) for name in names if name[0] != ".")
        # Path.is_file() would raise in a folder that can't be searched.
        yield from (f for f in files if os.path.isfile(f) and not f.is_symlink())  # noqa: PTH113
