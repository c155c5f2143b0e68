"""Where the top-level `entries` and `puzzles` folders are, in a wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").exists() else _PACKAGE.parents[1]

PREFIX = "builtin:"
ENTRIES = _ROOT / "entries"
PUZZLES = _ROOT / "puzzles"
