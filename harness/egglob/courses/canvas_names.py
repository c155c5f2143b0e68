"""Give files their own names again. Canvas makes solver-1.c of a solver.c that is sent again."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from egglob.entries.main_file import defines
from egglob.entries.members import archive_ending
from egglob.errors import InputError
from egglob.execution.build.languages import language_of
from egglob.games.registry import solver_functions
from egglob.inputs import limits
from egglob.inputs.text import read_bytes

log = logging.getLogger(__name__)

# From the ninth time it adds a UUID.
_ADDED = re.compile(r"(?<=.)-([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+)(?=(\.[A-Za-z]\w*)*$)")


def own_names(files: Sequence[tuple[str, Path]]) -> dict[str, Path]:
    """One person's files, which are given oldest first, by their own names."""
    code = {path: _content(path) for _, path in files if language_of(path)}

    def is_mentioned(name: str, own: Path) -> bool:
        return any(os.fsencode(name) in text for path, text in code.items() if path != own)

    def is_solver(name: str, path: Path) -> bool:
        return any(defines(function, name, code.get(path, b"")) for function in solver_functions())

    alike = defaultdict(list)
    for name, path in files:
        plain = _ADDED.sub("", name, count=1)
        alike[name if plain != name and is_mentioned(name, path) else plain].append((name, path))
    named: dict[str, Path] = {}
    for plain, its in alike.items():
        *earlier, (_, latest) = its
        are_versions = not earlier or plain in dict(its) or archive_ending(Path(plain))
        if not (are_versions or all(is_solver(*file) for file in its)):  # as part-1.c and part-2.c
            named |= dict(its)
            continue
        named[plain] = latest
        for _, path in earlier:
            log.warning("%s counts, and not the earlier %s", latest, path.name)
    return named


def _content(path: Path) -> bytes:
    try:
        return read_bytes(path, limits.ENTRY_BYTES)
    except InputError:  # its entry will be refused
        return b""
