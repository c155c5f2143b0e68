"""A submission of several files: a folder, or an archive that is read in memory."""

import bisect
import fnmatch
import functools
import io
import itertools
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from egglob.entries.members import (
    VENV_MARKS,
    Member,
    archive_members,
    folder_members,
    within_limits,
)
from egglob.entries.settings import EntryFile, EntrySettings
from egglob.errors import InputError
from egglob.execution.build.advice import add_line
from egglob.execution.build.languages import language_of
from egglob.execution.build.source_text import is_code
from egglob.inputs import limits
from egglob.inputs.text import text_of
from egglob.inputs.yaml_file import YamlFile

SETTINGS = "entry.yaml"
#: The folders that are no part of an entry, unless its `keep` names them.
USUALLY_LEFT_OUT = re.compile(r"(?i)tests?|examples?|build|cmake-build-.*|dist|target|venv")
#: The comment, and so the last bytes, of the archive beside a baseline.
BASELINE_SOURCE = b"The source of an egglob baseline."
_LIKE_SETTINGS = re.compile(r"(?i)(.*/)?entry\.ya?ml(\.txt)?")
_WILDCARD = re.compile(r"[*?[]")
_RULE = f"an entry has one {SETTINGS}, of just that name, in a folder that holds all its code"


class FileTree:
    def __init__(self, path: Path, given: EntrySettings) -> None:
        """`given` are the contest file's settings, which add to those of its entry.yaml."""
        self.path = path
        listed = folder_members(path) if path.is_dir() else archive_members(path)
        members = _without_virtual_environments(list(within_limits(listed, path)))
        for member in members:
            if objection := _objection_to_path(member.name):
                raise InputError(f"{path / member.name[:200]}: {objection}")
        outer, self._wrapping = _wrapping(members)
        around, top = ("".join(f"{part}/" for part in its) for its in (outer, self._wrapping))
        self._starts = ["/".join([*self._wrapping[n:], ""]) for n in range(len(self._wrapping))]
        #: By their paths from the top, which lies inside any wrapping folders. Files that lie
        #: outside the folder of an entry.yaml, such as data, count as if they lay in it.
        self._members = {
            m.name.removeprefix(around): m for m in members if m.read and not m.name.startswith(top)
        } | {m.name.removeprefix(top): m for m in members if m.name.startswith(top)}
        # Zipping adds folders that the code does not expect, but a folder's own it may.
        self._prefix = top if path.is_dir() and SETTINGS not in self._members else ""
        self.has_settings, self.is_joined = SETTINGS in self._members, False
        self._settings = self._read([SETTINGS] if self.has_settings else []).get(SETTINGS, b"")
        if len(self._settings) > limits.SETTINGS_BYTES:
            raise InputError(f"{path / SETTINGS} is limited to {limits.SETTINGS_BYTES >> 20} MB")
        text = text_of(self._settings, path / SETTINGS)
        self.document = YamlFile(path / SETTINGS, text, limits.SETTINGS_VALUES)
        self.own = self.document.read_as(EntryFile)
        self._is_excluded = self._matcher([*self.own.exclude, *given.exclude])
        self._is_kept = self._matcher([*self.own.keep, *given.keep])
        self.files = self._files()
        self._require_one_settings_file()

    def join(self, more: Mapping[str, bytes], archive: Path) -> None:
        """Take in the source files, and any that they name, from an archive or from beside one."""
        code = [content for name, content in (*self.files.items(), *more.items()) if is_code(name)]
        is_quoted = _quoted_in(code if not all(map(is_code, more)) else [])
        namesakes = defaultdict(list)
        for name in self.files:
            namesakes[PurePosixPath(name).name].append(name)
        for name, content in more.items():
            own = PurePosixPath(name).name
            if not (is_code(name) or is_quoted(own)):
                continue
            # A course's site drops folders, so a file may stand for one of its name in any.
            rivals = [name] if name in self.files else namesakes[own]
            if any(self.files[rival] != content for rival in rivals):
                raise InputError(f"{archive}: its {own} differs from the one beside it; remove one")
            if not rivals:
                whole, read = "/".join([*self._wrapping, name]), io.BytesIO(content).getvalue
                self._members[name], self.is_joined = Member(whole, len(content), read), True
        self.files = self._files() if self.is_joined else self.files

    def to_send(self) -> dict[str, bytes]:
        """Its files under their own paths. What is left out is empty, so that the shape stays."""
        wanted = self.files | {SETTINGS: self._settings}
        sent = ((name, member) for name, member in self._members.items() if member.read)
        return {member.name: wanted.get(self._prefix + name, b"") for name, member in sent}

    def left_out(self) -> tuple[str, ...]:
        """The folders that are left out though nobody asked for that."""
        folders = set(map(self._usually_left_out, self._not_excluded())) - {""}
        return tuple(self._prefix + folder for folder in sorted(folders))

    def spellings(self, written: str) -> list[str]:
        """The files that a path may mean, as people write it with the wrapping or without."""
        return [self._prefix + form for form in self._from_the_top(written)]

    def _not_excluded(self) -> list[str]:
        return [n for n in self._members if n != SETTINGS and not self._is_excluded(n)]

    def _files(self) -> dict[str, bytes]:
        """The limits hold for these, and not for what is left out."""
        files = self._read(itertools.filterfalse(self._usually_left_out, self._not_excluded()))
        # A baseline that is saved in an entry's folder must not become a rival to it.
        return {name: its for name, its in files.items() if not its.endswith(BASELINE_SOURCE)}

    def _require_one_settings_file(self) -> None:
        """One in a folder that is left out may be a copy of its own."""
        for name in sorted(filter(_LIKE_SETTINGS.fullmatch, self._not_excluded())):
            if not (self.has_settings and self._usually_left_out(name)):
                raise InputError(f"{self.path / (self._prefix + name)} would not be read: {_RULE}")

    def _from_the_top(self, written: str) -> list[str]:
        return [written, *map(written.removeprefix, self._starts)]

    def _matcher(self, written: Sequence[str]) -> Callable[[str], bool]:
        """A pattern takes a file, or a folder with all in it. One without a slash, at any depth."""
        bare = {pattern for pattern in written if "/" not in pattern}
        paths = {p for w in written if "/" in w for p in self._from_the_top(w.lstrip("/"))}
        wild = set(filter(_WILDCARD.search, bare | paths))
        # The least is for a small entry, since the patterns take time to compile too.
        if sum(map(len, wild)) * max(sum(map(len, self._members)), 2**18) > limits.WILDCARD_STEPS:
            raise InputError(f"{self.path}: `exclude` or `keep` has too many wildcards to try")
        fits_part, fits_path = _any_of(wild & bare), _any_of(f"{p}/*" for p in wild & paths)

        @functools.cache
        def matches(name: str) -> bool:
            if bare and any(part in bare or fits_part(part) for part in set(name.split("/"))):
                return True
            return bool(paths and (fits_path(f"{name}/") or not paths.isdisjoint(_places(name))))

        return matches

    def _usually_left_out(self, name: str) -> str:
        """The folder that takes this member out of the entry, or ""."""
        parts = name.split("/")
        is_file = self._members[name].read or self._members[name].objection
        for part in filter(USUALLY_LEFT_OUT.fullmatch, parts[:-1] if is_file else parts):
            return "" if self._is_kept(name) else "/".join(parts[: parts.index(part) + 1])
        return ""

    def _read(self, names: Iterable[str]) -> dict[str, bytes]:
        members = [replace(self._members[name], name=self._prefix + name) for name in names]
        readers = {member.name: member.read for member in members if member.read}
        folders = {member.name for member in members if not member.read}
        for member in members:
            if member.objection:
                raise InputError(f"{self.path / member.name}: {member.objection}")
            folder = member.name
            while (folder := folder.rpartition("/")[0]) and folder not in folders:
                folders.add(folder)
            if len(folders) > limits.ENTRY_FOLDERS:
                raise self._too_large(f"{limits.ENTRY_FOLDERS:,} folders", Counter(folders))
        if len(readers) > limits.ENTRY_FILES:
            raise self._too_large(f"{limits.ENTRY_FILES:,} files", Counter(readers.keys()))
        if sum(max(0, member.size) for member in members) > limits.ENTRY_BYTES:
            sizes = {member.name: member.size for member in members}
            raise self._too_large(f"{limits.ENTRY_BYTES >> 20} MB", sizes)
        for name in folders & readers.keys():
            raise InputError(f"{self.path / name}: this is both a file and a folder")
        return {name: read() for name, read in readers.items()}

    def _too_large(self, limit: str, weights: Mapping[str, int]) -> InputError:
        depth = len(_folder_around(weights).parts)
        shares: Counter[str] = Counter()
        for name, weight in weights.items():
            shares["/".join(name.split("/", depth + 1)[: depth + 1])] += weight
        [(largest, _)] = shares.most_common(1)
        cure = f"to leave out its largest part, {add_line('exclude', [largest])}"
        return InputError(f"{self.path}: an entry is limited to {limit}; {cure}")


