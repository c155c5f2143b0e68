"""Scratch folders: the only place where an entry or its compiler may write."""

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from egglob.errors import JudgeError
from egglob.execution.resources import is_shortage
from egglob.output.files import locked

SCRATCH_BYTES = 64 * 2**20
SCRATCH_FILES = 1000
SCRATCH_DEPTH = 32

PREFIX = "egglob-scratch-"


@contextlib.contextmanager
def scratch_folder(at: Path | None = None) -> Iterator[Path]:
    """A new empty folder, locked while in use so that sweep() leaves it alone."""
    if at:
        at.mkdir(mode=0o700, parents=True)
    folder = at or Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
    owner = os.getpid()
    try:
        with locked(folder):
            yield folder
    finally:
        if os.getpid() == owner:  # a forked child must leave it
            _remove(folder)


def sweep(parent: Path | None = None) -> None:
    """Remove the scratch folders of judges that were killed."""
    for folder in Path(parent or tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with contextlib.suppress(OSError):
            status = folder.lstat()
            # A folder that is very new may be about to be locked.
            if status.st_uid == os.getuid() and time.time() - status.st_mtime > 60:
                with locked(folder):
                    _remove(folder)


def over_cap(folder: Path, most_bytes: int, most_files: int) -> bool:
    """Whether a scratch folder holds too much, or is too deep or unreadable to count."""
    size, files = _usage(folder, most_bytes, most_files)
    return size > most_bytes or files > most_files


def require_room(folder: Path) -> None:
    """Raise JudgeError if the disk lacks the scratch space that the rules promise."""
    disk, (size, files) = os.statvfs(folder), _usage(folder, SCRATCH_BYTES, SCRATCH_FILES)
    advice = "make room there, or set TMPDIR"
    if disk.f_bavail * disk.f_frsize + size < SCRATCH_BYTES:
        raise JudgeError(f"{folder.parent} has under {SCRATCH_BYTES >> 20} MB free; {advice}")
    if disk.f_files and disk.f_favail + files < SCRATCH_FILES:  # some count no inodes
        raise JudgeError(f"{folder.parent} has under {SCRATCH_FILES:,} free inodes; {advice}")


def _usage(folder: Path, most_bytes: int, most_files: int) -> tuple[int, int]:
    """Count a folder's bytes and files, up to the caps. What can't be counted is over them."""
    size = files = 0
    waiting = [(str(folder), 0)]
    while waiting and size <= most_bytes:
        path, depth = waiting.pop()
        try:
            with os.scandir(path) as children:
                for child in children:
                    files += 1
                    if files > most_files or depth > SCRATCH_DEPTH:
                        return size, most_files + 1
                    if child.is_dir(follow_symlinks=False):
                        waiting.append((child.path, depth + 1))
                    else:
                        size += child.stat(follow_symlinks=False).st_size
        except (FileNotFoundError, NotADirectoryError):
            continue  # removed as we counted
        except OSError as error:
            if is_shortage(error):
                continue  # the judge's own shortage is no fault of the entry's
            return size, most_files + 1
    return size, files


def empty(folder: Path) -> None:
    """Remove all that a folder holds, even if parts of it are unreadable or very deeply nested."""
    waiting = [folder]
    while waiting:
        parent = waiting.pop()
        parent.chmod(0o700)
        for child in list(parent.iterdir()):
            if child.is_dir() and not child.is_symlink():
                child.chmod(0o700)
                waiting.append(child.rename(tempfile.mkdtemp(dir=folder)))
            else:
                child.unlink()
        if parent != folder:
            parent.rmdir()


def _remove(folder: Path) -> None:
    with contextlib.suppress(OSError):
        empty(folder)
    shutil.rmtree(folder, ignore_errors=True)
