"""The dialect of CodeWarrior for the Mac OS of 1998, with a little of its Toolbox."""

import re
from collections.abc import Sequence
from pathlib import Path

from egglob.execution.build.source_text import MOST_SCANNED, code_of, is_code, normalise_source
from egglob.model import Source

NAME = "classic-mac"
HEADER, TOOLBOX = "classic_mac.h", "toolbox.c"

_COMMON_FLAGS = ("-fno-strict-aliasing",)
FLAGS = {
    "c": (*_COMMON_FLAGS, "-fgnu89-inline", "-fcommon"),
    "cpp": (*_COMMON_FLAGS, "-std=gnu++14", "-fpermissive", "-Wno-narrowing", "-Wno-write-strings"),
}

_TOOLBOX_HEADERS = """
    MacTypes Types MacMemory Memory Events Timer QuickDraw OSUtils ToolUtils TextUtils MacErrors
    Errors ConditionalMacros LowMem MacHeaders Carbon/Carbon
"""
#: What stands in for each header, by its name in lower case. Our own header is always included.
STAND_INS = {
    **{f"{name.lower()}.h": "" for name in _TOOLBOX_HEADERS.split()},
    **{
        f"{name}.h": f"#include <{name}>\nusing namespace std;\n"
        for name in ("iostream", "fstream", "iomanip", "new", "vector")
    },
}
_OTHER_NAMES = ("true", "false", "TRUE", "FALSE", "nil", "noErr", "qd")
_QUOTED = re.compile(
    r"[`'‘](?=[^`'‘’]*+['’])[^`'‘’]*?\b(\w++)(?:\([^`'‘’]*+)?['’]"  # noqa: RUF001
)
# Where there is no name, the second form passes over the text, lest it be searched again.
_INLINE = re.compile(r"\binline\b(?:[^;{(]*\b(\w++)\s*+\(|[^;{(]*+)")
_CLASH = re.compile(rf"{re.escape(HEADER)}:(\d{{1,4}}):(\d{{1,4}}): note: (?:previous|old)")


def own_files() -> dict[str, bytes]:
    return {name: Path(__file__).with_name(name).read_bytes() for name in (HEADER, TOOLBOX)}


def prefix(own_names: Sequence[str]) -> str:
    """The text to include before a file: our header, without the names that the file declares."""
    hidden = [f"#define {name} egglob_{name}\n" for name in own_names]
    return "".join([*hidden, f"#include <{HEADER}>\n", *(f"#undef {n}\n" for n in own_names)])


def signs_of(
    errors: str, missing: Sequence[str], undefined: Sequence[str], source: Source
) -> list[str]:
    """The names and headers that a failed build lacked, and that this dialect supplies."""
    lines = re.findall(r"(?:error:|undefined reference).*", errors)
    inline = inline_names(source) if undefined else set()
    return [
        *(f"<{name}>" for name in missing if name.lower() in STAND_INS),
        *_dialect_names_in(lines),
        *(f"a bare `inline {name}`" for name in undefined[:20] if name in inline),
    ]


def declared_again(printed: str) -> list[str]:
    """The dialect's names that a failed file also declares for itself."""
    lines = dict(enumerate(own_files()[HEADER].decode().splitlines(), 1))
    clashes = _CLASH.findall(printed)[:1000]  # the header has far fewer names
    places = (lines.get(int(n), "")[int(column) - 1 :] for n, column in clashes)
    return sorted({name[0] for place in places if (name := re.match(r"\w+", place))})


def inline_names(source: Source) -> set[str]:
    """The names of the functions that the source declares `inline`."""
    names, room = set(), MOST_SCANNED
    for name in filter(is_code, source.files):
        if room > 0 and b"inline" in (content := normalise_source(name, source.files[name])):
            names.update(_INLINE.findall(code_of(name, content[:room])))
            room -= len(content)
    return names


def _dialect_names_in(lines: Sequence[str]) -> list[str]:
    header = code_of(HEADER, own_files()[HEADER])
    supplied = {*re.findall(r"\b[A-Z]\w*[a-z]\w*", header), *_OTHER_NAMES}
    return list(dict.fromkeys(n for line in lines for n in _QUOTED.findall(line) if n in supplied))
