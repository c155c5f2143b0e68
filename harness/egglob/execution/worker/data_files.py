"""Copy an entry's data into its working folder, so that it can open that by a relative path."""

import posixpath
from pathlib import Path
from typing import NamedTuple

from egglob.execution.build.builder import Build
from egglob.execution.build.includes import STAND_INS
from egglob.execution.build.source_text import is_code


class DataFiles(NamedTuple):
    size: int
    files: int  # with folders


def copy_data_files(build: Build, working_folder: Path) -> DataFiles:
    """Copy the data files to their paths from the main file's folder, and from the top.

    They are copies and not links, since an entry may write over a file that it came with.
    """
    files = {n: content for n, content in build.cache.files.items() if not n.startswith(STAND_INS)}
    tops = [
        posixpath.dirname(build.compiled.main),
        posixpath.commonpath(list(map(posixpath.dirname, files))),
        "",
    ]
    before = set(working_folder.rglob("*"))
    for top in dict.fromkeys(tops):
        taken = {path.name for path in working_folder.iterdir()}
        prefix = posixpath.join(top, "")
        inside = {name.removeprefix(prefix): name for name in files if name.startswith(prefix)}
        for place, name in inside.items():
            if not is_code(name) and place.partition("/")[0] not in taken:
                (working_folder / place).parent.mkdir(parents=True, exist_ok=True)
                (working_folder / place).write_bytes(files[name])
    added = set(working_folder.rglob("*")) - before
    return DataFiles(sum(path.stat().st_size for path in added if path.is_file()), len(added))
