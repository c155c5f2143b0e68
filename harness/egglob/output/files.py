"""Write files atomically, and never over one of the user's own."""

import contextlib
import hashlib
import io
import math
import os
import re
import shutil
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from egglob.errors import InputError, JudgeError

_DRAFT = ".egglob-draft-"


_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")  # no file of Windows may be called so


def write_new(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files into a folder, unless any of them exists already."""
    for name in files:
        if Path(name).is_absolute() or ".." in Path(name).parts:  # it may be from a stranger's run
            raise InputError(f"{name!a} lies outside {folder}; nothing was written")
        if (folder / name).exists():
            raise InputError(f"{folder / name} exists already; nothing was written")
    try:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None


def require_replaceable(path: Path, mark: re.Pattern[bytes], kind: str) -> None:
    """Raise InputError unless `path` can be written, and any file there has egglob's `mark`."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{folder}: this is not a folder that can be written in")
    content = path.read_bytes() if path.is_file() else b""
    if path.is_dir() or (content and not mark.search(content)):
        raise InputError(f"{path} is not {kind}, so it will not be overwritten")


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file atomically."""
    with staged(path) as draft:
        draft.write_bytes(content)


def zipped(files: Mapping[str, bytes], comment: bytes = b"") -> bytes:
    """A zip archive. The same files give the same bytes, since it has no times."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.comment = comment
        for name in sorted(files):
            if re.search("[\ud800-\udfff]", name):
                raise InputError(f"{name}: this name is not Unicode; rename it")
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, files[name], zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def remove_drafts(folder: Path) -> None:
    """Remove the drafts that a killed writer left."""
    for draft in folder.glob(f"{_DRAFT}*"):
        shutil.rmtree(draft, ignore_errors=True)


def write_together(folder: Path, files: Iterable[tuple[str, bytes | None]]) -> None:
    """Write all the files or none. They are renamed in order; a content of None deletes."""
    path = folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=_DRAFT) as staging:
            drafts: list[tuple[Path | None, Path]] = []
            for name, content in files:
                path, draft = folder / name, Path(staging, str(len(drafts)))
                drafts.append((None if content is None else draft, path))
                draft.write_bytes(content or b"")
            for written, path in drafts:
                if written:
                    written.replace(path)
                else:
                    path.unlink(missing_ok=True)
    except OSError as error:
        raise JudgeError(f"can't write {path}: {error.strerror}") from None


@contextlib.contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and move what is written there to `path` atomically."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=_DRAFT) as staging:
        yield Path(staging, path.name)
        Path(staging, path.name).replace(path)


@contextlib.contextmanager
def locked(folder: Path, patience_s: float = 0, shared: bool = False) -> Iterator[None]:
    """Lock a folder, or raise BlockingIOError. The kernel frees a dead holder's lock."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        _lock(descriptor, shared, patience_s)
        yield
    finally:
        os.close(descriptor)


def is_locked(folder: Path) -> bool:
    """Whether a process holds the folder's exclusive lock."""
    try:
        with locked(folder, shared=True):  # shared, so that two callers don't see each other
            return False
    except OSError as error:
        return isinstance(error, BlockingIOError)


def _lock(descriptor: int, shared: bool, patience_s: float) -> None:
    import fcntl  # Windows has none, and needs the rest of this module

    kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    if patience_s == math.inf:
        return fcntl.flock(descriptor, kind)
    deadline = time.monotonic() + patience_s
    while time.monotonic() < deadline:
        with contextlib.suppress(BlockingIOError):
            return fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
        time.sleep(0.02)
    return fcntl.flock(descriptor, kind | fcntl.LOCK_NB)


def safe_file_stems(wanted: Mapping[str, str]) -> dict[str, str]:
    """Map each key to its text as a safe file name. A changed or clashing one ends in a hash."""
    plain = {key: re.sub(r"[^\w .@-]|^[ .-]", "_", text)[:50] for key, text in wanted.items()}
    counts = Counter(stem.casefold() for stem in plain.values())
    for key, stem in plain.items():
        if stem != wanted[key] or _DEVICE.fullmatch(stem) or counts[stem.casefold()] > 1:
            plain[key] += f"-{hashlib.sha256(key.encode()).hexdigest()[:6]}"
    return plain
