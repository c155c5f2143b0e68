"""Write an entry out again, so that reading it gives the same entry."""

from collections.abc import Mapping
from dataclasses import replace

from egglob.model import Entry, Source


def runnable(entry: Entry, function: str) -> Entry:
    """An installed package's function gets a main file, as any other entry has."""
    source = entry.source
    if source.language != "python" or source.main in source.files:
        return entry
    module, _, attribute = source.main.partition(":")
    main = f"import {module}\n\n{function} = {module}.{attribute}\n".encode()
    return replace(entry, source=Source("python", {**source.files, "entry.py": main}, "entry.py"))


def build_keys(source: Source) -> dict[str, object]:
    """What an entry.yaml or a contest file must say of these files."""
    keys = {"language": source.language, "main": source.main, "dialect": source.dialect}
    keep = ["*"] if any("/" in file for file in source.files) else []
    return given({**keys, "keep": keep, "flags": list(source.flags)})


def given(keys: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in keys.items() if value not in (None, "", [], {})}
