"""Find a roster's ids in a file's name, or in any text."""

import re
import unicodedata
from collections.abc import Collection, Mapping


def people_in(file_name: str, roster: Mapping[str, str]) -> list[str]:
    """The people whose id is a whole token of the name, and not just part of a longer id."""
    text = unicodedata.normalize("NFC", file_name).casefold()
    spans = [
        (name, set(range(*found.span())))
        for name, its_id in roster.items()
        if (token := its_id.casefold()) in text
        for found in re.finditer(_whole_token([token]), text)
    ]
    whole = (name for name, span in spans if not any(span < other for _, other in spans))
    return list(dict.fromkeys(whole))


def without_ids(text: str, ids: Collection[str]) -> str:
    return re.sub(_whole_token(ids), "…", text, flags=re.IGNORECASE) if text and ids else text


def _whole_token(tokens: Collection[str]) -> str:
    either = "|".join(map(re.escape, sorted(tokens, key=len, reverse=True)))
    return rf"(?<![^\W_])(?:{either})(?![^\W_])"
