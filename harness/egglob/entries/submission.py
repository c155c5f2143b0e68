"""A submission as its author sent it, from which an entry is read."""

import contextlib
import hashlib
import itertools
import logging
import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from egglob.competitor import Competitor
from egglob.entries.naming import entry_named, with_params
from egglob.entries.reader import printable_name, read_entry, refused_entry
from egglob.entries.revisions import on_disk, without_revision
from egglob.entries.settings import EntrySection
from egglob.errors import InputError
from egglob.execution.resources import is_shortage
from egglob.games.interface import Game
from egglob.inputs import bundled, limits
from egglob.inputs.text import read_bytes
from egglob.model import Entry, sha256_of_files

log = logging.getLogger(__name__)

_STRAY = "a link must lead to something inside its own folder, and not lie by the contest file"


@dataclass(frozen=True, slots=True)
class Submission:
    """A file, folder or archive, with the item of `entries` that names it."""

    path: Path
    section: EntrySection
    matched: bool = False  # by a pattern, so a fault in it is a build error and stops no run
    index: int = 0
    is_stray_link: bool = False  # which the judge must not follow
    refusal: str = ""  # why it can't be an entry, if that is known before it is read
    parts: tuple[tuple[str, Path], ...] = ()  # if it came as loose files: each name and path
    owner: Competitor | None = None  # on the roster

    @property
    def place(self) -> Path:
        """The submission's path on disk, without any revision."""
        return without_revision(self.path)

    @contextlib.contextmanager
    def on_disk(self) -> Iterator[Path]:
        """Yield the submission's path, or a temporary folder of its loose files."""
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
        """The hash of the submission as sent, or "" if it is unreadable or too large."""
        if self.is_stray_link:
            return ""
        unreadable = contextlib.suppress(OSError, InputError, RecursionError)
        with unreadable, self.on_disk() as path, on_disk(path) as copy:
            files = list(itertools.islice(_files(copy), limits.LISTED_NAMES + 1))
            size = sum(file.stat().st_size for file in files)
            if len(files) <= limits.LISTED_NAMES and size <= limits.HASHED_BYTES:
                return sha256_of_files(map(_sha256, files))
        return ""

    def modified_s(self) -> float:
        """When its newest file was last changed."""
        paths = [] if self.is_stray_link else [path for _, path in self.parts] or [self.path]
        files = itertools.islice((f for path in paths for f in _files(path)), limits.LISTED_NAMES)
        try:
            return max((file.stat().st_mtime for file in files), default=0)
        except (OSError, RecursionError):  # it will be refused
            return 0

    @property
    def is_builtin(self) -> bool:
        return self.section.path.startswith(bundled.PREFIX)

    @property
    def is_named(self) -> bool:
        """Whether the organiser chose its name."""
        return bool(self.owner or self.section.name) or not self.matched

    @property
    def identity(self) -> tuple[str, str | None]:
        """What makes two submissions the same: the path, and any name that the organiser gave."""
        return os.path.abspath(self.path), self.section.name  # noqa: PTH100 - links stay apart

    def read(self, game: Game) -> Entry:
        """Read the entry. If a pattern matched it, an error becomes its build error."""
        name = self.owner.name if self.owner else self.section.name
        if self.is_builtin:
            entry = with_params(entry_named(self.section.path, game), self.section.params)
            return replace(entry, name=name or entry.name)
        try:
            if refusal := _STRAY if self.is_stray_link else self.refusal:
                raise InputError(f"{self.path}: {refusal}")
            with self.on_disk() as path:
                settings = self.section.model_copy(update={"name": name})
                return read_entry(path, game, settings, for_many=self.matched)
        except Exception as error:  # whatever one submission holds, the others must play
            if not self.matched or is_shortage(error):
                raise
            refused = refused_entry(self.path, error)
            return replace(refused, name=name or refused.name)


def with_unique_names(entries: Sequence[tuple[Submission, Entry]]) -> Iterator[Entry]:
    """Rename entries that share a name. The one with the highest priority keeps it."""

    def priority(submission: Submission, entry: Entry) -> tuple[bool, ...]:
        return submission.is_named, not entry.source.refusal, entry.name in submission.path.name

    priorities = Counter((entry.name, priority(submission, entry)) for submission, entry in entries)
    best = dict(sorted(priorities))
    taken = set(best)
    safe_file_stems = Counter(submission.path.name for submission, _ in entries)
    for submission, entry in entries:
        own, path = priority(submission, entry), submission.path
        if own == best[entry.name] and priorities[entry.name, own] == 1:
            yield entry
            continue
        folder = "" if safe_file_stems[path.name] == 1 else f"{path.absolute().parent.name}/"
        longer = folder + path.name
        numbered = (f"{longer} ({number})" for number in itertools.count(2))
        forms = map(printable_name, itertools.chain([longer], numbered))
        taken.add(name := next(form for form in forms if form not in taken))
        log.warning("several entries are named %r, so %s plays as %r", entry.name, path, name)
        yield replace(entry, name=name)


def _sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _files(path: Path) -> Iterator[Path]:
    """The files that are hashed. The docs give a `find` command that lists the same ones."""
    if path.is_file():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        files = (Path(folder, name) for name in names if name[0] != ".")
        # Path.is_file() would raise in a folder that can't be searched.
        yield from (f for f in files if os.path.isfile(f) and not f.is_symlink())  # noqa: PTH113
