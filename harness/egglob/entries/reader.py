"""Read an entry from a file, a folder or an archive."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from egglob.entries.file_tree import SETTINGS, FileTree
from egglob.entries.main_file import NoMainError, defines, find_main, refusal_of_java
from egglob.entries.members import ARCHIVE_ENDINGS, archive_ending
from egglob.entries.revisions import LFS_POINTER, on_disk, split_revision, without_revision
from egglob.entries.settings import EntrySettings
from egglob.errors import InputError
from egglob.execution.build.cures import keep_advice
from egglob.execution.build.languages import (
    BY_NAME,
    C_FAMILY,
    SUFFIXES,
    Language,
    language_of,
)
from egglob.games.interface import Game
from egglob.games.registry import solver_functions
from egglob.inputs import limits
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.text import errors_at, read_bytes
from egglob.inputs.values import clean_name
from egglob.model import Entry, Source
from egglob.output.escaping import inert

_NO_SETTINGS = EntrySettings.model_construct()  # without building its validator at import


def read_entry(
    path: Path, game: Game, given: EntrySettings = _NO_SETTINGS, *, for_many: bool = False
) -> Entry:
    """Read a submission.

    `given` has the contest file's settings. `for_many` means that they were given for a pattern, so
    any that don't fit this entry are skipped.
    """
    with on_disk(path) as copy:
        entry = _read_from_disk(copy, game, given, for_many)
    for name, content in entry.source.files.items():
        if LFS_POINTER.fullmatch(content):
            cure = "fetch it with `git lfs pull` (`git lfs fetch --all` for a revision)"
            problem = f"{name} is a Git LFS pointer, and not the file itself"
            raise InputError(f"{path}: {problem}; {cure}, or leave it out with `exclude:`")
    if (split := split_revision(path)) and not given.name:
        return replace(entry, name=printable_name(f"{entry.name}@{split[1]}"))
    return entry


def _read_from_disk(path: Path, game: Game, given: EntrySettings, for_many: bool) -> Entry:
    if _is_tree(path):
        return _read_tree(path, game.signature.name, given, for_many)
    if not path.is_file():
        raise InputError(f"{path}: no such file or folder")
    if (language := language_of(path)) is None:
        endings = f"{SUFFIXES} {' '.join(ARCHIVE_ENDINGS)}"
        rule = f"an entry is a folder, or a file ending in one of {endings}"
        raise InputError(f"{path}: {refusal_of_java([path.name])}{rule}")
    if not for_many and given.language not in (None, language.name):
        raise InputError(f"{path}: its ending makes this {language.name}, not {given.language}")
    name = _name_from(path)
    main = path.name if path.suffix == ".C" else path.stem + path.suffix.lower()  # .C may be C++
    flags, dialect = _build_settings(path, language, given, for_many)
    files = {main: read_bytes(path, limits.ENTRY_BYTES)}
    source = Source(language.name, files, main, flags, dialect)
    return Entry(given.name or name, source, given.params)


def refused_entry(path: Path, error: Exception) -> Entry:
    """An entry whose build error is `error`, worded without the organiser's paths."""
    if isinstance(error, OSError):
        reason = f"{error.filename}: {error.strerror}"
    else:
        reason = str(error) if isinstance(error, InputError) else f"{path} can't be read: {error!r}"
    reason = reason.replace(str(path), path.name)
    return Entry(printable_name(bare_name(path)), Source("", {}, "", refusal=inert(reason)))


def printable_name(text: str) -> str:
    """The text as a valid name: cleaned if possible, or else escaped and cut."""
    try:
        return clean_name(text)
    except ValueError:
        return ascii(text)[-limits.NAME_LENGTH :].strip()


def files_of(path: Path) -> Mapping[str, bytes]:
    """The files of a submission, whatever its game."""
    with on_disk(path) as copy:
        if _is_tree(copy):
            return _open_tree(copy, _NO_SETTINGS, solver_functions()).files
        return {copy.name: read_bytes(copy, limits.ENTRY_BYTES)} if copy.is_file() else {}


def files_to_upload(folder: Path) -> dict[str, bytes] | Path:
    """What to upload for a folder: the files to zip, or the archive in it that is the entry."""
    tree = _open_tree(folder, _NO_SETTINGS, solver_functions())
    return tree.files_to_upload() if tree.path == folder or tree.is_joined else tree.path


def _is_tree(path: Path) -> bool:
    return path.is_dir() or (path.is_file() and bool(archive_ending(path)))


