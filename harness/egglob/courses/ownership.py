"""Assign submissions to the people on a roster, and choose the one that counts for each."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from egglob.competitor import Competitor, id_key
from egglob.courses import origins
from egglob.courses.origins import Origin, ambiguous_origin
from egglob.courses.roster import People, Roster
from egglob.courses.systems import GitHubClassroom
from egglob.entries.main_file import defines
from egglob.entries.matching import may_be_entry
from egglob.entries.members import archive_ending
from egglob.entries.reader import bare_name, files_of
from egglob.entries.submission import Submission
from egglob.errors import InputError
from egglob.execution.build.languages import language_of
from egglob.games.registry import solver_functions
from egglob.inputs import limits
from egglob.inputs.text import read_bytes
from egglob.output.escaping import listed

log = logging.getLogger(__name__)

_SAME_TIME_S = 10  # a copy or an unzip leaves files this close in time
# Canvas makes solver-1.c of a solver.c that is sent again. From the ninth time it adds a UUID.
_CANVAS_SUFFIX = re.compile(
    r"(?<=.)-([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+)(?=(\.[A-Za-z]\w*)*$)"
)
_EXPORT = re.compile(r"assignment_\d+_export")


class Delivery(NamedTuple):
    submission: Submission
    origin: Origin


def find_origins(submissions: Sequence[Submission], roster: Roster) -> Iterator[Delivery]:
    """Pair each submission with its origin, and join each sender's loose files into one."""
    submissions = [inner for outer in submissions for inner in _unwrap_export(outer)]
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
            yield Delivery(
                submission, ambiguous_origin(people) if people[1:] else Origin(tuple(people))
            )
            continue
        origin = None if submission.is_stray_link else stated.get(path)
        origin = origin or origins.by_id("" if submission.is_builtin else bare_name(path), roster)
        origin = replace(origin, owners=roster.with_partners(origin.owners))
        if origin.own_name and origin.owners and path.is_file():
            loose[origin.owners, path.parent].append(Delivery(submission, origin))
        else:
            yield Delivery(submission, origin)
    yield from map(_join_loose_files, loose.values())


def _join_loose_files(files: list[Delivery]) -> Delivery:
    files.sort(key=lambda file: file.origin.upload or 0)
    named, (newest, origin) = [(origin.own_name, file.path) for file, origin in files], files[-1]
    parts = dict(named) if origin.upload is None else _original_names(named)
    whole = replace(newest, path=newest.path.with_name(origin.stem), parts=tuple(parts.items()))
    return Delivery(whole, origin)


def _unwrap_export(outer: Submission) -> list[Submission]:
    """The submissions inside the outer folder of a Gradescope export; or else just this one."""
    if outer.is_stray_link or not (_EXPORT.fullmatch(outer.path.name) and outer.path.is_dir()):
        return [outer]
    inside = sorted(p for p in outer.path.iterdir() if origins.GRADESCOPE_FOLDER.fullmatch(p.name))
    return [replace(outer, path=p, matched=True, is_stray_link=p.is_symlink()) for p in inside]


def _original_names(files: Sequence[tuple[str, Path]]) -> dict[str, Path]:
    """Map original names to one person's files, without Canvas's suffixes. Give oldest first."""
    code = {path: _content(path) for _, path in files if language_of(path)}

    def is_mentioned(name: str, own: Path) -> bool:
        return any(os.fsencode(name) in text for path, text in code.items() if path != own)

    def are_solvers(versions: Sequence[tuple[str, Path]]) -> bool:
        return any(
            all(defines(function, name, code.get(path, b"")) for name, path in versions)
            for function in solver_functions()
        )

    alike = defaultdict(list)
    for name, path in files:
        plain = _CANVAS_SUFFIX.sub("", name, count=1)
        alike[name if plain != name and is_mentioned(name, path) else plain].append((name, path))
    named: dict[str, Path] = {}
    for plain, versions in alike.items():
        *earlier, (_, latest) = versions
        are_versions = not earlier or plain in dict(versions) or archive_ending(Path(plain))
        if not (are_versions or are_solvers(versions)):  # as part-1.c and part-2.c
            named |= dict(versions)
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


