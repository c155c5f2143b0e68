"""Keep the organiser's folders out of what others will read."""

import re
import sys
import tempfile
from pathlib import Path

from egglob.execution.machine import cache_folder

_PATH = re.compile(r"(?<![\w./*)\]<-])/(?:[^\s/'\"`:;,()<>*]+/)+[^\s/'\"`:;,()<>*]*")
_OWN_PART = re.compile(
    r".*?/(?:builds/\w+/sources|egglob-scratch-\w+|(?:site|dist)-packages)(?:/|$)"
)
_FILE = re.compile(r"[^.].*\.[A-Za-z+]+")


def without_paths(text: str) -> str:
    """An entry's own files keep their relative paths, and other files just their names."""
    # These first, since they may have spaces. The run may be another machine's, so then any.
    return _PATH.sub(_shortened, _our_folders().sub("/_/_", text))


def _our_folders() -> re.Pattern[str]:
    folders = (
        cache_folder(),
        Path.home(),
        Path.cwd(),
        Path(sys.prefix),
        Path(tempfile.gettempdir()),
    )
    longest_first = sorted((str(f) for f in folders if f.name), key=len, reverse=True)
    return re.compile(rf"(?<![\w./])(?:{'|'.join(map(re.escape, longest_first))})(?![\w-])")


def _shortened(found: re.Match[str]) -> str:
    if own := _OWN_PART.match(found[0]):
        return found[0][own.end() :] or "."
    name = found[0].rpartition("/")[2]
    return f"…/{name}" if _FILE.fullmatch(name) else "…"
