"""Find a roster's ids in a file's name."""

import re
import unicodedata
from collections.abc import Mapping


def people_in(file_name: str, roster: Mapping[str, str]) -> list[str]:
    """The people whose id is a whole token of the name, and not just part of a longer id."""
    text = unicodedata.normalize("NFC", file_name).casefold()
    spans = [
        (name, set(range(*found.span())))
        for name, its_id in roster.items()
        if (token := its_id.casefold()) in text
        for found in re.finditer(rf"(?<![^\W_]){re.escape(token)}(?![^\W_])", text)
    ]
    whole = (name for name, span in spans if not any(span < other for _, other in spans))
    return list(dict.fromkeys(whole))
