"""Gradescope's export: a folder for each submission, and one file that says whose each is."""

import contextlib
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml

from egglob.competitor import id_key
from egglob.courses.origin import STRANGER, Origin
from egglob.courses.roster import Roster
from egglob.entries.submission import Submission
from egglob.errors import InputError
from egglob.inputs import limits
from egglob.inputs.text import read_text
from egglob.inputs.values import parse_time
from egglob.inputs.yaml_file import LOADER

_FOLDER, _EXPORT = re.compile(r"submission_\d+"), re.compile(r"assignment_\d+_export")
_METADATA = "submission_metadata.yml"


def origins(
    paths: Sequence[Path], roster: Roster, closes: datetime | None
) -> Iterator[tuple[Path, Origin]]:
    metadata = functools.cache(_read_metadata)
    known = {id_key(key): person for key, person in roster.known_as.items()}
    known |= {person.key: person for person in roster.rows}
    for path in paths:
        if not (_FOLDER.fullmatch(path.name) and (file := path.with_name(_METADATA)).is_file()):
            continue
        facts, owners, sent = metadata(file).get(path.name, {}), [], None
        with contextlib.suppress(LookupError, TypeError, AttributeError, ValueError):
            for person in facts[":submitters"]:
                keys = (id_key(person.get(key, "")) for key in (":email", ":sid"))
                owners += [known[key] for key in keys if key in known][:1]
            sent = parse_time(facts[":created_at"])
        is_late = bool(sent and closes and sent > closes)
        yield path, Origin(tuple(owners), "", sent, is_late) if owners else STRANGER


def out_of_export(one: Submission) -> list[Submission]:
    """Its zip has one folder around all the submissions."""
    if one.is_stray_link or not (_EXPORT.fullmatch(one.path.name) and one.path.is_dir()):
        return [one]
    inside = sorted(path for path in one.path.iterdir() if _FOLDER.fullmatch(path.name))
    return [replace(one, path=p, matched=True, is_stray_link=p.is_symlink()) for p in inside]


def _read_metadata(file: Path) -> Mapping[str, Any]:
    try:
        content = yaml.load(read_text(file, limits.ARCHIVE_BYTES), LOADER)  # all values stay text
    except yaml.YAMLError as error:
        raise InputError(f"{file}: this is damaged, so export it again: {error}") from None
    return content if isinstance(content, dict) else {}
