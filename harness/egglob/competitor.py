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
    """An id without the decimals that a spreadsheet gives a number."""
    found = _SAVED_AS_A_NUMBER.fullmatch(written)
    return found[1] if found else written


def id_key(roster_id: str) -> str:
    return f"id:{plain_id(roster_id).casefold()}"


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
