"""Tell from a source file's text whether it defines a game's function, or only names it."""

import re

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String, _TokenType, is_token_subtype

from egglob.execution.build.languages import C_FAMILY, language_of
from egglob.execution.build.source_text import code_of, for_todays_tools

_MOST_LEXED = 2**20  # characters; the lexer is slow
_PYTHON_PROSE = re.compile(
    r"""#[^\n]*|('''|\"{3}).*?(?:\1|\Z)|(['"])(?:\\.|(?!\2)[^\\\n])*+\2?""", re.DOTALL
)


def is_named_in(function: str, file: str, content: bytes) -> bool:
    """Anywhere, even in a comment."""
    return bool(language_of(file)) and _has(rf"{function}\b", file, _text_of(file, content))


def is_in_code(function: str, file: str, content: bytes) -> bool:
    """Outside comments and strings."""
    if not ((language := language_of(file)) and is_named_in(function, file, content)):
        return False
    if language.name == "so":
        return defines(function, file, content)
    if len(text := _text_of(file, content)) <= _MOST_LEXED:
        tokens = get_lexer_by_name(language.name).get_tokens(text)
        text = "".join(" " if _is_prose(kind) else token for kind, token in tokens)
    return _has(rf"\b{function}\b", file, text)


def defines(function: str, file: str, content: bytes) -> bool:
    language = language_of(file)
    text = code_of(file, content) if language in C_FAMILY else _text_of(file, content)
    if language and language.name == "python":
        text = _without_imports_of(function, _PYTHON_PROSE.sub(" ", text))
    return bool(language and _has(language.defines.replace("NAME", function), file, text))


def _without_imports_of(function: str, code: str) -> str:
    """`Boggle = module.Boggle` is as good as an import, and so is taking it from a C library."""
    imported = set(re.findall(r"\w+", " ".join(re.findall(r"\bimport\b(.*)", code))))
    loads_c = bool(re.search(r"\b(ctypes|cffi)\b", code))

    def unless_imported(line: re.Match[str]) -> str:
        return "" if loads_c or (line[1] in imported and "(" not in line[0]) else line[0]

    return re.sub(rf"(?m)^[ \t]*+{function} *= *+(\w*+).*\.{function} *$", unless_imported, code)


def _has(pattern: str, file: str, text: str) -> bool:
    language = language_of(file)
    return bool(re.search(pattern, text, re.I if language and language.name == "pascal" else 0))


def _is_prose(kind: _TokenType) -> bool:
    is_text = is_token_subtype(kind, Comment) or is_token_subtype(kind, String)
    return is_text and kind is not Comment.Preproc


def _text_of(file: str, content: bytes) -> str:
    return for_todays_tools(file, content).decode("latin-1")
