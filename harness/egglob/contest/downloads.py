"""What the downloads of Canvas, Moodle and Gradescope state about each submission."""

import contextlib
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml

from egglob.contest import limits
from egglob.contest.roster import Roster
from egglob.contest.schema import parse_time
from egglob.contest.submissions import Submission
from egglob.errors import InputError
from egglob.execution.build.languages import language_of
from egglob.inputs.text import read_bytes, read_text
from egglob.inputs.yaml_file import LOADER

log = logging.getLogger(__name__)

# The person's name, their id, the upload's number, and the file's own name.
_CANVAS = re.compile(r"\w*?_(?P<late>LATE_)?(?P<id>\d+)_(?P<upload>\d+)_(?P<name>.+)")
_SENT_AGAIN = re.compile(r"(?<=.)-\d+(?=(\.tar)?\.[^.]+$|$)")  # Canvas makes solver-1.c of solver.c
# A folder; or with "Download submissions in folders" off, the start of each file's name.
_MOODLE = re.compile(r".*?_(?P<id>\d+)_assignsubmission_[a-z]+(_(?P<name>.+)|_)?")
_GRADESCOPE, _METADATA = re.compile(r"submission_\d+"), "submission_metadata.yml"


@dataclass(frozen=True, slots=True)
class Delivery:
    submission: Submission
    owners: tuple[str, ...] = ()  # names on the roster; several for a group's work
    sent: datetime | None = None
    is_late: bool = False


def deliveries(
    submissions: Sequence[Submission], roster: Roster, closes: datetime | None
) -> Iterator[Delivery]:
    """Each submission, with all that is stated of it. One person's loose files become one."""
    loose = defaultdict[tuple[str, Path], list[tuple[Submission, re.Match[str]]]](list)
    exports: dict[Path, Mapping[str, Any]] = {}
    for one in submissions:
        path = one.path
        found = _MOODLE.fullmatch(path.name) or _CANVAS.fullmatch(path.name)
        owner = found and roster.known_as.get(found["id"])
        if one.section.name or one.is_stray_link:
            yield Delivery(one)
        elif found and owner and found["name"] and path.is_file():
            loose[owner, path.parent].append((one, found))
        elif found and owner:
            yield Delivery(one, (owner,))
        elif _GRADESCOPE.fullmatch(path.name) and (file := path.with_name(_METADATA)).is_file():
            if file not in exports:
                exports[file] = _read_metadata(file)
            yield _from_gradescope(one, exports[file].get(path.name), roster, closes)
        else:
            yield Delivery(one)
    for (owner, _), files in loose.items():
        yield _together(owner, files)


def _together(owner: str, files: list[tuple[Submission, re.Match[str]]]) -> Delivery:
    """One person's files under their own names. Of two with one name, the later upload counts."""
    files.sort(key=lambda file: int(file[1].groupdict().get("upload", 0)))
    paths, parts = [one.path for one, _ in files], dict[str, Path]()
    for one, found in files:
        name = found["name"]
        if (
            found.re is _CANVAS
            and _SENT_AGAIN.search(name)
            and not _is_mentioned(name, one.path, paths)
        ):
            name = _SENT_AGAIN.sub("", name, count=1)
        if name in parts:
            log.info("for %s, %s counts, and not %s", owner, one.path, parts[name])
        parts[name] = one.path
    newest, found = files[-1]
    is_late = bool(found.groupdict().get("late"))
    return Delivery(replace(newest, parts=tuple(parts.items())), (owner,), is_late=is_late)


def _is_mentioned(name: str, own: Path, paths: Sequence[Path]) -> bool:
    """Whether another source file has this name in it, as `#include "table-1.h"` has."""
    for path in paths:
        with contextlib.suppress(InputError, UnicodeError):
            is_code = path != own and language_of(path)
            if is_code and name.encode() in read_bytes(path, limits.ENTRY_BYTES):
                return True
    return False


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