def _without_virtual_environments(members: Sequence[Member]) -> list[Member]:
    paths = (PurePosixPath(m.name) for m in members if any(mark in m.name for mark in VENV_MARKS))
    found = {p.parent for path in paths for p in (path, path.parent) if p.name in VENV_MARKS}
    top = _folder_around(member.name for member in members if member.read)
    inside = set(map(str, found - {top}))  # that one holds the solver too
    return [member for member in members if not inside or inside.isdisjoint(_places(member.name))]


def _wrapping(members: Sequence[Member]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The folders around all of it; and those around its code and an entry.yaml, or the same."""
    names = {member.name for member in members if member.read or member.objection}
    outer = _folder_around(names)
    code = [p for p in map(PurePosixPath, names) if language_of(p.name) or p.name == SETTINGS]
    own = [p for p in code if not any(map(USUALLY_LEFT_OUT.fullmatch, p.parts[len(outer.parts) :]))]
    if (top := _folder_around(map(str, own or code))) / SETTINGS in code:
        return outer.parts, top.parts
    while outer.parts and f"{outer}/__init__.py" in names:  # a package may import itself by name
        outer = outer.parent
    return outer.parts, outer.parts


def _folder_around(names: Iterable[str]) -> PurePosixPath:
    start = os.path.commonprefix(list(names))  # noqa: RUF071 - commonpath would split every name
    return PurePosixPath(start.rpartition("/")[0])


def _places(name: str) -> Iterator[str]:
    """The folders above it, and itself."""
    return itertools.accumulate(name.split("/"), "{}/{}".format)


def _any_of(patterns: Iterable[str]) -> Callable[[str], object]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)").match


def _quoted_in(code: Iterable[bytes]) -> Callable[[str], bool]:
    """Whether a name comes just before a closing quote. Backwards, all such text can be sorted."""
    before = re.compile(rb"[\"'>]([^\"'>]{1,%d})" % limits.FILE_NAME_BYTES)
    endings = sorted({ending for content in code for ending in before.findall(content[::-1])})

    def is_quoted(name: str) -> bool:
        wanted = before.findall(b'"' + os.fsencode(name)[::-1])[:1]
        at = bisect.bisect_left(endings, b"".join(wanted))
        return at < len(endings) and endings[at].startswith(tuple(wanted))

    return is_quoted


def _objection_to_path(name: str) -> str:
    path = os.fsencode(name)
    if len(path) > limits.PATH_BYTES or max(map(len, path.split(b"/"))) > limits.FILE_NAME_BYTES:
        return "this path is too long"
    return "this name has a NUL" if b"\0" in path else ""
