"""Names for the files that are published."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from egglob.model import Source

_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")  # no file of Windows may be called so


def file_names(wanted: Mapping[str, str]) -> dict[str, str]:
    """A safe name for each. One that had to be changed, or that clashes, ends in a hash."""
    plain = {key: re.sub(r"[^\w .@-]|^[ .-]", "_", text)[:50] for key, text in wanted.items()}
    twins = Counter(stem.casefold() for stem in plain.values())
    for key, stem in plain.items():
        if stem != wanted[key] or _DEVICE.fullmatch(stem) or twins[stem.casefold()] > 1:
            plain[key] += f"-{hashlib.sha256(key.encode()).hexdigest()[:6]}"
    return plain


def without_names(source: Source) -> Source:
    """Rename what people call after themselves and code does not need: a lone file, or a folder."""
    if len(source.files) == 1:
        [(name, content)] = source.files.items()
        plain = f"solver{PurePosixPath(name).suffix}"
        return (
            replace(source, files={plain: content}, main=plain) if source.main == name else source
        )
    while len(tops := {name.partition("/")[0] for name in source.files}) == 1:
        top = tops.pop()
        texts = [*source.files.values(), *map(os.fsencode, source.flags)]
        is_used = any(re.search(rb"\b%b\b" % re.escape(os.fsencode(top)), its) for its in texts)
        if is_used or f"{top}/__init__.py" in source.files:
            break
        files = {name.removeprefix(f"{top}/"): code for name, code in source.files.items()}
        source = replace(source, files=files, main=source.main.removeprefix(f"{top}/"))
    return source
