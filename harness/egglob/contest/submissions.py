"""Find the submissions that a contest file's `entries` name, each under a name of its own."""

import contextlib
import itertools
import logging
import os
import tempfile
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from egglob.contest import limits
from egglob.contest.as_sent import sha256_of
from egglob.contest.entries import printable_name, read_entry, refused_entry
from egglob.contest.matching import expand_pattern, holder_of, is_pattern
from egglob.contest.naming import entry_named, with_params
from egglob.contest.revisions import without_revision
from egglob.contest.schema import EntrySection
from egglob.errors import InputError
from egglob.execution.build.languages import LANGUAGES
from egglob.execution.resources import is_shortage
from egglob.games.interface import Game
from egglob.inputs import bundled
from egglob.inputs.text import read_bytes
from egglob.inputs.yaml_file import YamlFile
from egglob.model import Entry
from egglob.output.escaping import inert

log = logging.getLogger(__name__)

_FOR_ONES_OWN = ("language", "dialect", "main", "exclude", "keep", "flags")


@dataclass(frozen=True, slots=True)
class Submission:
    """A file, folder or archive, with the item of `entries` that names it."""

    path: Path
    section: EntrySection
    matched: bool = False  # by a pattern, so that its faults are its author's alone
    index: int = 0
    is_stray_link: bool = False  # which the judge must not follow
    refusal: str = ""  # why it can't be an entry, if that is known before it is read
    parts: tuple[tuple[str, Path], ...] = ()  # if it came as loose files: each one's own name

    @property
    def place(self) -> Path:
        """Where it lies on the disk, whatever its revision."""
        return without_revision(self.path)

    def under(self, name: str) -> "Submission":
        return replace(self, section=self.section.model_copy(update={"name": name}))

    @contextlib.contextmanager
    def on_disk(self) -> Iterator[Path]:
        """Give its path; or a temporary folder of its parts, under their own names."""
        if not self.parts:
            yield self.path
            return
        with tempfile.TemporaryDirectory(prefix="egglob-parts-") as temporary:
            (folder := Path(temporary, self.path.name)).mkdir()
            try:
                for name, part in self.parts:
                    (folder / name).write_bytes(read_bytes(part, limits.ARCHIVE_BYTES))
                yield folder
            except InputError as error:
                cause = str(error).replace(f"{temporary}/", "")
                raise InputError(cause.replace(f"{self.path.parent}/", "")) from None

    def sha256(self) -> str:
        """Its hash as it was sent, or "" if it can't be read."""
        with contextlib.suppress(InputError, OSError), self.on_disk() as path:
            return "" if self.is_stray_link else sha256_of(path)
        return ""

    @property
    def is_builtin(self) -> bool:
        return self.section.path.startswith(bundled.PREFIX)

    @property
    def is_named(self) -> bool:
        """Whether the organiser chose its name."""
        return bool(self.section.name) or not self.matched

    @property
    def identity(self) -> tuple[str, str | None]:
        return os.path.abspath(self.path), self.section.name  # noqa: PTH100 - links stay apart

    def read(self, game: Game) -> Entry:
        if self.is_builtin:
            entry = with_params(entry_named(self.section.path, game), self.section.params)
            return replace(entry, name=self.section.name or entry.name)
        try:
            if self.is_stray_link:
                rule = (
                    "must lead to something inside its own folder, and not lie by the contest file"
                )
                raise InputError(f"{self.path}: a link {rule}")
            if self.refusal:
                raise InputError(f"{self.path}: {self.refusal}")
            with self.on_disk() as path:
                return read_entry(path, game, self.section, for_many=self.matched)
        except Exception as error:  # whatever one submission holds, the others must play
            if not self.matched or is_shortage(error):
                raise
            refused = refused_entry(self.path, error)
            return replace(refused, name=self.section.name or refused.name)


