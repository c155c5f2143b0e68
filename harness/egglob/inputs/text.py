"""Read a text file in whatever encoding, line ending and compression it has."""

import codecs
import difflib
import gzip
import io
import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from egglob.errors import InputError

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16's, which it begins with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive, a spreadsheet or a word-processor file",
    b"\xd0\xcf\x11\xe0": "a spreadsheet or a word-processor file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
    b"\xfd7zXZ": "compressed with xz",
    b"BZh91AY": "compressed with bzip2",
}


def read_text(path: Path, limit: int) -> str:
    """The text, with every line ended by a newline alone. `limit` is in decompressed bytes."""
    data = read_bytes(path, limit)
    if data.startswith(b"\x1f\x8b"):
        try:
            data = _within(limit, gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1), path)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{path}: the gzip data is damaged ({error})") from None
    for magic, kind in _NOT_TEXT.items():
        if data.startswith(magic):
            raise InputError(f"{path}: this is {kind}; save it as plain text")
    try:
        text = _decode(data)
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: this is not valid {error.encoding} text") from None
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}:{line}: there is a NUL byte, so this is not a text file")
    # Joined files carry a byte order mark each, and DOS ended a file with Ctrl-Z.
    return text.replace("\ufeff", "").removesuffix("\x1a")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            return _within(limit, file.read(limit + 1), path)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def locate(name: str, folder: Path) -> Path:
    """A path as a user wrote it in a file of that folder."""
    return folder / os.path.expanduser(name)  # noqa: PTH111 - Path's raises for an unknown user


def did_you_mean(wrong: str, choices: Iterable[str]) -> str:
    known = sorted(choices)
    close = difflib.get_close_matches(wrong.lower()[:100], known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"


def _within(limit: int, data: bytes, path: Path) -> bytes:
    if len(data) > limit:
        raise InputError(f"{path}: the file is over the limit of {limit / 2**20:g} MB")
    return data


def _decode(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    # Without a mark, UTF-16 shows by the zero half of each Latin letter.
    even, odd = data[0:400:2], data[1:400:2]
    if odd.count(0) > len(odd) / 2 and 0 not in even:
        return data.decode("utf-16-le")
    if even.count(0) > len(even) / 2 and 0 not in odd:
        return data.decode("utf-16-be")
    # Byte by byte, so that a list joined from UTF-8 and Latin-1 parts keeps the accents of both.
    text = data.decode(errors="surrogateescape")
    if text.isascii():
        return text
    # Mac Roman has its accents where Latin-1 has control characters.
    if (
        "\n" not in text
        and re.search("[\udc80-\udc9f]", text)
        and not re.search("[\udce0-\udcff]", text)
    ):
        return data.decode("mac-roman")
    return text.translate(_STRAY_BYTES)


_STRAY_BYTES = {0xDC00 + b: bytes([b]).decode("cp1252", errors="replace") for b in range(128, 256)}
