"""Canvas's download: each file is called NAME_ID_UPLOAD_FILE, with LATE before the id if it was."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from egglob.competitor import Competitor
from egglob.courses.origin import STRANGER, Origin
from egglob.courses.roster import Roster
from egglob.courses.systems import Canvas
from egglob.entries.members import archive_ending
from egglob.entries.mentions import defines
from egglob.errors import InputError
from egglob.execution.build.languages import language_of
from egglob.games.registry import solver_functions
from egglob.inputs import limits
from egglob.inputs.text import read_bytes
from egglob.inputs.values import composed

log = logging.getLogger(__name__)

_WORD = re.compile(r"[\w\x80-\U0010ffff]*")  # all that Canvas keeps of a name, in any script
_SPLIT = re.compile(r"(?P<late>_LATE)?_(?=(?P<id>[0-9]+)_(?P<upload>[0-9]+)_(?P<own>.+))")
# Canvas makes solver-1.c of a solver.c that is sent again. From the ninth time it adds a UUID.
_ADDED = re.compile(r"(?<=.)-([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+)(?=(\.[A-Za-z]\w*)*$)")


def origins(paths: Sequence[Path], roster: Roster) -> Iterator[tuple[Path, Origin]]:
    """A name may end in a number and a file's begin with one, so the roster tells the id."""
    for path in paths:
        splits = [*_SPLIT.finditer(path.name)]
        if not (splits and _WORD.fullmatch(path.name[: splits[0].start()])):
            continue
        # Canvas leaves no _12_ inside a name, so the id is one of the first two numbers. A later
        # one is its sender's choice, and may be another's id.
        known = [
            (split, roster.known_as[split["id"]])
            for split in splits
            if split["id"] in roster.known_as
        ]
        named = [
            (s, person) for s, person in known if _is_called(path.name[: s.start()], person, roster)
        ]
        fitting = named or [(s, person) for s, person in known if s.start() <= splits[0].end("id")]
        if len(fitting) == 1:
            [(split, person)] = fitting
            origin = Origin((person,), is_late=bool(split["late"]), upload=int(split["upload"]))
            yield path, replace(origin, stem=path.name[: split.end("id")], own_name=split["own"])
        elif fitting:
            both = " and ".join(str(person) for _, person in fitting)
            yield path, Origin((), f"its name fits {both}; rename it")
        elif isinstance(roster.system, Canvas):  # or else it may have an id of another kind in it
            yield path, STRANGER


def _is_called(start: str, person: Competitor, roster: Roster) -> bool:
    """Whether a file's name starts with theirs, or with their group's."""
    names = [
        person.public_name or "",
        *(g for g, members in roster.groups.items() if person in members),
    ]
    letters = ["".join(filter(str.isalnum, composed(name).lower())) for name in (start, *names)]
    return bool(letters[0]) and letters[0] in letters[1:]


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