def assign_to_people(
    submissions: Sequence[Submission],
    roster: Roster,
    deadline_of: Callable[[Competitor], datetime | None],
    uploaders: Collection[str] | None,
) -> list[Submission]:
    """Keep one submission for each person, and the organiser's own entries.

    A live contest has `uploaders`: the keys of those with an upload that works. They keep only
    what the organiser has named as theirs.
    """
    sent, others = defaultdict[Competitor, list[Delivery]](list), []
    named = {submission.identity[0] for submission in submissions if submission.section.name}
    for submission, origin in find_origins(submissions, roster):
        for owner in origin.owners:
            refusal = submission.refusal or origin.problem
            sent[owner].append(Delivery(replace(submission, owner=owner, refusal=refusal), origin))
        if submission.is_named and not origin.owners:
            others.append(submission)
        elif not origin.owners and submission.identity[0] not in named:
            log.warning("%s is left out, since %s", submission.path, origin.problem)
    for person in [person for person in sent if person.key in (uploaders or ())]:
        if not any(version.submission.section.name for version in sent[person]):
            path = sent.pop(person)[0].submission.path
            log.warning("for %s, the upload counts, and not %s", person.name, path)
    chosen = {person: _choose_version(person.name, versions) for person, versions in sent.items()}

    def is_late(person: Competitor) -> bool:
        origin, deadline = chosen[person].origin, deadline_of(person)
        is_marked = origin.is_late or roster.system.is_late(roster.rows[person])
        return bool(is_marked or (origin.sent and deadline and origin.sent > deadline))

    late = list(filter(is_late, chosen))
    missing = [person for person in roster.rows if person not in sent and uploaders is None]
    for heading, people in (("no submission from", missing), ("marked late:", late)):
        if people:
            log.warning("%s %s", heading, listed(map(str, people)))
    return [*(version.submission for version in chosen.values()), *others]


def _choose_version(name: str, versions: list[Delivery]) -> Delivery:
    """The version that counts; or, if nothing tells which that is, a refusal that names them."""
    if len(versions) == 1:
        return versions[0]
    priorities = [_priority(version.submission) for version in versions]
    _, has_code = highest = max(priorities)
    best = [version for version, rank in zip(versions, priorities, strict=True) if rank == highest]
    if disputed := next((version for version in best if version.origin.problem), None):
        return disputed
    chosen, *tied = _newest(best)
    if has_code and any(other.submission.sha256() != chosen.submission.sha256() for other in tied):
        names = " and ".join(sorted(other.submission.path.name for other in (chosen, *tied)))
        refusal = f"nothing tells which is the newer of {names}; take away the one that is old"
        return chosen._replace(submission=replace(chosen.submission, refusal=refusal))
    path = chosen.submission.path
    if rest := [str(other.submission.path) for other in versions if other.submission.path != path]:
        log.info("for %s, %s counts, and not %s", name, path, ", ".join(rest))
    return chosen


def _priority(submission: Submission) -> tuple[bool, bool]:
    """A sort key: what the organiser named is highest, and a file with no code lowest."""
    return bool(submission.section.name), not submission.is_stray_link and _has_code(submission)


def _newest(versions: list[Delivery]) -> list[Delivery]:
    """The newest version, and then any that may be as new."""
    if all(os.path.isdir(v.submission.place / ".git") for v in versions):  # noqa: PTH112
        return versions  # a clone's files have the time at which it was cloned
    times, margin = (
        [version.origin.sent.timestamp() for version in versions if version.origin.sent],
        0,
    )
    if len(times) < len(versions):
        times, margin = [version.submission.modified_s() for version in versions], _SAME_TIME_S
    order = sorted(range(len(versions)), key=times.__getitem__, reverse=True)
    return [versions[at] for at in order if times[at] >= times[order[0]] - margin]


def _has_code(submission: Submission) -> bool:
    try:
        with submission.on_disk() as path:
            return any(map(language_of, files_of(path)))
    except Exception:  # a damaged archive may hold code, and its author should be told
        return bool(submission.parts) or may_be_entry(submission.path)
