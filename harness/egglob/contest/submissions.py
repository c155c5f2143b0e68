"""Find the submissions that a contest file's `entries` name, each under a name of its own."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from egglob.competitor import Competitor
from egglob.entries.matching import expand_pattern, inbox_item_of, is_pattern
from egglob.entries.reader import bare_name
from egglob.entries.revisions import split_revision
from egglob.entries.settings import EntrySection
from egglob.entries.submission import Submission, with_unique_names
from egglob.errors import InputError
from egglob.execution.build.languages import LANGUAGES
from egglob.games.interface import Game
from egglob.inputs import bundled, limits
from egglob.inputs.yaml_file import YamlFile
from egglob.model import Entry
from egglob.output.escaping import inert

_SOURCE_KEYS = ("language", "dialect", "main", "exclude", "keep", "flags")


def find_submissions(
    sections: Sequence[EntrySection], file: YamlFile, has_roster: bool
) -> list[Submission]:
    """List the submissions. One that several items match or name is listed once."""
    found: list[Submission] = []
    for index, section in enumerate(sections):
        with file.collecting_errors("entries", index):
            found += _submissions_of(section, index, file.path, has_roster)
    best = {item.identity: item for item in sorted(found, key=_specificity)}
    submissions = [item for item in found if not item.matched or best[item.identity] is item]
    if len(submissions) > limits.ENTRIES:
        submissions = _refuse_oversized_folders(submissions, file.path.parent)
    if has_roster:
        return cut_to_limit(submissions, file, limits.MATCHES, "matches")
    return cut_to_limit(submissions, file, limits.ENTRIES, "entries")


def cut_to_limit(
    submissions: Sequence[Submission], file: YamlFile, limit: int, noun: str
) -> list[Submission]:
    """Return at most `limit` submissions, and note a mistake if there are more."""
    if len(submissions) > limit:
        with file.collecting_errors("entries", submissions[limit].index):
            raise InputError(f"a contest is limited to {limit:,} {noun}")
    return list(submissions[:limit])


def read_submissions(
    submissions: Sequence[Submission], roster: Sequence[Competitor], game: Game, file: YamlFile
) -> tuple[Entry, ...]:
    """Read each submission, and give it its competitor's key and a unique name."""
    entries: list[tuple[Submission, Entry]] = []
    chosen: dict[str, Submission] = {}
    peoples_names, folder = {person.name for person in roster}, file.path.parent
    for submission in submissions:
        with file.collecting_errors("entries", submission.index):
            entry = replace(submission.read(game), key=_key_of(submission, folder))
            entry = replace(entry, overrides_uploads=bool(submission.section.name))
            if not submission.is_builtin:
                path = _relative_path(folder, submission.path)
                entry = replace(entry, sha256=submission.sha256(), path=path)
            if entry.name in peoples_names and not submission.owner:
                raise InputError(f"{entry.name!r} is also someone on the roster; give it a `name`")
            first = chosen.setdefault(entry.name, submission) if submission.is_named else submission
            if first is not submission:
                both = f"{first.path} and {submission.path}"
                raise InputError(f"two entries are named {entry.name!r}: {both}; set `name`")
            entries.append((submission, entry))
    return tuple(with_unique_names([*_with_unique_keys(entries, folder)]))


def _key_of(submission: Submission, folder: Path) -> str:
    if submission.owner:
        return submission.owner.key
    if submission.section.name:
        return f"name:{submission.section.name}"
    if submission.is_builtin:
        return f"path:{submission.section.path}"
    place, revision = split_revision(submission.path) or (submission.path, "")
    bare = Path(os.path.abspath(place)).parent / bare_name(place)  # noqa: PTH100 - links stay apart
    return f"path:{_relative_path(folder, bare)}" + (f"@{inert(revision)}" if revision else "")


def _with_unique_keys(
    entries: Sequence[tuple[Submission, Entry]], folder: Path
) -> Iterator[tuple[Submission, Entry]]:
    """Key entries that share a key by their whole paths. A sole readable one keeps the key."""
    sharing = Counter(entry.key for _, entry in entries)
    readable = Counter(entry.key for _, entry in entries if not entry.source.refusal)
    for submission, entry in entries:
        if sharing[entry.key] > 1 and (entry.source.refusal or readable[entry.key] > 1):
            whole = quote(os.fsencode(os.path.relpath(submission.path, folder)))
            entry = replace(entry, key=f"file:{whole}")
        yield submission, entry


def _relative_path(folder: Path, path: Path) -> str:
    return inert(unicodedata.normalize("NFC", os.path.relpath(path, folder)))


def _submissions_of(
    section: EntrySection, index: int, contest: Path, has_roster: bool
) -> list[Submission]:
    if section.path.startswith(bundled.PREFIX):
        if key := next(filter(section.has, _SOURCE_KEYS), None):
            raise InputError(f"{section.path} takes `name` and `params`, but not `{key}`")
        return [Submission(Path(section.path), section, index=index)]
    matched = is_pattern(section.path, contest.parent)
    for flag in section.flags if matched else ():
        if not any(language.allows(flag) for language in LANGUAGES):
            raise InputError(f"{flag!r} is not on the list of safe flags")
    found = expand_pattern(section.path, contest.parent, may_be_empty=has_roster)
    for path in (path for path, is_stray in found.items() if not is_stray):
        if Path(os.path.realpath(contest)).is_relative_to(os.path.realpath(path)):
            raise InputError(f"{path} holds the contest file, so it can't be an entry")
    return [Submission(path, section, matched, index, is_stray) for path, is_stray in found.items()]


def _refuse_oversized_folders(submissions: Sequence[Submission], folder: Path) -> list[Submission]:
    """Replace a folder's matches by one refusal, if it has too many of them."""
    held: dict[Path, list[Submission]] = defaultdict(list)
    for match in submissions:
        if match.matched:
            held[inbox_item_of(match.path, match.section.path, folder)].append(match)
    oversized = {
        holder: matches
        for holder, matches in held.items()
        if len(matches) > limits.MATCHES_IN_ONE_FOLDER
    }
    merged = {id(match) for matches in oversized.values() for match in matches}
    excess = f"more than the contest's limit of {limits.ENTRIES:,} entries has room for"
    return [match for match in submissions if id(match) not in merged] + [
        replace(
            matches[0],
            path=holder,
            is_stray_link=False,
            refusal=f"this holds {len(matches):,} matches, {excess}",
        )
        for holder, matches in oversized.items()
    ]


def _specificity(submission: Submission) -> tuple[bool, bool]:
    """A sort key: an item that names a path, or has settings, beats a plain pattern."""
    return not submission.matched, len(submission.section.model_fields_set) > 1
