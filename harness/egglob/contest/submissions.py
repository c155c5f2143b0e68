"""Read an entry: a file, a folder, a bundled sample, or one that an installed package offers."""

import contextlib
import glob
import importlib.metadata
import importlib.util
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from egglob.contest import limits
from egglob.contest.mentions import Mention, mention
from egglob.contest.schema import EntryFile, clean_name, clean_params
from egglob.errors import InputError
from egglob.execution.build.languages import BY_NAME, LANGUAGES, Language, language_of
from egglob.games.interface import Game
from egglob.games.registry import game_named, game_names
from egglob.inputs import bundled
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.text import read_bytes
from egglob.inputs.yaml_file import YamlFile
from egglob.model import Entry, Source

ENTRY_POINTS = "egglob.entries"
SETTINGS = "entry.yaml"

_LITTER = re.compile(
    r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|Icon\r|.*~|.*\.pyc", re.DOTALL
)
_PAPERWORK = re.compile(r"(?i)(read[ _-]?me|licen[cs]e|copying)\b.*|egglob\.h")
_USUAL_MAINS = ("__init__.py", "main.py", "lib.rs", "src/lib.rs", "main.rs", "main.pas", "main.p")
_SUFFIXES = " ".join(suffix for language in LANGUAGES for suffix in language.suffixes)


def find_entries(pattern: str, folder: Path) -> list[Path]:
    """The file or folder of this name; failing that, what matches it and may be an entry."""
    pattern = os.path.expanduser(pattern)  # noqa: PTH111 - Path would tidy the pattern
    if os.path.lexists(folder / pattern):
        return [folder / pattern]
    if pattern == glob.escape(pattern):
        raise InputError(f"{folder / pattern}: no such file or folder")
    matches = [
        folder / match
        for match in sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
        if not any(_LITTER.fullmatch(part) for part in Path(match).parts if part not in pattern)
        if language_of(match) or not _PAPERWORK.fullmatch(Path(match).name)
    ]
    if not matches:
        raise InputError(f"the pattern {pattern!r} matches no entry in {folder.absolute()}")
    return matches


def entry_named(name: str, game: Game) -> Entry:
    """One entry as a command names it: a path, or `builtin:NAME`."""
    if name.startswith(bundled.PREFIX):
        return _read_builtin(name.removeprefix(bundled.PREFIX), game)
    return read_entry(Path(name), game)


def with_params(entry: Entry, params: Mapping[str, object]) -> Entry:
    try:
        cleaned = clean_params({name: str(value) for name, value in params.items()})
    except ValueError as error:
        raise InputError(str(error)) from None
    return replace(entry, params={**entry.params, **cleaned})


def games_of(name: str) -> list[Game]:
    """The games whose function an entry has, the default first."""
    evidence = {}
    for game in _games():
        with contextlib.suppress(InputError):
            files = entry_named(name, game).source.files.items()
            evidence[game.name] = max(mention(game.signature.name, *file) for file in files)
    surest = max(evidence.values(), default=Mention.NONE)
    return [game_named(game) for game, found in evidence.items() if found and found == surest]


def game_of(*names: str) -> Game:
    """The first game that all these entries may be for; failing that, the first one's."""
    each = [games_of(name) or list(_games()) for name in names]
    return next((game for game in each[0] if all(game in its for its in each)), each[0][0])


def read_entry(path: Path, game: Game) -> Entry:
    if path.is_dir():
        return _read_folder(path, game.signature.name)
    language = language_of(path)
    if not path.is_file():
        raise InputError(f"{path}: no such file or folder")
    if language is None:
        raise InputError(f"{path}: an entry is a folder, or a file ending in one of {_SUFFIXES}")
    main = path.stem + path.suffix.lower()  # to gcc, .C would be C++
    source = Source(language.name, {main: read_bytes(path, limits.ENTRY_BYTES)}, main)
    return Entry(_name_from(path, path.stem), source)


def _read_builtin(name: str, game: Game) -> Entry:
    samples = {path.stem: path for path in game.samples.glob("*") if language_of(path)}
    if name in samples:
        return read_entry(samples[name], game)
    offered = _offered_for(game)
    if name not in offered:
        hint = did_you_mean(name, [*samples, *offered])
        raise InputError(f"no {game.name} entry is called {bundled.PREFIX}{name}; {hint}")
    point = offered[name]
    package = point.module.partition(".")[0]
    spec = importlib.util.find_spec(package)  # runs none of its code
    if spec is None or not (spec.submodule_search_locations or spec.has_location):
        raise InputError(f"{bundled.PREFIX}{name} needs the module {package}, which is missing")
    if spec.submodule_search_locations:
        found = _read_files(Path(next(iter(spec.submodule_search_locations))))
        files = {f"{package}/{file}": content for file, content in found.items()}
    else:
        module = Path(str(spec.origin))
        files = {module.name: read_bytes(module, limits.ENTRY_BYTES)}
    return Entry(
        name, Source("python", files, f"{point.module}:{point.attr or game.signature.name}")
    )


