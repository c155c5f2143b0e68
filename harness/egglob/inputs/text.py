"""Read a text file in whatever encoding, line ending and compression it has."""

import codecs
import contextlib
import gzip
import io
import itertools
import logging
import os
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from egglob.errors import InputError
from egglob.figures import figure

log = logging.getLogger(__name__)

NOT_TEXT = {
    b"PK\x03\x04": "a zip archive, a spreadsheet or a word-processor file",
    b"\xd0\xcf\x11\xe0": "a spreadsheet or a word-processor file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
    b"\xfd7zXZ": "compressed with xz",
    b"BZh91AY": "compressed with bzip2",
}
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_JAVAS_UTF8 = re.compile(rb"\xc0\x80|\xed[\xa0-\xaf].\xed[\xb0-\xbf]", re.DOTALL)
_MOST_COPIED = 2**31  # bytes; ftfy copies the rest of the text at each of those
_GUESSES = {"sloppy-windows-1252": "cp1252", "macroman": "mac_roman"}  # the rest are Unicode
_ACCENTED_WORD = re.compile(r"[A-Za-z]{0,20}+[^\x00-\x7f][^\s,;|\"]{0,20}")
_PIECE = 2**20  # characters split into lines at a time


def read_text(path: Path, limit: int, encoding: str | None = None) -> str:
    """Read a file, and warn of any guess at its encoding. `limit` is in decompressed bytes."""
    return text_of(read_decompressed(path, limit), path, encoding)


def text_of(data: bytes, path: Path, encoding: str | None = None) -> str:
    """Decode a file that is in memory, as `read_text` would."""
    content, guess = decode(data, path, encoding)
    if guess and (word := next(accented_words(content), None)):
        log.warning("%s: read as %s, a guess: %r. If wrong, save it as UTF-8", path, guess, word)
    return content


def guess_bytes(data: bytes) -> tuple[str, str]:
    """Decode bytes with ftfy, and return the text and its encoding.

    ftfy is quadratic on Java's variant of UTF-8, so too much of that is refused.
    """
    if data.isascii():  # ftfy would take 85 ms to say so of 10 MB
        return data.decode(), "utf-8"
    import ftfy  # here, since a command that only reads a run can do without it

    allowed = _MOST_COPIED // (len(data) + 1)
    too_many = next(itertools.islice(_JAVAS_UTF8.finditer(data), allowed, None), None)
    if too_many and not data.startswith(UTF16_MARKS):
        raise UnicodeDecodeError("UTF-8", data, *too_many.span(), "too much of Java's variant")
    return ftfy.guess_bytes(data)


def decode(data: bytes, path: Path, encoding: str | None) -> tuple[str, str]:
    """Return the text, with Unix line endings, and the encoding if that had to be guessed."""
    for magic, kind in NOT_TEXT.items():
        if data.startswith(magic):
            raise InputError(f"{path}: this is {kind}; save it as plain text")
    try:
        if encoding:
            text = data.decode(encoding)
        else:
            text, found = guess_bytes(data.removeprefix(codecs.BOM_UTF8))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        guessed = "UTF-16" if data.startswith(UTF16_MARKS) else "UTF-8"
        raise InputError(f"{path}:{line}: this is not valid {encoding or guessed} text") from None
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {encoding!r}; try one such as cp1250") from None
    guess = "" if encoding else _GUESSES.get(found, "")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{path}:{line}: there is a NUL byte, so this is not text; save it as UTF-8"
        )
    # Joined files carry a byte order mark each, and DOS ended a file with Ctrl-Z.
    return text.replace("\ufeff", "").removesuffix("\x1a"), guess


def accented_words(text: str) -> Iterator[str]:
    return (found[0] for found in _ACCENTED_WORD.finditer(text))


def lines_of(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its number, without holding them all at once."""
    start, number = 0, 1
    while start <= len(text):
        end = text.find("\n", start + _PIECE)
        end = len(text) if end < 0 else end
        lines = text[start:end].split("\n")
        yield from enumerate(lines, number)
        start, number = end + 1, number + len(lines)


@contextlib.contextmanager
def errors_at(place: object, hint: str = "") -> Iterator[None]:
    """Put `place`, such as a file and line, before the message of any InputError in the block."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}" + (f" ({hint})" if hint else "")) from None


def blocks_of(
    text: str, is_blank: Callable[[str], object], stands_alone: Callable[[str], object]
) -> Iterator[list[tuple[int, str]]]:
    """Group numbered lines into blocks, which blank lines separate. `#` begins a comment."""
    block: list[tuple[int, str]] = []
    for number, line in lines_of(text):
        row, comment, _ = line.partition("#")
        blank, alone = is_blank(row), stands_alone(row)
        if block and (alone or (blank and not comment)):
            yield block
            block = []
        if alone:
            yield [(number, row)]
        elif not blank:
            block.append((number, row))
    if block:
        yield block


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            return _limited(limit, file.read(limit + 1), path)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def locate(name: str, folder: Path) -> Path:
    """Resolve a path that a user wrote in a file of `folder`."""
    return folder / os.path.expanduser(name)  # noqa: PTH111 - Path's raises for an unknown user


def read_decompressed(path: Path, limit: int) -> bytes:
    """Read a file's bytes, with any gzip compression undone."""
    return decompressed(read_bytes(path, limit), path, limit)


def decompressed(data: bytes, path: Path, limit: int) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        try:
            data = _limited(limit, gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1), path)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{path}: the gzip data is damaged ({error})") from None
    return data


def _limited(limit: int, data: bytes, path: Path) -> bytes:
    if len(data) > limit:
        raise InputError(f"{path}: the file is over the limit of {figure(limit / 2**20)} MB")
    return data
