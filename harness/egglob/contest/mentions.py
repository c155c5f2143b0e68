"""Does a source file have a game's function, or only speak of it?"""

import re
from enum import IntEnum

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String, is_token_subtype

from egglob.execution.build import pascal
from egglob.execution.build.languages import C_FAMILY, Language, language_of
from egglob.execution.build.source_text import code_of, for_todays_tools, functions_in

_MOST_LEXED = 2**20  # characters; the lexer is slow
_PYTHON_MAY_BIND = r"(?<![.\w]){name}\b|import\s*\*|\b(globals|vars|exec|modules|__getattr__)\b"


class Mention(IntEnum):
    NONE = 0
    IN_TEXT = 1  # a comment or a string, which may still be an exported name
    IN_CODE = 2


def is_named_in(function: str, file: str, content: bytes) -> bool:
    language = language_of(file)
    return bool(language and re.search(rf"{function}\b", _text_of(file, content), _case(language)))


def mention(function: str, file: str, content: bytes) -> Mention:
    if not ((language := language_of(file)) and is_named_in(function, file, content)):
        return Mention.NONE
    text, whole_name = _text_of(file, content), re.compile(rf"\b{function}\b", _case(language))
    if language.name == "so":
        return Mention.IN_CODE if f"{function}\0" in text else Mention.IN_TEXT
    return Mention.IN_CODE if whole_name.search(_code_in(language, text)) else Mention.IN_TEXT


def defines(function: str, file: str, content: bytes) -> bool:
    """Plainly, in so many words."""
    language = language_of(file)
    if language in C_FAMILY:
        return function in functions_in(code_of(file, content))
    text = _text_of(file, content)
    if language is None or function.lower() not in text.lower():  # spare the lexer
        return False
    if language.name == "so":
        return mention(function, file, content) is Mention.IN_CODE
    found = re.search(language.defines.format(name=function), _code_in(language, text))
    return bool(found and not found[0].endswith("="))  # a driver may name another's function so


def may_offer(function: str, file: str, content: bytes) -> bool:
    """In any way at all, as by an import, a macro or an exported name."""
    language, text = language_of(file), _text_of(file, content)
    if language is None or (language.name == "pascal" and pascal.is_program(text)):
        return False
    if language.name == "python":
        return bool(re.search(_PYTHON_MAY_BIND.format(name=function), _code_in(language, text)))
    by_other_means = re.search(rf"""["']{function}["']|#\s*include.*\.cxx""", text)
    return bool(by_other_means) or mention(function, file, content) is Mention.IN_CODE


def _case(language: Language) -> int:
    return re.IGNORECASE if language.name == "pascal" else 0


def _text_of(file: str, content: bytes) -> str:
    return for_todays_tools(file, content).decode("latin-1")


def _code_in(language: Language, text: str) -> str:
    """Without its comments and strings."""
    if len(text) > _MOST_LEXED:
        return text
    parts = []
    for kind, token in get_lexer_by_name(language.name).get_tokens(text):
        is_prose = any(is_token_subtype(kind, prose) for prose in (Comment, String))
        parts.append(" " if is_prose and kind is not Comment.Preproc else token)
    return "".join(parts)
