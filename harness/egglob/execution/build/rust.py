"""Choose the edition that a Rust entry is built in."""

import re
import tomllib
from pathlib import PurePosixPath

from egglob.model import Source

_FLAG, _USUAL = "--edition=", "2021"


def with_edition(source: Source) -> tuple[str, ...]:
    """Its flags, with just one edition: the last flag's, or else its Cargo.toml's, or else 2021."""
    editions = [flag for flag in source.flags if flag.startswith(_FLAG)]
    others = (flag for flag in source.flags if flag not in editions)
    return (editions[-1] if editions else f"{_FLAG}{_declared(source)}", *others)


def _declared(source: Source) -> str:
    """By the nearest Cargo.toml above the main file. A package may leave it to its workspace."""
    for folder in PurePosixPath(source.main).parents:
        try:
            manifest = tomllib.loads(source.files[str(folder / "Cargo.toml")].decode("utf-8-sig"))
        except (KeyError, ValueError, RecursionError):
            continue
        match manifest:
            case {"package": {"edition": str(year)}} | {
                "workspace": {"package": {"edition": str(year)}}
            } if re.fullmatch("20[0-9]{2}", year):
                return year
    return _USUAL