def _offered_for(game: Game) -> dict[str, importlib.metadata.EntryPoint]:
    """An entry point that names no game is for any, unless it names another game's function."""
    others = {other.signature.name for other in _games()} - {game.signature.name}
    unscoped = importlib.metadata.entry_points(group=ENTRY_POINTS)
    scoped = importlib.metadata.entry_points(group=f"{ENTRY_POINTS}.{game.name}")
    return {p.name: p for p in (*(p for p in unscoped if p.attr not in others), *scoped)}


def _games() -> Iterator[Game]:
    """A package whose game does not load must not stand in the way of other games."""
    for name in game_names():
        with contextlib.suppress(InputError):
            yield game_named(name)


def _read_folder(folder: Path, function: str) -> Entry:
    files = _read_files(folder)
    if files.pop(SETTINGS, None) is None:
        settings = EntryFile()
        language = _language_of(folder, files, function)
    else:
        document = YamlFile(folder / SETTINGS)
        settings = document.read_as(EntryFile)
        with document.blaming("main"):
            if settings.main and not (settings.main in files and language_of(settings.main)):
                raise InputError(f"main is {settings.main!r}, which is no source file here")
        with document.blaming("language"):
            if settings.language and settings.language not in BY_NAME:
                hint = did_you_mean(settings.language, BY_NAME)
                raise InputError(f"unknown language {settings.language!r}; {hint}")
        named = BY_NAME.get(settings.language or "") or language_of(settings.main or "")
        language = named or _language_of(folder, files, function)
        with document.blaming("flags"):
            for flag in settings.flags:
                if not re.fullmatch(language.safe_flags, flag, re.ASCII):
                    raise InputError(f"{flag!r} is not on the list of safe {language.name} flags")
    main = settings.main or _main_of(folder, files, language, function)
    source = Source(language.name, files, main, tuple(settings.flags))
    name = settings.name or _name_from(folder, Path(os.path.abspath(folder)).name)  # noqa: PTH100
    return Entry(name, source, settings.params, settings.author or "")


def _read_files(folder: Path) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    size, subfolders, waiting = 0, 0, [folder]
    while waiting:
        for path in sorted(waiting.pop().iterdir()):
            if _LITTER.fullmatch(path.name):
                continue
            # The judge can read what entries can't, so it must not fetch files for them.
            if path.is_symlink() and (
                not path.is_file() or not path.resolve().is_relative_to(folder.resolve())
            ):
                raise InputError(f"{path}: a link must lead to a file inside its entry")
            if path.is_dir():
                waiting.append(path)
                subfolders += 1
            elif path.is_file():
                content = read_bytes(path, limits.ENTRY_BYTES)
                files[path.relative_to(folder).as_posix()] = content
                size += len(content)
            too_many = len(files) > limits.ENTRY_FILES or subfolders > limits.ENTRY_FOLDERS
            if too_many or size > limits.ENTRY_BYTES:
                limit = f"{limits.ENTRY_FILES:,} files, {limits.ENTRY_FOLDERS:,} folders"
                limit += f" and {limits.ENTRY_BYTES >> 20} MB"
                raise InputError(f"{folder}: an entry is limited to {limit}")
    return files


def _language_of(folder: Path, files: dict[str, bytes], function: str) -> Language:
    """The first language present whose code has the function, as a helper script's has not."""
    present = [language for language in LANGUAGES if language in map(language_of, files)]
    if not present:
        raise InputError(f"{folder}: this entry has no file ending in one of {_SUFFIXES}")
    if len(present) == 1:
        return present[0]
    mentions = {file: mention(function, file, code) for file, code in files.items()}
    surest = max(mentions.values())
    having = {language_of(file) for file, found in mentions.items() if found and found == surest}
    if BY_NAME["c"] in having:
        having.add(BY_NAME["cpp"])  # which compiles C files too
    return next((language for language in present if language in having), present[0])


def _main_of(folder: Path, files: dict[str, bytes], language: Language, function: str) -> str:
    sources = [file for file in sorted(files) if language_of(file) is language]
    if not sources:
        raise InputError(f"{folder}: this entry has no {language.name} file")
    if len(sources) == 1 or "{sources}" in language.command:
        return sources[0]
    pattern = language.defines.format(name=function).encode()
    usual = [file for file in _USUAL_MAINS if file in sources and function.encode() in files[file]]
    defining = usual[:1] or [file for file in sources if re.search(pattern, files[file])]
    if len(defining) != 1:
        problem = f"can't tell which of {', '.join((defining or sources)[:5])} is the main file"
        raise InputError(f"{folder}: {problem}; name it with `main:` in {SETTINGS}")
    return defining[0]


def _name_from(path: Path, name: str) -> str:
    try:
        return clean_name(name)
    except ValueError as error:
        raise InputError(f"{path}: {error}; rename it") from None
