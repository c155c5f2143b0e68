"""Write files for a user, never over one of their own."""

import os
from collections.abc import Mapping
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


def require_ours(path: Path, mark: bytes, kind: str) -> None:
    """Refuse a path that can't be written, or whose file lacks the `mark` of an earlier `kind`."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{folder}: this is not a folder that can be written in")
    if path.is_dir() or (path.exists() and path.stat().st_size and mark not in path.read_bytes()):
        raise InputError(f"{path} is not {kind}, so it will not be overwritten")


def write_whole(path: Path, content: bytes) -> None:
    """So that a failure leaves the old file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(content)
    draft.replace(path)