def find_submissions(
    sections: Sequence[EntrySection], file: YamlFile, has_roster: bool
) -> list[Submission]:
    """List the submissions. One that several items match or name is listed once."""
    found: list[Submission] = []
    for index, section in enumerate(sections):
        with file.noting("entries", index):
            found += _submissions_of(section, index, file.path, has_roster)
    fullest = {one.identity: one for one in sorted(found, key=_how_particular)}
    submissions = [one for one in found if not one.matched or fullest[one.identity] is one]
    if len(submissions) > limits.ENTRIES:
        submissions = _with_crowds_as_one(submissions, file.path.parent)
    if has_roster:
        return within_limit(submissions, file, limits.MATCHES, "matches")
    return within_limit(submissions, file, limits.ENTRIES, "entries")


def within_limit(
    submissions: Sequence[Submission], file: YamlFile, most: int, noun: str
) -> list[Submission]:
    for surplus in submissions[most:][:1]:
        with file.noting("entries", surplus.index):
            raise InputError(f"a contest is limited to {most:,} {noun}")
    return list(submissions[:most])


def read_submissions(
    submissions: Sequence[Submission], game: Game, file: YamlFile
) -> tuple[Entry, ...]:
    entries: list[tuple[Submission, Entry]] = []
    chosen: dict[str, Submission] = {}
    for submission in submissions:
        with file.noting("entries", submission.index):
            entry = submission.read(game)
            if not submission.is_builtin:
                entry = replace(
                    entry,
                    sha256=submission.sha256(),
                    path=inert(
                        unicodedata.normalize(
                            "NFC", os.path.relpath(submission.path, file.path.parent)
                        )
                    ),
                    is_named=submission.is_named,
                )
            first = chosen.setdefault(entry.name, submission) if submission.is_named else submission
            if first is not submission:
                both = f"{first.path} and {submission.path}"
                raise InputError(f"two entries are named {entry.name!r}: {both}; set `name`")
            entries.append((submission, entry))
    return tuple(with_unique_names(entries))


def with_unique_names(entries: Sequence[tuple[Submission, Entry]]) -> Iterator[Entry]:
    """Rename entries that share a name. The one with the best claim keeps it."""

    def right(submission: Submission, entry: Entry) -> tuple[bool, ...]:
        return submission.is_named, not entry.source.refusal, entry.name in submission.path.name

    rights = Counter((entry.name, right(submission, entry)) for submission, entry in entries)
    best = dict(sorted(rights))
    taken = set(best)
    file_names = Counter(submission.path.name for submission, _ in entries)
    for submission, entry in entries:
        own, path = right(submission, entry), submission.path
        if own == best[entry.name] and rights[entry.name, own] == 1:
            yield entry
            continue
        longer = (
            path.name
            if file_names[path.name] == 1
            else f"{path.absolute().parent.name}/{path.name}"
        )
        numbered = (f"{longer} ({number})" for number in itertools.count(2))
        forms = map(printable_name, itertools.chain([longer], numbered))
        taken.add(name := next(form for form in forms if form not in taken))
        log.warning("several entries are named %r, so %s plays as %r", entry.name, path, name)
        yield replace(entry, name=name, shared_name=entry.name)


def _submissions_of(
    section: EntrySection, index: int, contest: Path, has_roster: bool
) -> list[Submission]:
    if section.path.startswith(bundled.PREFIX):
        for key in filter(section.has, _FOR_ONES_OWN):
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


def _with_crowds_as_one(submissions: Sequence[Submission], folder: Path) -> list[Submission]:
    """Replace a folder's matches by one refusal, if it has too many of them."""
    held: dict[Path, list[Submission]] = defaultdict(list)
    for one in submissions:
        if one.matched:
            held[holder_of(one.path, one.section.path, folder)].append(one)
    crowds = {
        holder: its for holder, its in held.items() if len(its) > limits.MATCHES_IN_ONE_FOLDER
    }
    merged = {id(one) for its in crowds.values() for one in its}
    excess = f"more than the contest's limit of {limits.ENTRIES:,} entries has room for"
    return [one for one in submissions if id(one) not in merged] + [
        replace(
            its[0],
            path=holder,
            is_stray_link=False,
            refusal=f"this holds {len(its):,} matches, {excess}",
        )
        for holder, its in crowds.items()
    ]


def _how_particular(submission: Submission) -> tuple[bool, bool]:
    return not submission.matched, len(submission.section.model_fields_set) > 1
