"""Normalise the encoding and line ends of source code, and strip its comments."""

import codecs
import contextlib
import re
from pathlib import PurePath

from egglob.execution.build.languages import language_of
from egglob.inputs.text import UTF16_MARKS, guess_bytes

MOST_SCANNED = 4 * 2**20  # bytes of code that a build searches for a declaration

_INCLUDED = (".h", ".hh", ".hpp", ".hxx", ".inc")
_NEED_UTF8 = (".py", ".rs")  # C and Pascal take any bytes, and a 'é' there must stay one byte
_DECLARES_ENCODING = re.compile(rb"([^\r\n]*+(\r\n?|\n))?[ \t]*+#[^\r\n]*coding[:=]")
# Comments and strings.
_C_NON_CODE = r"""/\*.*?(?:\*/|\Z)|//[^\n]*|"(?:\\.|[^"\\\n]++)*+"?|'(?:\\.|[^'\\\n])'"""
_NON_CODE = {
    "python": r"""#[^\n]*|('{3}|\"{3}).*?(?:\1|\Z)|(['"])(?:\\.|(?!\2)[^\\\n])*+\2?""",
    "pascal": r"\{[^}]*\}?|\(\*.*?(?:\*\)|\Z)|//[^\n]*|'[^'\n]*'?",
}


def normalise_source(name: str, content: bytes) -> bytes:
    """Give source code today's line ends and encoding. Any other file comes back as it is."""
    suffix = PurePath(name).suffix.lower()
    if not is_code(name):
        return content
    needs_utf8 = suffix in _NEED_UTF8 and not _DECLARES_ENCODING.match(content)
    content = content.removeprefix(codecs.BOM_UTF8)
    if needs_utf8 or content.startswith(UTF16_MARKS):
        with contextlib.suppress(UnicodeError):  # the compiler will say what is wrong with it
            content = guess_bytes(content)[0].encode()
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def is_code(name: str) -> bool:
    suffix = PurePath(name).suffix.lower()
    return suffix != ".so" and bool(language_of(name) or suffix in _INCLUDED)


def code_of(name: str, content: bytes, *, with_strings: bool = False) -> str:
    """Source code without its comments, and by default without its strings."""
    text = normalise_source(name, content).decode("latin-1") if is_code(name) else ""
    pattern = (
        _NON_CODE.get(language.name, _C_NON_CODE)
        if (language := language_of(name))
        else _C_NON_CODE
    )
    kept = "'\"" if with_strings else ""
    return re.sub(pattern, lambda m: m[0] if m[0][0] in kept else " ", text, flags=re.DOTALL)
