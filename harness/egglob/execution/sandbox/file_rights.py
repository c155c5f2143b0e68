"""What confined code may do with which files, as Landlock's bits."""

import ctypes
import os
from collections.abc import Iterable
from pathlib import Path


def guarded_rights() -> int:
    """All the rights that this kernel's Landlock can deny."""
    from landlock import FSAccess

    ctypes.set_errno(0)  # the package takes any errno for a failure, even a stale one
    return int(FSAccess.all())


def granted_rights(
    scratch: Path, readable: Iterable[str], listable: Iterable[str], *, may_execute: bool
) -> dict[str, int]:
    """The rights for each path. `listable` are folders that it may list but not wholly read."""
    from landlock import FSAccess

    read = FSAccess.READ_FILE | (FSAccess.EXECUTE if may_execute else 0)
    write = FSAccess.READ_FILE | FSAccess.WRITE_FILE | FSAccess.TRUNCATE
    manage = FSAccess.READ_DIR | FSAccess.MAKE_REG | FSAccess.MAKE_DIR | FSAccess.REFER
    remove = FSAccess.REMOVE_FILE | FSAccess.REMOVE_DIR
    rights, known = dict.fromkeys(listable, int(FSAccess.READ_DIR)), guarded_rights()
    for path in [*readable, "/proc/self"]:
        rights[path] = int(read | FSAccess.READ_DIR if os.path.isdir(path) else read)  # noqa: PTH112 - Path.is_dir raises if it is denied
    return rights | {
        os.devnull: int(write) & known,
        str(scratch): int(write | manage | remove) & known,
    }
