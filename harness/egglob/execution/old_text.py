"""Make sources that Windows or a Mac of 1998 saved fit for today's compilers."""

import codecs
import re
from pathlib import PurePath

from egglob.execution.languages import language_of

_INCLUDED = (".h", ".hh", ".hpp", ".inc")
_NEED_UTF8 = (".py", ".rs")  # C and Pascal take any bytes, and a 'é' there must stay one byte
_DECLARES_ENCODING = re.compile(rb"(.*\n)?[ \t]*#.*coding[:=]")


def modernised(name: str, content: bytes) -> bytes:
    """Any file but source code comes back as it is."""
    suffix = PurePath(name).suffix.lower()
    if suffix == ".so" or not (language_of(name) or suffix in _INCLUDED):
        return content
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", errors="replace").encode()
    from_a_mac = b"\n" not in content
    content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if suffix in _NEED_UTF8 and not _DECLARES_ENCODING.match(content):
        try:
            content.decode()
        except UnicodeDecodeError:
            return content.decode("mac-roman" if from_a_mac else "cp1252", "replace").encode()
    return content
