"""Help with a mistyped name."""

import difflib
import unicodedata
from collections.abc import Iterable, Mapping

from egglob.competitor import id_key
from egglob.errors import InputError


def did_you_mean(wrong: str, choices: Iterable[str]) -> str:
    known = sorted(choices)
    by_lower_case = {choice.lower(): choice for choice in known}
    close = difflib.get_close_matches(wrong.lower()[:100], by_lower_case, n=1)
    if not known:
        return "there is none to choose from"
    if close:
        return f"did you mean {by_lower_case[close[0]]!r}?"
    return f"choose from {', '.join(known)}"


def competitor_called(written: str, ids: Mapping[str, str], if_unknown: str) -> str:
    """The name meant by a name or a roster's id. `ids` has every name, with "" for no id."""
    composed = unicodedata.normalize("NFC", written)
    by_id = {id_key(its_id): name for name, its_id in ids.items() if its_id}
    if composed in ids:
        return composed
    if id_key(composed) in by_id:
        return by_id[id_key(composed)]
    hint = did_you_mean(written, [*ids, *filter(None, ids.values())])
    raise InputError(f"{if_unknown}; {hint}")
