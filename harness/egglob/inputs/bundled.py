"""Where the sample entries, word lists and contests that ship with egglob are."""

from pathlib import Path

_IN_WHEEL = Path(__file__).parent / "_bundled"
_ROOT = _IN_WHEEL if _IN_WHEEL.exists() else Path(__file__).parents[2]

PREFIX = "builtin:"
ENTRIES = _ROOT / "entries"
PUZZLES = _ROOT / "puzzles"
WORD_LISTS = {name: PUZZLES / "words" / f"{name}.txt" for name in ("english", "common")}
WORD_LIST_NOTICE = PUZZLES / "words" / "SCOWL-COPYRIGHT"
DEFAULT_WORD_LIST = f"{PREFIX}english"
