"""Write files for a user, never over one that exists."""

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
