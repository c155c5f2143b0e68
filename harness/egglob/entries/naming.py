"""Find the entry that a command's argument names, and the game that it is written for."""

import contextlib
import functools
import importlib.metadata
import importlib.util
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from egglob.entries.file_tree import FileTree
from egglob.entries.main_file import is_in_code, is_named_in, is_program
from egglob.entries.reader import files_of, read_entry
from egglob.entries.settings import EntrySettings, clean_params
from egglob.errors import InputError
from egglob.execution.build.languages import language_of
from egglob.games.interface import Game
from egglob.games.registry import ENTRY_POINTS, entry_points, loadable_games
from egglob.inputs import bundled, limits
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.text import read_bytes
from egglob.model import Entry, Source


def entry_named(name: str, game: Game) -> Entry:
    """Read the entry at a path, or the bundled one called `builtin:NAME`."""
    if name.startswith(bundled.PREFIX):
        return read_builtin(name.removeprefix(bundled.PREFIX), game)
    return read_entry(Path(name), game)


def with_params(entry: Entry, params: Mapping[str, object]) -> Entry:
    """A copy of the entry, with these params laid over its own."""
    try:
        cleaned = clean_params({name: str(value) for name, value in params.items()})
    except ValueError as error:
        raise InputError(str(error)) from None
    return replace(entry, params={**entry.params, **cleaned})


def games_of(name: str) -> list[Game]:
    """The games whose function an entry has, the default first."""
    # A submission is the same for every game, but each game has its own builtin entries.
    submitted = functools.cache(lambda: files_of(Path(name)))
    is_builtin, files = name.startswith(bundled.PREFIX), {}
    for game in loadable_games():
        with contextlib.suppress(InputError):
            files[game] = entry_named(name, game).source.files if is_builtin else submitted()

    def passing(test: Callable[[str, str, bytes], bool], games: Iterable[Game]) -> list[Game]:
        return [g for g in games if any(test(g.signature.name, *f) for f in files[g].items())]

    named = passing(is_named_in, files)
    return (passing(is_in_code, named) or named) if named[1:] else named


def game_of(*names: str) -> Game:
    """The first game that all these entries may be for, or else the first entry's game."""
    first, *others = (games_of(name) or list(loadable_games()) for name in names)
    return next((game for game in first if all(game in games for games in others)), first[0])


def require_no_program(name: str, entry: Entry, guessed: Game) -> None:
    """Raise InputError if an entry has no function to guess its game by, and is a whole program."""
    function, files = guessed.signature.name, entry.source.files
    if entry.is_builtin or any(is_named_in(function, *file) for file in files.items()):
        return
    has_main = any(is_program(*file) for file in (files or files_of(Path(name))).items())
    if has_main and not games_of(name):
        raise InputError(
            f"{name} has no function {function}. If it is a whole program, name its problem with"
            " `--game FOLDER` or `--contest FILE`"
        )


def read_builtin(name: str, game: Game) -> Entry:
    """Read one of a game's sample entries, or one that an installed package offers."""
    samples = {path.stem: path for path in game.samples.glob("*") if language_of(path)}
    if name in samples:
        return replace(read_entry(samples[name], game), is_builtin=True)
    points = entry_points().select(group=f"{ENTRY_POINTS}.{game.name}")
    offered = {point.name: point for point in points}
    if name not in offered:
        hint = did_you_mean(name, [*samples, *offered])
        raise InputError(f"no {game.name} entry is called {bundled.PREFIX}{name}; {hint}")
    point = offered[name]
    package = point.module.partition(".")[0]
    spec = importlib.util.find_spec(package)  # runs none of its code
    if spec is None or not (spec.submodule_search_locations or spec.has_location):
        raise InputError(f"{bundled.PREFIX}{name} needs the module {package}, which is missing")
    if spec.submodule_search_locations:
        folder = Path(next(iter(spec.submodule_search_locations)))
        found = FileTree(folder, EntrySettings(keep=["*"])).files
        files = {f"{package}/{file}": content for file, content in found.items()}
    else:
        module = Path(str(spec.origin))
        files = {module.name: read_bytes(module, limits.ENTRY_BYTES)}
    source = Source("python", files, f"{point.module}:{point.attr or game.signature.name}")
    return Entry(name, source, is_builtin=True)
