"""Give a lone file one name, whatever its author called it.

A file's name is in the program's memory, where it moves what lies after it and so changes a count.
"""

import os
import re
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from egglob.model import Finding, Source
from egglob.output.escaping import inert


class Alias(NamedTuple):
    """It puts the author's name for the file back in what people read."""

    ours: str
    theirs: str

    def undone(self, text: str) -> str:
        return text.replace(self.ours, self.theirs)

    def undone_in(self, finding: Finding) -> Finding:
        return replace(finding, quote=self.undone(finding.quote), place=self.undone(finding.place))


NO_ALIAS = Alias("", "")


def under_alias(source: Source) -> tuple[Source, Alias]:
    """Files that refer to each other need their names, and so does one that refers to itself."""
    if len(source.files) != 1 or source.main not in ("", *source.files):
        return source, NO_ALIAS
    [(name, content)] = source.files.items()
    path = PurePosixPath(name)
    stem, whole = map(re.escape, (path.stem, path.name))
    if re.search(os.fsencode(rf"""(import|from) {stem}\b|["'/]{whole}["']"""), content):
        return source, NO_ALIAS
    ours = f"egglob_entry{path.suffix}"
    renamed = replace(source, files={ours: content}, main=source.main and ours)
    return renamed, Alias(ours, inert(name))
