"""What the downloads of a course's system state about each submission."""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml

from egglob.courses.canvas_names import own_names
from egglob.courses.roster import Roster
from egglob.courses.systems import Canvas, GitHubClassroom, Moodle
from egglob.entries.submission import Submission
from egglob.errors import InputError
from egglob.inputs import limits
from egglob.inputs.text import read_text
from egglob.inputs.values import parse_time
from egglob.inputs.yaml_file import LOADER

_CANVAS = re.compile(r"(?P<label>\w*?_(?P<late>LATE_)?(?P<id>\d+))_(?P<upload>\d+)_(?P<name>.+)")
# A folder; or with "Download submissions in folders" off, the start of each file's name.
_MOODLE = re.compile(r"(?P<label>(?P<who>.*?)_(?P<id>\d+))_assignsubmission_[a-z]+_?(?P<name>.*)")
_GRADESCOPE, _EXPORT = re.compile(r"submission_\d+"), re.compile(r"assignment_\d+_export")
_METADATA = "submission_metadata.yml"

_Owners = tuple[str, ...]  # names on the roster; several for a group's work
_File = tuple[Submission, re.Match[str]]


@dataclass(frozen=True, slots=True)
class Delivery:
    submission: Submission
    owners: _Owners | None = None  # none if the download does not say
    sent: datetime | None = None
    is_late: bool = False


def deliveries(
    submissions: Sequence[Submission], roster: Roster, closes: datetime | None
) -> Iterator[Delivery]:
    """Each submission, with all that is stated of it. One person's loose files become one."""
    loose = defaultdict[tuple[_Owners, Path], list[_File]](list)
    exports: dict[Path, Mapping[str, Any]] = {}
    clones = _clones(submissions, roster) if isinstance(roster.system, GitHubClassroom) else {}
    for one in (inner for outer in submissions for inner in _out_of_export(outer)):
        path = one.path
        found = _MOODLE.fullmatch(path.name) or _CANVAS.fullmatch(path.name)
        owners = _owners(found, roster) if found else clones.get(path)
        if one.section.name or one.is_stray_link:
            yield Delivery(one)
        elif found and found["name"] and owners and path.is_file():
            loose[owners, path.parent].append((one, found))
        elif _GRADESCOPE.fullmatch(path.name) and (file := path.with_name(_METADATA)).is_file():
            if file not in exports:
                exports[file] = _read_metadata(file)
            yield _from_gradescope(one, exports[file].get(path.name), roster, closes)
        else:
            yield Delivery(one, owners)
    for (owners, _), files in loose.items():
        yield _together(owners, files)


def _owners(found: re.Match[str], roster: Roster) -> _Owners | None:
    """With another kind of roster, a name that looks like a download's may be a person's own."""
    is_moodles = found.re is _MOODLE
    for group, names in roster.groups.items() if is_moodles else ():
        if re.sub(r"[\W_]", "", group) == re.sub(r"[\W_]", "", found["who"]):  # Moodle tidies it
            return tuple(names)
    if owner := roster.known_as.get(found["id"]):
        return (owner,)
    return () if isinstance(roster.system, Moodle if is_moodles else Canvas) else None


def _together(owners: _Owners, files: list[_File]) -> Delivery:
    files.sort(key=lambda file: int(file[1].groupdict().get("upload", 0)))
    named, (newest, found) = [(found["name"], one.path) for one, found in files], files[-1]
    parts = own_names(named) if found.re is _CANVAS else dict(named)
    whole = replace(newest, path=newest.path.with_name(found["label"]), parts=tuple(parts.items()))
    return Delivery(whole, owners, is_late=bool(found.groupdict().get("late")))


def _clones(submissions: Sequence[Submission], roster: Roster) -> dict[Path, _Owners]:
    """A clone is called ASSIGNMENT-USERNAME, and either part may have hyphens."""
    names = {
        one.path: one.place.name.casefold()
        for one in submissions
        if one.matched and os.path.isdir(one.place)  # noqa: PTH112 - Path's raises for some links
    }
    starts = [
        name[:at]
        for name in names.values()
        for at in range(len(name))
        if name[at - 1 : at] in ("", "-") and name[at:] in roster.known_as
    ]
    assignment = min(starts, key=len, default="")
    owners = {path: roster.known_as.get(n.removeprefix(assignment)) for path, n in names.items()}
    return {path: (owner,) if owner else () for path, owner in owners.items()}


def _out_of_export(one: Submission) -> list[Submission]:
    """Gradescope's zip has one folder around all the submissions."""
    if one.is_stray_link or not (_EXPORT.fullmatch(one.path.name) and one.path.is_dir()):
        return [one]
    inside = sorted(path for path in one.path.iterdir() if _GRADESCOPE.fullmatch(path.name))
    return [replace(one, path=p, matched=True, is_stray_link=p.is_symlink()) for p in inside]


def _read_metadata(file: Path) -> Mapping[str, Any]:
    try:
        content = yaml.load(read_text(file, limits.ARCHIVE_BYTES), LOADER)  # all values stay text
    except yaml.YAMLError as error:
        raise InputError(f"{file}: this is damaged, so export it again: {error}") from None
    return content if isinstance(content, dict) else {}


def _from_gradescope(
    submission: Submission, facts: Any, roster: Roster, closes: datetime | None
) -> Delivery:
    owners, sent = [], None
    with contextlib.suppress(LookupError, TypeError, AttributeError, ValueError):
        for person in facts[":submitters"]:
            keys = (person.get(key, "").casefold() for key in (":email", ":sid"))
            owners += [roster.known_as[key] for key in keys if key in roster.known_as][:1]
        sent = parse_time(facts[":created_at"])
    return Delivery(submission, tuple(owners), sent, bool(sent and closes and sent > closes))
