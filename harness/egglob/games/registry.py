"""Find a game: an installed one by its entry point, ours included, or a problem by its folder."""

import contextlib
import functools
import importlib.metadata
import importlib.util
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from egglob.errors import InputError
from egglob.execution.signature import PROGRAM, Parameter
from egglob.inputs.folder import ContestFolder
from egglob.inputs.text import locate
from egglob.model import GameRef, Nouns

if TYPE_CHECKING:
    from egglob.games.interface import Game

GAMES = "egglob.games"  # each names a Game
COMMANDS = "egglob.commands"  # each names a Typer app, apart so that `egglob --help` stays quick
ENTRY_POINTS = "egglob.entries"  # and a dot and a game: each names a `builtin:` entry
DEFAULT = "boggle"
EXAMPLE_PROBLEM = str(Path(__file__).with_name("problem") / "tour")
INTERFACE_VERSION = 1  # of kit.py


def entry_points() -> importlib.metadata.EntryPoints:
    """Every installed package's entry points. They are read again only if sys.path changes."""
    found: importlib.metadata.EntryPoints = _entry_points_on(tuple(sys.path))
    return found


@functools.lru_cache(1)
def _entry_points_on(_path: tuple[str, ...]) -> Any:  # Python 3.11 gives a look-alike type
    return importlib.metadata.entry_points()


def game_names() -> list[str]:
    """The installed games, the default first."""
    return sorted(
        entry_points().select(group=GAMES).names, key=lambda name: (name != DEFAULT, name)
    )


def game_named(name: str | os.PathLike[str], folder: ContestFolder | None = None) -> "Game":
    """Load an installed game, or the problem at a path from `folder`. Raises InputError."""
    name, folder = os.fspath(name), folder or ContestFolder(Path())
    if name in game_names() or not ("/" in name or os.path.exists(locate(name, folder.path))):  # noqa: PTH110
        return _installed_game(name)
    from egglob.games.problem.files import read_problem

    return load_game(read_problem(name, folder))


@functools.cache
def _installed_game(name: str) -> "Game":
    by_target = {point.value: point for point in entry_points().select(group=GAMES, name=name)}
    if not by_target:
        known = f"{', '.join(game_names())}, or give a problem's folder"
        raise InputError(f"unknown game {name!r}; choose from {known}")
    if len(by_target) > 1:
        raise InputError(f"two packages offer a game called {name}: {' and '.join(by_target)}")
    [(target, point)] = by_target.items()
    try:
        game: Game = point.load()
    except Exception as error:
        raise InputError(f"the game {name} ({target}) does not load: {error!r}") from None
    if problem := _interface_problem(game, name):
        raise InputError(f"the game {name} ({target}) {problem}")
    return game


def _interface_problem(game: object, name: str) -> str:
    """What stops an entry point's object from being used as a game, or ""."""
    from egglob.execution.worker.protocol import MAX_ARGUMENTS
    from egglob.games.interface import Game

    if not isinstance(game, Game):
        return "must be an instance of a game's class"
    if game.interface > INTERFACE_VERSION:
        versions = f"{game.interface} of the interface, and this egglob has {INTERFACE_VERSION}"
        return f"is written for version {versions}; upgrade egglob"
    for member in ("name", "signature", "puzzle_keys", "sizes"):
        if not hasattr(game, member):
            return f"has no `{member}`"
    if isinstance(game.puzzle_keys, str):
        return f"must have a tuple for `puzzle_keys`, as in {(game.puzzle_keys,)}"
    if game.name != name:
        return f"calls itself {game.name}; its entry point must have that name"
    kinds = get_args(Parameter)
    if len(game.signature.parameters) > MAX_ARGUMENTS or set(game.signature.parameters) - {*kinds}:
        return f"must have at most {MAX_ARGUMENTS} parameters, each one of {', '.join(kinds[:-1])}"
    if not Path(game.signature.header).is_file():
        return f"lacks its header, {game.signature.header}"
    return ""


def is_available(ref: GameRef) -> bool:
    return bool(ref.files) or ref.name in game_names()


def load_game(ref: GameRef) -> "Game":
    if not ref.files:
        return _installed_game(ref.name)
    from egglob.games.problem.game import Problem

    return Problem(ref)


@functools.cache
def nouns_of(ref: GameRef) -> Nouns:
    """A game's nouns; or the usual ones if it is not installed, so that its runs can be read."""
    return load_game(ref).nouns if is_available(ref) else Nouns()


def loadable_games() -> Iterator["Game"]:
    """The installed games, without any that fails to load."""
    for name in game_names():
        with contextlib.suppress(InputError):
            yield _installed_game(name)


def solver_functions() -> list[str]:
    """The name of the function that an entry defines, for each game that loads; then `main`."""
    return [*(game.signature.name for game in loadable_games()), PROGRAM.name]


def sample_folders() -> list[Path]:
    return [game.samples for game in loadable_games()]


def solver_packages() -> dict[str, list[Path]]:
    """The packages to withhold from entries: egglob, and each that offers a `builtin:` entry."""
    points = entry_points()
    groups = (group for group in points.groups if group.startswith(f"{ENTRY_POINTS}."))
    names = {point.module.partition(".")[0] for g in groups for point in points.select(group=g)}
    return {name: _paths_of(name) for name in sorted({"egglob", *names})}


def _paths_of(package: str) -> list[Path]:
    spec = importlib.util.find_spec(package)  # runs none of its code
    if spec is None:
        return []
    files = filter(None, [spec.origin, spec.cached])
    return list(map(Path, spec.submodule_search_locations or files))
