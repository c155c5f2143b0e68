"""Make sources that Windows or a Mac of 1998 saved fit for today's compilers."""

import codecs
import contextlib
import re
from pathlib import PurePath

import ftfy

from egglob.execution.build.languages import language_of

_INCLUDED = (".h", ".hh", ".hpp", ".hxx", ".inc")
_NEED_UTF8 = (".py", ".rs")  # C and Pascal take any bytes, and a 'é' there must stay one byte
_DECLARES_ENCODING = re.compile(rb"([^\r\n]*(\r\n?|\n))?[ \t]*#[^\r\n]*coding[:=]")
_C_PROSE = re.compile(
    r"""/\*.*?(?:\*/|\Z)|//[^\n]*|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])'""", re.DOTALL
)


def for_todays_tools(name: str, content: bytes) -> bytes:
    """Give source code today's line ends and encoding. Any other file comes back as it is."""
    suffix = PurePath(name).suffix.lower()
    if not is_code(name):
        return content
    needs_utf8 = suffix in _NEED_UTF8 and not _DECLARES_ENCODING.match(content)
    content = content.removeprefix(codecs.BOM_UTF8)
    with contextlib.suppress(UnicodeError):  # the compiler will say what is wrong with it
        text, encoding = ftfy.guess_bytes(content)
        if needs_utf8 or encoding == "utf-16":
            content = text.encode()
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def is_code(name: str) -> bool:
    suffix = PurePath(name).suffix.lower()
    return suffix != ".so" and bool(language_of(name) or suffix in _INCLUDED)


def code_of(name: str, content: bytes) -> str:
    """C or C++ without its comments and strings."""
    text = for_todays_tools(name, content).decode("latin-1") if is_code(name) else ""
    return _C_PROSE.sub(" ", text)
