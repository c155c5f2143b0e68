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
# A name, its parameters, perhaps their types as before ANSI C, and the start of a body.
_C_DEFINITION = re.compile(
    r"\b((?:\w++::)?\w++)\s*+\((?:[^;{}()]++|\([^;{}()]*+\)){0,30}+\)(?:\s*+\w[^{}()]{0,300}+|\s*+)\{"
)


def for_todays_tools(name: str, content: bytes) -> bytes:
    """Any file but source code comes back as it is."""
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
    return _C_PROSE.sub(" ", for_todays_tools(name, content).decode("latin-1")) * is_code(name)


def functions_in(code: str) -> set[str]:
    """Those that C or C++ seems to define."""
    return {found[1] for found in _C_DEFINITION.finditer(code)}
