"""How rustc is told to build an entry, and in which edition."""

import re
import tomllib
from pathlib import Path, PurePosixPath

from egglob.execution.signature import Signature
from egglob.model import Source

_EDITION_FLAG, _DEFAULT_EDITION = "--edition=", "2021"
_MANIFEST_BYTES = 2**16  # of all that are read, since tomllib is slow
_MOST_DOTS = 50  # on a line, since it is quadratic in the parts of a key


def arguments(source: Source, _: Signature, __: Path, library: Path) -> list[str]:
    return ["--crate-name=entry", "-o", str(library), f"./{source.main}"]


def with_edition(source: Source) -> tuple[str, ...]:
    """The entry's flags with one edition: the last flag's, else its Cargo.toml's, else 2021."""
    editions = [flag for flag in source.flags if flag.startswith(_EDITION_FLAG)]
    others = (flag for flag in source.flags if flag not in editions)
    return (editions[-1] if editions else f"{_EDITION_FLAG}{_cargo_edition(source)}", *others)


def _cargo_edition(source: Source) -> str:
    """The edition in the nearest Cargo.toml above the main file that states one."""
    room = _MANIFEST_BYTES
    for folder in PurePosixPath(source.main).parents:
        content = source.files.get(str(folder / "Cargo.toml"), b"")
        if (room := room - len(content)) < 0:
            break
        lines = (line for line in content.split(b"\n") if line.count(b".") <= _MOST_DOTS)
        try:
            manifest = tomllib.loads(b"\n".join(lines).decode("utf-8-sig"))
        except (ValueError, RecursionError):
            continue
        match manifest:
            case {"package": {"edition": str(year)}} | {
                "workspace": {"package": {"edition": str(year)}}
            } if re.fullmatch("20[0-9]{2}", year):
                return year
    return _DEFAULT_EDITION
