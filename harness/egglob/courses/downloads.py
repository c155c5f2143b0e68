"""Give each submission its origin, and join up the loose files of one sender."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from egglob.competitor import id_key
from egglob.courses import origins
from egglob.courses.canvas_names import own_names
from egglob.courses.origins import Origin, in_doubt
from egglob.courses.roster import People, Roster
from egglob.courses.systems import GitHubClassroom
from egglob.entries.reader import bare_name
from egglob.entries.submission import Submission
from egglob.inputs.ids import people_in

_EXPORT = re.compile(r"assignment_\d+_export")


class Delivery(NamedTuple):
    submission: Submission
    origin: Origin


def deliveries(
    submissions: Sequence[Submission], roster: Roster, closes: datetime | None
) -> Iterator[Delivery]:
    submissions = [inner for outer in submissions for inner in _out_of_export(outer)]
    paths = [submission.path for submission in submissions]
    clones = {
        submission.path: submission.place.name
        for submission in (submissions if isinstance(roster.system, GitHubClassroom) else ())
        if submission.matched and os.path.isdir(submission.place)  # noqa: PTH112 - Path's may raise
    }
    stated = dict(origins.from_classroom(clones, roster)) | dict(origins.from_canvas(paths, roster))
    stated.update(origins.from_moodle(paths, roster))
    stated.update(origins.from_gradescope(paths, roster, closes))
    loose = defaultdict[tuple[People, Path], list[Delivery]](list)
    for submission in submissions:
        path = submission.path
        if given := submission.section.name:
            people = [p for p in roster.rows if given == p.name or id_key(given) == p.key]
            yield Delivery(submission, in_doubt(people) if people[1:] else Origin(tuple(people)))
            continue
        origin = (not submission.is_stray_link and stated.get(path)) or _by_id(submission, roster)
        origin = replace(origin, owners=roster.with_partners(origin.owners))
        if origin.own_name and origin.owners and path.is_file():
            loose[origin.owners, path.parent].append(Delivery(submission, origin))
        else:
            yield Delivery(submission, origin)
    yield from map(_together, loose.values())


def _by_id(submission: Submission, roster: Roster) -> Origin:
    people = [] if submission.is_builtin else people_in(bare_name(submission.path), roster.rows)
    return Origin(tuple(people)) if len(people) == 1 else in_doubt(people)


def _together(files: list[Delivery]) -> Delivery:
    files.sort(key=lambda file: file.origin.upload or 0)
    named, (newest, origin) = [(origin.own_name, file.path) for file, origin in files], files[-1]
    parts = dict(named) if origin.upload is None else own_names(named)
    whole = replace(newest, path=newest.path.with_name(origin.stem), parts=tuple(parts.items()))
    return Delivery(whole, origin)


def _out_of_export(outer: Submission) -> list[Submission]:
    """Gradescope's zip has one folder around all the submissions."""
    if outer.is_stray_link or not (_EXPORT.fullmatch(outer.path.name) and outer.path.is_dir()):
        return [outer]
    inside = sorted(p for p in outer.path.iterdir() if origins.GRADESCOPE_FOLDER.fullmatch(p.name))
    return [replace(outer, path=p, matched=True, is_stray_link=p.is_symlink()) for p in inside]
