"""A party to a contest, and the one key by which a run knows them.

The key is their roster id, else the name that the organiser gave, else their path without its
ending. Runs store keys, so a change to how one is made needs a migration.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

_SAVED_AS_A_NUMBER = re.compile(r"(\d+)[.,]00?")  # three zeros may be thousands


@dataclass(frozen=True, slots=True)
class Competitor:
    key: str  # id:…, name:… or path:…; or file:…, where two paths differ only in their endings
    name: str  # nobody else in a run has it, but it may change
    id: str = ""  # the roster's
    path: str = ""  # of their submission
    public_name: str | None = None  # a person's, without any id; "" if they have no other
    email: str | None = None  # if the roster has a column for it

    def __str__(self) -> str:
        which = self.id or self.path
        ending = f" ({which})" if which not in ("", self.name) else ""
        return self.name.removesuffix(ending) + ending


def plain_id(written: str) -> str:
    """Strip the decimals that a spreadsheet adds to a numeric id."""
    found = _SAVED_AS_A_NUMBER.fullmatch(written)
    return found[1] if found else written


def id_key(roster_id: str) -> str:
    return f"id:{plain_id(roster_id).casefold()}"


def id_pattern(ids: Collection[str]) -> re.Pattern[str]:
    """A pattern that finds these ids in text such as hw1105.c, but not in a longer number or word.

    An id of up to two characters could be anything, so it matches only in a file's name.
    """
    alternatives = []
    for text in sorted(ids, key=len, reverse=True):
        before, after = (r"\d" if end.isdigit() else r"[^\W\d_]" for end in (text[0], text[-1]))
        whole = rf"(?<!{before}){re.escape(text)}(?!{after})"
        alternatives.append(whole if text[2:] else rf"(?<=_){whole}|{whole}(?=_|\.[a-z])")
    return re.compile("|".join(alternatives), re.IGNORECASE)
