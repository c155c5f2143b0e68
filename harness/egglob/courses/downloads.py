"""Give each submission the origin that its download states, and join up a person's loose files."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from egglob.courses import canvas, classroom, gradescope, moodle
from egglob.courses.origin import Origin
from egglob.courses.roster import People, Roster
from egglob.courses.systems import GitHubClassroom
from egglob.entries.submission import Submission


def deliveries(
    submissions: Sequence[Submission], roster: Roster, closes: datetime | None
) -> Iterator[tuple[Submission, Origin | None]]:
    """Each submission with its origin, or with None if no download states one."""
    submissions = [inner for outer in submissions for inner in gradescope.out_of_export(outer)]
    paths = [submission.path for submission in submissions]
    clones = {
        submission.path: submission.place.name
        for submission in (submissions if isinstance(roster.system, GitHubClassroom) else ())
        if submission.matched and os.path.isdir(submission.place)  # noqa: PTH112 - Path's may raise
    }
    origins = dict(classroom.origins(clones, roster)) | dict(canvas.origins(paths, roster))
    origins |= dict(moodle.origins(paths, roster)) | dict(gradescope.origins(paths, roster, closes))
    loose = defaultdict[tuple[People, Path], list[tuple[Submission, Origin]]](list)
    for submission in submissions:
        path = submission.path
        origin = None if submission.section.name or submission.is_stray_link else origins.get(path)
        if origin:
            origin = replace(origin, owners=roster.with_partners(origin.owners))
        if origin and origin.own_name and origin.owners and path.is_file():
            loose[origin.owners, path.parent].append((submission, origin))
        else:
            yield submission, origin
    yield from map(_together, loose.values())


def _together(files: list[tuple[Submission, Origin]]) -> tuple[Submission, Origin]:
    files.sort(key=lambda file: file[1].upload or 0)
    named, (newest, origin) = [(origin.own_name, file.path) for file, origin in files], files[-1]
    parts = dict(named) if origin.upload is None else canvas.own_names(named)
    whole = newest.path.with_name(origin.stem)
    return replace(newest, path=whole, parts=tuple(parts.items())), origin
