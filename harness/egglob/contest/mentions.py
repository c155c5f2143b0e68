"""Does a source file have a game's function, or only speak of it?"""

import re
from enum import IntEnum

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String, is_token_subtype

from egglob.execution.build.languages import language_of
from egglob.execution.build.source_text import for_todays_tools

_PROSE = (Comment, String)
_MOST_LEXED = 2**20  # characters; the lexer is slow


class Mention(IntEnum):
    NONE = 0
    IN_TEXT = 1  # a comment or a string, which may still be an exported name
    IN_CODE = 2


def mention(function: str, file: str, content: bytes) -> Mention:
    language = language_of(file)
    if language is None:
        return Mention.NONE
    text = for_todays_tools(file, content).decode("latin-1")
    name = re.compile(rf"{function}\b", re.IGNORECASE if language.name == "pascal" else 0)
    if not name.search(text):
        return Mention.NONE
    if language.name == "so":
        return Mention.IN_CODE if f"{function}\0" in text else Mention.IN_TEXT
    if len(text) > _MOST_LEXED:
        return Mention.IN_CODE
    tokens = get_lexer_by_name(language.name).get_tokens(text)
    code = (t for kind, t in tokens if not any(is_token_subtype(kind, k) for k in _PROSE))
    return Mention.IN_CODE if any(map(name.fullmatch, code)) else Mention.IN_TEXT
