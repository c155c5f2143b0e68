"""The games that are installed. Each is an entry point, ours included."""

import functools
import importlib.metadata
from typing import TYPE_CHECKING

from egglob.errors import InputError
from egglob.model import Nouns

if TYPE_CHECKING:
    from egglob.games.interface import Game

GAMES = "egglob.games"  # each names a Game
COMMANDS = "egglob.commands"  # each names a Typer app, apart so that `egglob --help` stays quick
DEFAULT = "boggle"


@functools.cache
def _offered() -> importlib.metadata.EntryPoints:
    return importlib.metadata.entry_points(group=GAMES)


def game_names() -> list[str]:
    """The default first."""
    return sorted(_offered().names, key=lambda name: (name != DEFAULT, name))


@functools.cache
def game_named(name: str) -> "Game":
    places = {point.value: point for point in _offered().select(name=name)}
    if not places:
        raise InputError(f"unknown game {name!r}; choose from {', '.join(game_names())}")
    if len(places) > 1:
        raise InputError(f"two packages offer a game called {name}: {' and '.join(places)}")
    [(place, point)] = places.items()
    try:
        game: Game = point.load()
    except Exception as error:
        raise InputError(f"the game {name} ({place}) does not load: {error!r}") from None
    return game


@functools.cache
def nouns_of(name: str) -> Nouns:
    """Standings can be read without the game that they are of."""
    return game_named(name).nouns if name in game_names() else Nouns()
