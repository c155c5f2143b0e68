"""Give each submission its origin, and join up the loose files of one sender."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from egglob.competitor import id_key
from egglob.courses import origins
from egglob.courses.origins import Origin, in_doubt
from egglob.courses.roster import People, Roster
from egglob.courses.systems import GitHubClassroom
from egglob.entries.main_file import defines
from egglob.entries.members import archive_ending
from egglob.entries.reader import bare_name
from egglob.entries.submission import Submission
from egglob.errors import InputError
from egglob.execution.build.languages import language_of
from egglob.games.registry import solver_functions
from egglob.inputs import limits
from egglob.inputs.text import read_bytes

log = logging.getLogger(__name__)

# Canvas makes solver-1.c of a solver.c that is sent again. From the ninth time it adds a UUID.
_ADDED = re.compile(r"(?<=.)-([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+)(?=(\.[A-Za-z]\w*)*$)")
_EXPORT = re.compile(r"assignment_\d+_export")


class Delivery(NamedTuple):
    submission: Submission
    origin: Origin


def deliveries(submissions: Sequence[Submission], roster: Roster) -> Iterator[Delivery]:
    submissions = [inner for outer in submissions for inner in _out_of_export(outer)]
    paths = [submission.path for submission in submissions]
    clones = {
        submission.path: submission.place.name
        for submission in (submissions if isinstance(roster.system, GitHubClassroom) else ())
        if submission.matched and os.path.isdir(submission.place)  # noqa: PTH112 - Path's may raise
    }
    stated = dict(origins.from_classroom(clones, roster)) | dict(origins.from_canvas(paths, roster))
    stated.update(origins.from_moodle(paths, roster))
    stated.update(origins.from_gradescope(paths, roster))
    loose = defaultdict[tuple[People, Path], list[Delivery]](list)
    for submission in submissions:
        path = submission.path
        if given := submission.section.name:
            people = [p for p in roster.rows if given == p.name or id_key(given) == p.key]
            yield Delivery(submission, in_doubt(people) if people[1:] else Origin(tuple(people)))
            continue
        origin = None if submission.is_stray_link else stated.get(path)
        origin = origin or origins.by_id("" if submission.is_builtin else bare_name(path), roster)
        origin = replace(origin, owners=roster.with_partners(origin.owners))
        if origin.own_name and origin.owners and path.is_file():
            loose[origin.owners, path.parent].append(Delivery(submission, origin))
        else:
            yield Delivery(submission, origin)
    yield from map(_together, loose.values())


def _together(files: list[Delivery]) -> Delivery:
    files.sort(key=lambda file: file.origin.upload or 0)
    named, (newest, origin) = [(origin.own_name, file.path) for file, origin in files], files[-1]
    parts = dict(named) if origin.upload is None else _own_names(named)
    whole = replace(newest, path=newest.path.with_name(origin.stem), parts=tuple(parts.items()))
    return Delivery(whole, origin)


def _out_of_export(outer: Submission) -> list[Submission]:
    """Gradescope's zip has one folder around all the submissions."""
    if outer.is_stray_link or not (_EXPORT.fullmatch(outer.path.name) and outer.path.is_dir()):
        return [outer]
    inside = sorted(p for p in outer.path.iterdir() if origins.GRADESCOPE_FOLDER.fullmatch(p.name))
    return [replace(outer, path=p, matched=True, is_stray_link=p.is_symlink()) for p in inside]


def _own_names(files: Sequence[tuple[str, Path]]) -> dict[str, Path]:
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
