"""Find the words in a list that is JSON."""

import json
import re
from pathlib import Path

from egglob.errors import InputError

_START = re.compile(r"(?:\s*+(?:#|//).*+)*+\s*+[\[{]")  # perhaps after lines of comment


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def words_in_json(text: str, path: Path, column: str | None) -> list[str]:
    try:
        items = json.loads(re.sub(r"(?m)^[ \t]*(#|//).*", "", text))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: this is not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}:1: the JSON nests too deeply, or has a huge number") from None
    if isinstance(items, dict):
        items = _listed(items, path, column)
    words = []
    for position, item in enumerate(items, 1):
        word = item.get(column or "word") if isinstance(item, dict) else item
        if not isinstance(word, str):
            found = json.dumps(item)[:60]
            raise InputError(f"{path}: item {position} of the array is not a word: {found}")
        words.append(word.strip())
    return words


def _listed(content: dict[str, object], path: Path, column: str | None) -> list[object]:
    """An object has the words under one key; or as its keys, each with a count or a gloss."""
    holders = {key: value for key, value in content.items() if isinstance(value, list | dict)}
    for key in (column, "words", *(holders if len(content) == 1 else ())):
        if key in holders and (key == column or len(holders) < 10):
            return list(holders[key])
    if holders or (len(content) < 10 and isinstance(content.get("words"), str)):
        raise InputError(f"{path}:1: list the words in an array, and name its key with `column`")
    return list(content)
