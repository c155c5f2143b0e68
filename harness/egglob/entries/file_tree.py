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
from egglob.execution.build.cures import add_line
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
    """The files of one submission, less those that its settings or the usual rules leave out."""

    def __init__(self, path: Path, given: EntrySettings) -> None:
        """Read the submission. `given` has the contest file's settings, which add to its own."""
        self.path = path
        listed = folder_members(path) if path.is_dir() else archive_members(path)
        members = _without_virtual_environments(list(within_limits(listed, path)))
        for member in members:
            if problem := _path_problem(member.name):
                raise InputError(f"{path / member.name[:200]}: {problem}")
        outer, self._top_parts = _wrapping_folders(members)
        around, top = ("".join(f"{part}/" for part in path) for path in (outer, self._top_parts))
        self._tops = ["/".join([*self._top_parts[n:], ""]) for n in range(len(self._top_parts))]
        #: Keyed by the path from the top, which lies inside any wrapping folders. Files that lie
        #: outside the folder of an entry.yaml, such as data, count as if they lay in it.
        self._members = {
            m.name.removeprefix(around): m for m in members if m.read and not m.name.startswith(top)
        } | {m.name.removeprefix(top): m for m in members if m.name.startswith(top)}
        # An archive's wrapping folders come from zipping, but code may rely on a real folder's.
        self._prefix = top if path.is_dir() and SETTINGS not in self._members else ""
        self.has_settings, self.is_joined = SETTINGS in self._members, False
        self._entry_yaml = self._read([SETTINGS] if self.has_settings else []).get(SETTINGS, b"")
        if len(self._entry_yaml) > limits.SETTINGS_BYTES:
            raise InputError(f"{path / SETTINGS} is limited to {limits.SETTINGS_BYTES >> 20} MB")
        text = text_of(self._entry_yaml, path / SETTINGS)
        self.document = YamlFile(path / SETTINGS, text, limits.SETTINGS_VALUES)
        self.settings = self.document.read_as(EntryFile)
        self._is_excluded = self._matcher([*self.settings.exclude, *given.exclude])
        self._is_kept = self._matcher([*self.settings.keep, *given.keep])
        self.files = self._read_included()
        self._require_one_settings_file()

    def join(self, more: Mapping[str, bytes], archive: Path) -> None:
        """Add the source files of `more`, and the data files that any source names in quotes."""
        code = [content for name, content in (*self.files.items(), *more.items()) if is_code(name)]
        is_quoted = _quoted_in(code if not all(map(is_code, more)) else [])
        paths_by_name = defaultdict(list)
        for name in self.files:
            paths_by_name[PurePosixPath(name).name].append(name)
        for name, content in more.items():
            file = PurePosixPath(name).name
            if not (is_code(name) or is_quoted(file)):
                continue
            # A course's site drops folders, so a file may match one of its name in any folder.
            existing = [name] if name in self.files else paths_by_name[file]
            if any(self.files[path] != content for path in existing):
                problem = f"its {file} differs from the one beside it"
                raise InputError(f"{archive}: {problem}; remove one")
            if not existing:
                whole, read = "/".join([*self._top_parts, name]), io.BytesIO(content).getvalue
                self._members[name], self.is_joined = Member(whole, len(content), read), True
        self.files = self._read_included() if self.is_joined else self.files

    def files_to_upload(self) -> dict[str, bytes]:
        """The files by their original paths. Those left out are sent empty, to keep the layout."""
        wanted = self.files | {SETTINGS: self._entry_yaml}
        sent = ((name, member) for name, member in self._members.items() if member.read)
        return {member.name: wanted.get(self._prefix + name, b"") for name, member in sent}

    def left_out(self) -> tuple[str, ...]:
        """The folders that are left out by default, such as `tests`, and not by `exclude`."""
        folders = set(map(self._omitted_folder, self._not_excluded())) - {""}
        return tuple(self._prefix + folder for folder in sorted(folders))

    def candidate_paths(self, written: str) -> list[str]:
        """The files that a written path may mean, with or without the wrapping folders."""
        return [self._prefix + form for form in self._relative_forms(written)]

    def _not_excluded(self) -> list[str]:
        return [n for n in self._members if n != SETTINGS and not self._is_excluded(n)]

    def _read_included(self) -> dict[str, bytes]:
        """Read the files that are part of the entry. Only these count toward the limits."""
        files = self._read(itertools.filterfalse(self._omitted_folder, self._not_excluded()))
        # A baseline that is saved in an entry's folder must not count as a second solver.
        return {name: data for name, data in files.items() if not data.endswith(BASELINE_SOURCE)}

    def _require_one_settings_file(self) -> None:
        """Refuse a second or misnamed entry.yaml, unless it is a copy in a left-out folder."""
        for name in sorted(filter(_LIKE_SETTINGS.fullmatch, self._not_excluded())):
            if not (self.has_settings and self._omitted_folder(name)):
                raise InputError(f"{self.path / (self._prefix + name)} would not be read: {_RULE}")

    def _relative_forms(self, written: str) -> list[str]:
        return [written, *map(written.removeprefix, self._tops)]

    def _matcher(self, written: Sequence[str]) -> Callable[[str], bool]:
        """Make a test of whether a path fits any of these patterns.

        A pattern that fits a folder fits all in it. One without a slash fits at any depth.
        """
        bare = {pattern for pattern in written if "/" not in pattern}
        paths = {p for w in written if "/" in w for p in self._relative_forms(w.lstrip("/"))}
        wild = set(filter(_WILDCARD.search, bare | paths))
        # The floor of 2**18 accounts for compiling the patterns, however small the entry.
        if sum(map(len, wild)) * max(sum(map(len, self._members)), 2**18) > limits.WILDCARD_STEPS:
            raise InputError(f"{self.path}: `exclude` or `keep` has too many wildcards to try")
        fits_part, fits_path = _any_of(wild & bare), _any_of(f"{p}/*" for p in wild & paths)

        @functools.cache
        def matches(name: str) -> bool:
            if bare and any(part in bare or fits_part(part) for part in set(name.split("/"))):
                return True
            if paths and not paths.isdisjoint(_path_prefixes(name)):
                return True
            return bool(paths and fits_path(f"{name}/"))

        return matches

    def _omitted_folder(self, name: str) -> str:
        """The folder, such as `tests`, that leaves this member out by default, or ""."""
        parts = name.split("/")
        is_file = self._members[name].read or self._members[name].problem
        part = next(filter(USUALLY_LEFT_OUT.fullmatch, parts[:-1] if is_file else parts), None)
        return "/".join(parts[: parts.index(part) + 1]) if part and not self._is_kept(name) else ""

    def _read(self, names: Iterable[str]) -> dict[str, bytes]:
        """Read these members, once it is clear that they are within an entry's limits."""
        members = [replace(self._members[name], name=self._prefix + name) for name in names]
        readers = {member.name: member.read for member in members if member.read}
        folders = {member.name for member in members if not member.read}
        for member in members:
            if member.problem:
                raise InputError(f"{self.path / member.name}: {member.problem}")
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
        if clashes := folders & readers.keys():
            raise InputError(f"{self.path / min(clashes)}: this is both a file and a folder")
        return {name: read() for name, read in readers.items()}

    def _too_large(self, limit: str, weights: Mapping[str, int]) -> InputError:
        depth = len(_common_folder(weights).parts)
        shares: Counter[str] = Counter()
        for name, weight in weights.items():
            shares["/".join(name.split("/", depth + 1)[: depth + 1])] += weight
        [(largest, _)] = shares.most_common(1)
        cure = f"to leave out its largest part, {add_line('exclude', [largest])}"
        return InputError(f"{self.path}: an entry is limited to {limit}; {cure}")