def _open_tree(path: Path, given: EntrySettings, functions: Sequence[str]) -> FileTree:
    """Open a folder or archive. Archives inside a folder are merged into one tree with it.

    Course sites leave a student's archives in a folder, beside any loose files. The solver is what
    defines the first of `functions` that any file does, since a function's driver has a main too.
    """

    def solvers(tree: FileTree, function: str) -> dict[str, bytes]:
        return {name: code for name, code in tree.files.items() if defines(function, name, code)}

    loose = FileTree(path, given)
    archives = [file for file in sorted(loose.files) if archive_ending(Path(file))]
    is_settled = given.main or loose.settings.main or not path.is_dir()
    if is_settled or not 0 < len(archives) <= limits.ARCHIVES_OPENED:
        return loose
    packed, unread = {}, []
    for archive in archives:
        try:
            packed[archive] = FileTree(path / archive, given)
        except InputError as error:  # beside a solver, it may be data
            unread.append(error)
    trees = [loose, *packed.values()]
    function = next((f for f in functions if any(solvers(t, f) for t in trees)), functions[0])
    own_solvers = solvers(loose, function)
    loose_code = {*own_solvers.values()}
    with_solver = [n for n, t in packed.items() if {*solvers(t, function).values()} - loose_code]
    if len(with_solver) + bool(own_solvers) > 1:
        names = " and ".join([*own_solvers][:1] + with_solver)
        raise InputError(f"{path}: there is a solver in each of {names}; take away all but one")
    if unread and not (own_solvers or with_solver):
        raise unread[0]
    if not (with_solver or any(map(language_of, loose.files))) and len(packed) == 1:
        with_solver = list(packed)  # its build will say what it lacks
    main_tree = packed.pop(with_solver[0]) if with_solver else loose
    if with_solver and loose.has_settings:
        raise InputError(f"{path / SETTINGS} would not be read: put it in {with_solver[0]}")
    if with_solver:
        beside = f"{PurePosixPath(with_solver[0]).parent}/"
        others = (name for name in loose.files if name != with_solver[0])
        more = {name.removeprefix(beside): loose.files[name] for name in others}
        main_tree.join(more, main_tree.path)
    for tree in packed.values():
        main_tree.join(tree.files, tree.path)
    return main_tree


def _read_tree(submitted: Path, function: str, given: EntrySettings, for_many: bool) -> Entry:
    """Read an entry from a folder or an archive, with the settings of its entry.yaml."""
    tree = _open_tree(submitted, given, [function])
    path, document, own, files = tree.path, tree.document, tree.settings, tree.files
    left_out = tree.left_out()
    sources = [file for file in sorted(files) if language_of(file)]

    def source_named(written: str | None, required: bool = True) -> str:
        found = [file for file in tree.candidate_paths(written or "") if file in sources]
        if not found and len(below := [f for f in sources if f.endswith(f"/{written}")]) == 1:
            found = below  # our advice gives this path, before a new entry.yaml moves the top
        if written and required and not found:
            hint = keep_advice(left_out) or did_you_mean(written, sources[:10])
            raise InputError(f"main is {written!r}, which is no source file here; {hint}")
        return found[0] if found else ""

    with errors_at(path):
        main = source_named(given.main, required=not for_many)
    with document.locating_errors("main"):
        main = main or source_named(own.main)
    language = BY_NAME.get(given.language or own.language or "") or language_of(main)
    name = given.name or own.name or _name_from(submitted)
    try:
        if not (language and main):
            with errors_at(path, keep_advice(left_out)):
                language, main = find_main(files, function, language)
    except NoMainError as error:
        return replace(refused_entry(submitted, error), name=name)
    if re.search("[\ud800-\udfff]", main):
        raise InputError(f"{path / main}: this name is not Unicode; rename it")
    with document.locating_errors("flags"):
        _require_safe(own.flags, language)
    with document.locating_errors("dialect"):
        _require_c_family(own.dialect, language)
    flags, dialect = _build_settings(path, language, given, for_many)
    source = Source(language.name, files, main, (*own.flags, *flags), dialect or own.dialect or "")
    return Entry(name, source, own.params | given.params, own.author or "", left_out=left_out)


def _build_settings(
    path: Path, language: Language, given: EntrySettings, for_many: bool
) -> tuple[tuple[str, ...], str]:
    """The contest file's flags and dialect, checked against the entry's language."""
    if not for_many:
        _require_safe(given.flags, language)
        with errors_at(path):
            _require_c_family(given.dialect, language)
    dialect = given.dialect if language in C_FAMILY else None
    return tuple(filter(language.allows, given.flags)), dialect or ""


def _require_c_family(dialect: str | None, language: Language) -> None:
    if dialect and language not in C_FAMILY:
        raise InputError(f"`dialect` is for C and C++, and this is {language.name}")


def _require_safe(flags: Iterable[str], language: Language) -> None:
    if unsafe := [repr(flag) for flag in flags if not language.allows(flag)]:
        verb = "are" if unsafe[1:] else "is"
        raise InputError(
            f"{', '.join(unsafe)} {verb} not on the list of safe {language.name} flags"
        )


def bare_name(path: Path) -> str:
    """A submission's file or folder name, without any ending or revision."""
    path = without_revision(path)
    if os.path.isdir(path):  # noqa: PTH112 - Path's raises for some links
        return Path(os.path.abspath(path)).name  # noqa: PTH100 - resolve() would follow a link
    return path.name[: -len(ending)] if (ending := archive_ending(path)) else path.stem


def _name_from(path: Path) -> str:
    try:
        return clean_name(bare_name(path))
    except ValueError as error:
        raise InputError(f"{path}: {error}; rename it") from None
