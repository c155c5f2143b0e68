"""The games that the judge knows. To add one, add its package here."""

import importlib
from typing import TYPE_CHECKING

from egglob.errors import InputError

if TYPE_CHECKING:
    from egglob.games.interface import Game

# Each has a module `game` with a GAME, and a module `commands` with a Typer `app`.
PACKAGES = {"boggle": "egglob.games.boggle", "ladder": "egglob.games.ladder"}
DEFAULT = "boggle"


def game_named(name: str) -> "Game":
    if name not in PACKAGES:
        raise InputError(f"unknown game {name!r}; choose from {', '.join(PACKAGES)}")
    game: Game = importlib.import_module(f"{PACKAGES[name]}.game").GAME
    return game
