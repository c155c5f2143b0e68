"""Remove the organiser's paths from text that others will read."""

import re
import sys
import tempfile
from pathlib import Path

from egglob.execution.machine import cache_folder
from egglob.output.escaping import inert, shorten

_PART = r"[^\s/'\"`:;,()<>*]+"
_SCRATCH = r"egglob-scratch-\w+"
_ENTRY_ROOT = re.compile(
    rf"/(?:(?:{_SCRATCH}/)?builds/\w+/sources|{_SCRATCH}|(?:site|dist)-packages)(?:/|$)"
)
# Not the middle of a relative path, nor a row of a board, a comment or a tag.
_ANY_PATH = re.compile(
    rf"(?:(?<![\w./*<…])|(?<=-[IL])|(?<=://)|(?<=\w\.\.\.))/[A-Za-z_][\w.-]*(?:/{_PART})+/?"
)
_FILE = re.compile(r".*/(?:bin/([^/]+)|([^./][^/]*\.[A-Za-z+]+))")


def without_paths(text: str) -> str:
    """Cut each path to the entry's own part of it, or else to the file's name."""
    if "/" not in text:
        return text
    # This machine's folders first, wherever they stand and whatever is in their names.
    # The run may be another machine's, so then whatever looks like a path.
    return _ANY_PATH.sub(_shortened, _our_paths().sub(_shortened, text))


def _our_paths() -> re.Pattern[str]:
    folders = (cache_folder(), Path.home(), Path.cwd(), sys.prefix, tempfile.gettempdir())
    longest_first = sorted((str(f) for f in folders if Path(f).name), key=len, reverse=True)
    return re.compile(rf"(?:{'|'.join(map(re.escape, longest_first))})(?![\w-])(?:/{_PART})*/?")


def _shortened(found: re.Match[str]) -> str:
    if own := _ENTRY_ROOT.search(found[0]):
        return found[0][own.end() :] or "."
    file = _FILE.fullmatch(found[0])
    return f"…/{file[1] or file[2]}" if file else "…"


def publishable(text: str, most: int = 8000) -> str:
    """Make a log or a reason safe to publish: escaped, short, and without the judge's paths."""
    # Paths go before any cut, since half of a path would not be recognised.
    return shorten(inert(shorten(without_paths(text), most)), most) if text else ""
