"""Read an entry from a file, a folder or an archive."""

import logging
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from egglob.contest import limits
from egglob.contest.bundle import SETTINGS, Bundle
from egglob.contest.main_file import CURE, language_in, main_in, overlooked
from egglob.contest.members import ARCHIVE_ENDINGS, archive_ending
from egglob.contest.revisions import LFS_POINTER, on_disk, split_revision
from egglob.contest.schema import EntryFile, EntrySettings, clean_name
from egglob.errors import InputError
from egglob.execution.build.languages import (
    BY_NAME,
    C_FAMILY,
    SUFFIXES,
    Language,
    language_of,
)
from egglob.games.interface import Game
from egglob.inputs.text import read_bytes, text_of
from egglob.inputs.yaml_file import YamlFile
from egglob.model import Entry, Source
from egglob.output.escaping import inert

log = logging.getLogger(__name__)

_NOTHING = EntrySettings()


def read_entry(
    path: Path, game: Game, given: EntrySettings = _NOTHING, *, for_many: bool = False
) -> Entry:
    """`given` is the contest's say. If it is `for_many`, what does not fit is passed over."""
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
    if _is_bundle(path):
        return _read_bundle(path, game.signature.name, given, for_many)
    if not path.is_file():
        raise InputError(f"{path}: no such file or folder")
    if (language := language_of(path)) is None:
        endings = f"{SUFFIXES} {' '.join(ARCHIVE_ENDINGS)}"
        raise InputError(f"{path}: an entry is a folder, or a file ending in one of {endings}")
    if not for_many and given.language not in (None, language.name):
        raise InputError(f"{path}: its ending makes this {language.name}, not {given.language}")
    name = _name_from(path)
    main = path.stem + path.suffix.lower()  # to gcc, .C would be C++
    flags, dialect = _build_settings(path, language, given, for_many)
    files = {main: read_bytes(path, limits.ENTRY_BYTES)}
    source = Source(language.name, files, main, flags, dialect, named_main=path.name)
    return Entry(given.name or name, source, given.params)


def refused_entry(path: Path, error: Exception) -> Entry:
    """A submission that can't be read still gets its row. That names none of our folders."""
    if isinstance(error, OSError):
        reason = f"{error.filename}: {error.strerror}"
    else:
        reason = str(error) if isinstance(error, InputError) else f"{path} can't be read: {error!r}"
    reason = reason.replace(str(path), path.name)
    return Entry(printable_name(bare_name(path)), Source("", {}, "", refusal=inert(reason)))


def printable_name(text: str) -> str:
    try:
        return clean_name(text)
    except ValueError:
        return ascii(text)[-limits.NAME_LENGTH :].strip()


def files_of(path: Path) -> Mapping[str, bytes]:
    """What a submission holds, whatever its game."""
    with on_disk(path) as copy:
        if _is_bundle(copy):
            return _unpacked(copy, _NOTHING).files
        return {copy.name: read_bytes(copy, limits.ENTRY_BYTES)} if copy.is_file() else {}


def _is_bundle(path: Path) -> bool:
    return path.is_dir() or (path.is_file() and bool(archive_ending(path)))


class _Unpacked(NamedTuple):
    bundle: Bundle
    document: YamlFile  # its entry.yaml
    own: EntryFile
    files: dict[str, bytes]


def _unpacked(path: Path, given: EntrySettings) -> _Unpacked:
    bundle = Bundle(path)
    document = YamlFile(path / SETTINGS, text_of(bundle.settings() or b"", path / SETTINGS))
    own = document.read_as(EntryFile)
    files = bundle.files([*own.exclude, *given.exclude])
    archives = [path / file for file in files if archive_ending(Path(file))]
    has_its_own = SETTINGS in files or any(map(language_of, files))
    if path.is_dir() and len(archives) == 1 and not has_its_own:
        return _unpacked(archives[0], given)  # a course's site makes a folder for each upload
    files.pop(SETTINGS, None)
    return _Unpacked(bundle, document, own, files)


def _read_bundle(submitted: Path, function: str, given: EntrySettings, for_many: bool) -> Entry:
    bundle, document, own, files = _unpacked(submitted, given)
    path = bundle.path
    for file in files if not own.model_fields_set else ():
        if file.endswith(f"/{SETTINGS}"):
            log.warning("%s is not read; move it to the top of the entry", path / file)

    main = _named_main(bundle, files, given.main)
    if given.main and not (main or for_many):
        raise InputError(f"{path}: main is {given.main!r}, which is no source file here")
    main = main or _named_main(bundle, files, own.main)
    with document.blaming("main"):
        if own.main and not main:
            raise InputError(f"main is {own.main!r}, which is no source file here")
    named = BY_NAME.get(given.language or own.language or "") or language_of(main)
    language = named or language_in(path, files, function)
    with document.blaming("flags"):
        _require_safe(own.flags, language)
    flags, dialect = _build_settings(path, language, given, for_many)
    dialect = dialect or (own.dialect or "") * (language in C_FAMILY)

    start = main or main_in(path, files, language, function)
    if re.search("[\ud800-\udfff]", start):
        raise InputError(f"{path / start}: this name is not Unicode; rename it")
    if not named and (twins := overlooked(files, language, start, function)):
        _object_to_twins(path, twins, function)
    source = Source(language.name, files, start, (*own.flags, *flags), dialect, main)
    name = given.name or own.name or _name_from(submitted)
    return Entry(name, source, own.params | given.params, own.author or "")


def _object_to_twins(path: Path, twins: list[str], function: str) -> None:
    problem = f"{path}: {' and '.join(twins[:5])} each define {function}"
    if not path.is_dir():
        raise InputError(f"{problem}; {CURE}")
    # Such a folder played in egglob 0.1, so it still does.
    log.warning("%s, and the first plays; %s", problem, CURE)


def _named_main(bundle: Bundle, files: dict[str, bytes], written: str | None) -> str:
    forms = (written, bundle.unwrapped(written)) if written else ()
    return next((form for form in forms if form in files and language_of(form)), "")


def _build_settings(
    path: Path, language: Language, given: EntrySettings, for_many: bool
) -> tuple[tuple[str, ...], str]:
    """The contest's flags and dialect."""
    if not for_many:
        _require_safe(given.flags, language)
        if given.dialect and language not in C_FAMILY:
            raise InputError(f"{path}: `dialect` is for C and C++, and this is {language.name}")
    return tuple(filter(language.allows, given.flags)), (given.dialect or "") * (
        language in C_FAMILY
    )


def _require_safe(flags: Iterable[str], language: Language) -> None:
    if unsafe := [repr(flag) for flag in flags if not language.allows(flag)]:
        verb = "are" if unsafe[1:] else "is"
        raise InputError(
            f"{', '.join(unsafe)} {verb} not on the list of safe {language.name} flags"
        )


def bare_name(path: Path) -> str:
    if os.path.isdir(path):  # noqa: PTH112 - Path's raises for some links
        return Path(os.path.abspath(path)).name  # noqa: PTH100 - resolve() would follow a link
    return path.name[: -len(ending)] if (ending := archive_ending(path)) else path.stem


def _name_from(path: Path) -> str:
    try:
        return clean_name(bare_name(path))
    except ValueError as error:
        raise InputError(f"{path}: {error}; rename it") from None
