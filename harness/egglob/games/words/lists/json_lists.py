"""Find the words in a list that is JSON."""

import json
import re
from pathlib import Path

from egglob.errors import InputError
from egglob.inputs import limits
from egglob.inputs.suggestions import did_you_mean

_START = re.compile(r"(?:\s*+(?:#|//).*+)*+\s*+[\[{]")  # perhaps after lines of comment


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def words_in_json(text: str, path: Path, column: str | None) -> list[str]:
    if text.count(",") + text.count("[") + text.count("{") > limits.LIST_JSON_VALUES:
        raise InputError(
            f"{path}: the JSON is over the limit of {limits.LIST_JSON_VALUES:,} values"
        )
    try:
        items = json.loads(re.sub(r"(?m)^[ \t]*(#|//).*", "", text))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: this is not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}:1: the JSON nests too deeply, or has a huge number") from None
    outer = items if isinstance(items, dict) else {}
    if isinstance(items, dict):
        items = _items_of_object(items, path, column)
    if len(items) > limits.LIST_LINES:
        raise InputError(f"{path}: the list is over the limit of {limits.LIST_LINES:,} words")

    inner = items[0] if items and isinstance(items[0], dict) else {}
    containers = [key for key, value in outer.items() if isinstance(value, list | dict)]
    if column and items and column not in [*inner, *containers] and (inner or column != "1"):
        raise _no_such_key(path, column, [*inner, *containers])
    key = column if column in inner else "word"
    words = []
    for position, item in enumerate(items, 1):
        word = item.get(key) if isinstance(item, dict) else item
        if not isinstance(word, str):
            found = json.dumps(item)[:60]
            raise InputError(f"{path}: item {position} of the array is not a word: {found}")
        words.append(word.strip())
    return words


def _items_of_object(content: dict[str, object], path: Path, column: str | None) -> list[object]:
    """The words of a JSON object, which are under one key, or else are its keys."""
    containers = {key: value for key, value in content.items() if isinstance(value, list | dict)}
    for key in (column, "words", *(containers if len(content) == 1 else ())):
        if key in containers and (key == column or len(containers) < 10):
            return list(containers[key])
    if containers and column:
        raise _no_such_key(path, column, list(containers))
    if containers or (len(content) < 10 and isinstance(content.get("words"), str)):
        raise InputError(f"{path}:1: list the words in an array, and name its key with `column`")
    return list(content)


def _no_such_key(path: Path, column: str, keys: list[str]) -> InputError:
    hint = did_you_mean(column, keys[:50]) if keys else "it needs no `column`"
    return InputError(f"{path}: there are no words under a key {column!r}; {hint}")
