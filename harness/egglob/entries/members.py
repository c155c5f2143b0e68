"""What a folder or an archive holds, listed before any of it is read."""

import contextlib
import functools
import io
import re
import stat
import struct
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from egglob.errors import InputError
from egglob.inputs import limits
from egglob.inputs.text import read_bytes, read_decompressed

ARCHIVE_ENDINGS = (".zip", ".tar", ".tar.gz", ".tgz")
LITTER = re.compile(
    r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|Icon\r|.*~|.*\.pyc", re.DOTALL
)

VENV_MARKS = ("pyvenv.cfg", "conda-meta")  # a folder that holds one is a virtual environment
_ARCHIVE_ERRORS = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, struct.error, EOFError),
    *(OSError, ValueError, OverflowError, RuntimeError, IndexError),
)
_ZIP_START = re.compile(rb"(PK00)?PK[\x03-\x08]")  # a tar starts with its first name
_ENCRYPTED, _UTF8_NAME = 1, 0x800  # of a zip member's flags
_TOO_MANY = (
    f"an entry is limited to {limits.LISTED_NAMES:,} names in all, and their list to"
    f" {limits.LISTED_BYTES >> 20} MB"
)
_NO_LINKS = "an archive may hold only files and folders, and no link"


@dataclass(frozen=True, slots=True)
class Member:
    name: str  # its relative path
    size: int = 0
    read: Callable[[], bytes] | None = None  # a folder has none
    problem: str = ""  # why it can't be part of an entry


def archive_ending(path: Path) -> str:
    return next((end for end in ARCHIVE_ENDINGS if path.name.lower().endswith(end)), "")


def within_limits(members: Iterable[Member], path: Path) -> Iterator[Member]:
    """Pass the members on, and raise InputError once there are too many names."""
    length = 0
    for count, member in enumerate(members, 1):
        length += len(member.name)
        if count > limits.LISTED_NAMES or length > limits.LISTED_BYTES:
            raise InputError(f"{path}: {_TOO_MANY}")
        yield member


def folder_members(folder: Path) -> Iterator[Member]:
    """List a folder's files and subfolders, but not litter or virtual environments."""
    waiting = [folder]
    while waiting:
        for path in sorted(waiting.pop().iterdir()):
            if LITTER.fullmatch(path.name):
                continue
            name = path.relative_to(folder).as_posix()
            # The judge can read what entries can't, so it must not fetch files for them.
            if path.is_symlink() and (
                not path.is_file() or not path.resolve().is_relative_to(folder.resolve())
            ):
                yield Member(name, problem="a link must lead to a file inside its entry")
            elif path.is_dir():
                if not any((path / mark).exists() for mark in VENV_MARKS):  # it may be huge
                    waiting.append(path)
                    yield Member(name)
            elif path.is_file():
                read = functools.partial(read_bytes, path, limits.ENTRY_BYTES)
                yield Member(name, path.stat().st_size, read)


def archive_members(path: Path) -> Iterator[Member]:
    """List an archive. Its kind is told by its content, since people rename archives."""
    data = read_decompressed(path, limits.ARCHIVE_BYTES)
    members = _zip_members(data, path) if _ZIP_START.match(data) else _tar_members(data)
    try:
        for member in within_limits(members, path):
            written = PurePosixPath(member.name.replace("\\", "/"))
            if ".." in written.parts or re.match("/|[A-Za-z]:/", str(written)):
                raise InputError(f"{path}: the path {member.name[:200]!r} leaves the entry")
            if written.parts and not any(map(LITTER.fullmatch, written.parts)):
                read = member.read and functools.partial(_read_member, member.read, path)
                yield Member(str(written), member.size, read, member.problem)
    except _ARCHIVE_ERRORS as error:
        raise _damaged(path, error) from None


def _zip_members(data: bytes, path: Path) -> Iterator[Member]:
    class Bounded(io.BytesIO):
        def read(self, size: int | None = -1) -> bytes:
            """Refuse an oversized list of names, which zipfile reads at once and would parse."""
            if size and limits.LISTED_BYTES < size < len(data):
                raise InputError(f"{path}: {_TOO_MANY}")
            return super().read(size)

    archive = zipfile.ZipFile(Bounded(data))
    if sum(info.compress_size for info in archive.infolist()) > len(data):
        raise zipfile.BadZipFile("its files overlap")

    def read(info: zipfile.ZipInfo) -> bytes:
        """Read in pieces, or zipfile may copy all that it has for each byte that it adds."""
        return b"".join(iter(functools.partial(archive.open(info).read, 2**16), b""))

    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without saying so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if stat.S_ISLNK(info.external_attr >> 16):
            yield Member(name, problem=_NO_LINKS)
        elif name.endswith(("/", "\\")):
            yield Member(name)
        elif info.flag_bits & _ENCRYPTED:
            yield Member(name, problem="this needs a password; zip it without one")
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile sets no bound on what the other methods expand to.
            yield Member(name, problem="zip it with the usual method, Deflate")
        else:
            yield Member(name, info.file_size, functools.partial(read, info))


class _TarData(io.BytesIO):
    """A tar file's bytes, with limits on listing them: tarfile can be quadratic, or never end."""

    deadline: float | None = None  # while listing, in this thread's CPU time

    def read(self, size: int | None = -1) -> bytes:
        if self.deadline is not None and not 0 <= (size or 0) <= limits.TAR_HEADER_BYTES:
            raise tarfile.ReadError(f"a header is over {limits.TAR_HEADER_BYTES >> 10} KB")
        if self.deadline is not None and time.thread_time() > self.deadline:
            raise tarfile.ReadError(f"it takes over {limits.TAR_LISTING_S} s to list")
        return super().read(size)


def _tar_members(data: bytes) -> Iterator[Member]:
    (source := _TarData(data)).deadline = time.thread_time() + limits.TAR_LISTING_S
    archive = tarfile.TarFile(fileobj=source)

    def read(info: tarfile.TarInfo) -> bytes:
        file = archive.extractfile(info)
        return file.read() if file else b""

    for info in archive:
        info.pax_headers = {}  # or each would keep a copy of the global ones
        if info.size < 0:
            raise tarfile.ReadError("it breaks off")
        if info.isreg():
            yield Member(info.name, info.size, functools.partial(read, info))
        else:
            yield Member(info.name, problem="" if info.isdir() else _NO_LINKS)
    source.deadline = None
    # tarfile takes a damaged or missing header for the end.
    if data[archive.offset :][: tarfile.BLOCKSIZE] != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("it breaks off")


def _read_member(read: Callable[[], bytes], path: Path) -> bytes:
    try:
        return read()
    except _ARCHIVE_ERRORS as error:
        raise _damaged(path, error) from None


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path}: this archive is damaged, or is no zip or tar file ({error})")
