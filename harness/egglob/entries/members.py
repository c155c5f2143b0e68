"""What a folder or an archive holds, listed before any of it is read."""

import contextlib
import functools
import io
import itertools
import os
import re
import stat
import struct
import tarfile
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
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, struct.error, EOFError),
    *(OSError, ValueError, OverflowError, RuntimeError, IndexError),
)
_ZIP_START = re.compile(rb"(PK00)?PK[\x03-\x08]")  # a tar starts with its first name
_ENCRYPTED, _UTF8_NAME = 1, 0x800  # of a zip member's flags
_TOO_MANY = (
    f"an entry is limited to {limits.LISTED_NAMES:,} names in all, and their list to"
    f" {limits.LISTED_BYTES >> 20} MB"
)
_BLOCK = tarfile.BLOCKSIZE
_PAX_TYPES = (tarfile.XHDTYPE, tarfile.SOLARIS_XHDTYPE)
_PAX_RECORD = re.compile(rb"\n(\d{1,9}+) (?:GNU\.sparse\.)?+(path|name|size|realsize|numblocks)=")
_NO_LINKS = "an archive may hold only files and folders, and no link"


@dataclass(frozen=True, slots=True)
class Member:
    name: str  # its relative path
    size: int = 0
    read: Callable[[], bytes] | None = None  # a folder has none
    objection: str = ""  # to having it in an entry


def archive_ending(path: Path) -> str:
    return next((end for end in ARCHIVE_ENDINGS if path.name.lower().endswith(end)), "")


def within_limits(members: Iterable[Member], path: Path) -> Iterator[Member]:
    length = 0
    for count, member in enumerate(members, 1):
        length += len(member.name)
        if count > limits.LISTED_NAMES or length > limits.LISTED_BYTES:
            raise InputError(f"{path}: {_TOO_MANY}")
        yield member


def folder_members(folder: Path) -> Iterator[Member]:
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
                yield Member(name, objection="a link must lead to a file inside its entry")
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
                read = member.read and functools.partial(_unpacked, member.read, path)
                yield Member(str(written), member.size, read, member.objection)
    except _DAMAGE as error:
        raise _damaged(path, error) from None


def _zip_members(data: bytes, path: Path) -> Iterator[Member]:
    class Bounded(io.BytesIO):
        def read(self, size: int | None = -1) -> bytes:
            """Only the list of names is read in one piece. zipfile would parse any length."""
            if size and limits.LISTED_BYTES < size < len(data):
                raise InputError(f"{path}: {_TOO_MANY}")
            return super().read(size)

    archive = zipfile.ZipFile(Bounded(data))
    if sum(info.compress_size for info in archive.infolist()) > len(data):
        raise zipfile.BadZipFile("its files overlap")

    def read(info: zipfile.ZipInfo) -> bytes:
        """In pieces, or zipfile may copy all that it has for each byte that it adds."""
        return b"".join(iter(functools.partial(archive.open(info).read, 2**16), b""))

    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without saying so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if stat.S_ISLNK(info.external_attr >> 16):
            yield Member(name, objection=_NO_LINKS)
        elif name.endswith(("/", "\\")):
            yield Member(name)
        elif info.flag_bits & _ENCRYPTED:
            yield Member(name, objection="this needs a password; zip it without one")
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile sets no bound on what the other methods expand to.
            yield Member(name, objection="zip it with the usual method, Deflate")
        else:
            yield Member(name, info.file_size, functools.partial(read, info))


def _tar_members(data: bytes) -> Iterator[Member]:
    """tarfile reads only each header. On a run of them it can be quadratic, or never end."""
    at = 0
    stated: dict[bytes, bytes] = {}  # of the next member, by the headers before its own
    while (header := data[at : at + _BLOCK]) != bytes(_BLOCK) or stated:
        info = tarfile.TarInfo.frombuf(header, tarfile.ENCODING, "surrogateescape")
        if info.type == tarfile.GNUTYPE_SPARSE or b"numblocks" in stated:
            raise tarfile.ReadError("make it without --sparse")
        size = int(stated.get(b"size", info.size)) if info.isreg() else info.size
        size = 0 if info.isdir() or info.islnk() or info.issym() else size
        if not 0 <= size <= len(data) - at - _BLOCK:
            raise tarfile.ReadError("it breaks off")
        body = memoryview(data)[at + _BLOCK :][:size]
        at += _BLOCK + size + -size % _BLOCK
        if info.type in _PAX_TYPES:
            stated = _pax_records(b"\n" + body) | stated
        elif info.type == tarfile.GNUTYPE_LONGNAME:
            stated.setdefault(b"path", body.tobytes().partition(b"\0")[0])
        elif info.type not in (tarfile.XGLTYPE, tarfile.GNUTYPE_LONGLINK):
            name = os.fsdecode(stated.get(b"name") or stated.get(b"path", info.name))
            if not info.isreg():
                yield Member(name, objection="" if info.isdir() else _NO_LINKS)
            elif whole := int(stated.get(b"realsize", 0)):
                yield Member(name, whole, functools.partial(_with_holes, body, whole))
            else:
                yield Member(name, size, body.tobytes)
            stated = {}


def _pax_records(text: bytes) -> dict[bytes, bytes]:
    """Each is its own length, a space, `key=value` and a newline."""
    found = itertools.islice(_PAX_RECORD.finditer(text), 10)
    return {record[2]: text[record.end() : record.start() + int(record[1])] for record in found}


def _with_holes(body: memoryview, size: int) -> bytes:
    """A sparse file, as macOS's tar stores one unasked: a list of its pieces, and then those."""
    stored, whole = io.BytesIO(body), memoryview(bytearray(size))
    if (count := int(stored.readline(30))) > size // _BLOCK + 2:
        raise tarfile.ReadError("a sparse file has too many pieces")
    pieces = [(int(stored.readline(30)), int(stored.readline(30))) for _ in range(count)]
    stored.seek(-stored.tell() % _BLOCK, io.SEEK_CUR)
    for start, length in pieces:
        stored.readinto(whole[start : start + length])
    return whole.tobytes()


def _unpacked(read: Callable[[], bytes], path: Path) -> bytes:
    try:
        return read()
    except _DAMAGE as error:
        raise _damaged(path, error) from None


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path}: this archive is damaged, or is no zip or tar file ({error})")