def _without_virtual_environments(members: Sequence[Member]) -> list[Member]:
    paths = (PurePosixPath(m.name) for m in members if any(mark in m.name for mark in VENV_MARKS))
    found = {p.parent for path in paths for p in (path, path.parent) if p.name in VENV_MARKS}
    top = _common_folder(member.name for member in members if member.read)
    inside = set(map(str, found - {top}))  # one at the top holds the solver too
    return [m for m in members if not inside or inside.isdisjoint(_path_prefixes(m.name))]


def _wrapping_folders(members: Sequence[Member]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The folders around all the files, and those around the entry's top.

    The two differ only if the code and an entry.yaml lie deeper than some other file.
    """
    names = {member.name for member in members if member.read or member.problem}
    outer = _common_folder(names)
    code = [p for p in map(PurePosixPath, names) if language_of(p.name) or p.name == SETTINGS]
    own = [p for p in code if not any(map(USUALLY_LEFT_OUT.fullmatch, p.parts[len(outer.parts) :]))]
    if (top := _common_folder(map(str, own or code))) / SETTINGS in code:
        return outer.parts, top.parts
    while outer.parts and f"{outer}/__init__.py" in names:  # a package may import itself by name
        outer = outer.parent
    return outer.parts, outer.parts


def _common_folder(names: Iterable[str]) -> PurePosixPath:
    start = os.path.commonprefix(list(names))  # noqa: RUF071 - commonpath would split every name
    return PurePosixPath(start.rpartition("/")[0])


def _path_prefixes(name: str) -> Iterator[str]:
    """For a/b/c: a, a/b and a/b/c."""
    return itertools.accumulate(name.split("/"), "{}/{}".format)


def _any_of(patterns: Iterable[str]) -> Callable[[str], object]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)").match


def _quoted_in(code: Iterable[bytes]) -> Callable[[str], bool]:
    """Make a test of whether this code has a file name just before a closing quote.

    The text before each quote is reversed and sorted, so a test is one binary search.
    """
    before = re.compile(rb"[\"'>]([^\"'>]{1,%d})" % limits.FILE_NAME_BYTES)
    endings = sorted({ending for content in code for ending in before.findall(content[::-1])})

    def is_quoted(name: str) -> bool:
        wanted = before.findall(b'"' + os.fsencode(name)[::-1])[:1]
        at = bisect.bisect_left(endings, b"".join(wanted))
        return at < len(endings) and endings[at].startswith(tuple(wanted))

    return is_quoted


def _path_problem(name: str) -> str:
    path = os.fsencode(name)
    if len(path) > limits.PATH_BYTES or max(map(len, path.split(b"/"))) > limits.FILE_NAME_BYTES:
        return "this path is too long"
    return "this name has a NUL" if b"\0" in path else ""
