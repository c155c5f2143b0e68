"""Help with a mistyped name."""

import difflib
import unicodedata
from collections.abc import Collection, Iterable

from egglob.competitor import Competitor, id_key
from egglob.errors import InputError


def did_you_mean(wrong: str, choices: Iterable[str]) -> str:
    """A hint that names the closest choice, or else lists them all."""
    known = sorted(choices)
    by_lower_case = {choice.lower(): choice for choice in known}
    close = difflib.get_close_matches(wrong.lower()[:100], by_lower_case, n=1)
    if not known:
        return "there is none to choose from"
    if close:
        return f"did you mean {by_lower_case[close[0]]!r}?"
    return f"choose from {', '.join(known)}"


def find_competitor(written: str, known: Collection[Competitor], if_unknown: str) -> Competitor:
    """Find the competitor who has this name, or else this roster id."""
    name = unicodedata.normalize("NFC", written)
    fitting = [c for c in known if c.name == name] or [c for c in known if c.key == id_key(name)]
    if fitting:
        return fitting[0]
    hint = did_you_mean(written, (text for c in known for text in (c.name, c.id) if text))
    raise InputError(f"{if_unknown}; {hint}")
