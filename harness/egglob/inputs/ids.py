"""Find a roster's ids in a file's name, or in any text."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from egglob.competitor import Competitor


def people_in(file_name: str, roster: Iterable[Competitor]) -> list[Competitor]:
    """The people whose id is a whole token of the name, and not just part of a longer id."""
    text = unicodedata.normalize("NFC", file_name).casefold()
    spans = [
        (person, set(range(*found.span())))
        for person in roster
        if (token := person.id.casefold()) in text
        for found in re.finditer(rf"(?<![^\W_]){re.escape(token)}(?![^\W_])", text)
    ]
    whole = (person for person, span in spans if not any(span < other for _, other in spans))
    return list(dict.fromkeys(whole))


def id_pattern(ids: Collection[str]) -> re.Pattern[str]:
    """It finds these ids in any text, as in hw1105.c, but not inside a longer number or word.

    One of two characters or fewer could be any number or word, so it counts only in a file's name.
    """
    either = []
    for its_id in sorted(ids, key=len, reverse=True):
        before, after = (r"\d" if end.isdigit() else r"[^\W\d_]" for end in (its_id[0], its_id[-1]))
        whole = rf"(?<!{before}){re.escape(its_id)}(?!{after})"
        either.append(whole if its_id[2:] else rf"(?<=_){whole}|{whole}(?=_|\.[a-z])")
    return re.compile("|".join(either), re.IGNORECASE)
