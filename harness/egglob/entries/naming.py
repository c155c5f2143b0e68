"""From what a person typed, to the entries that it names and the game that they are for."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from egglob.entries.builtin import read_builtin
from egglob.entries.mentions import is_in_code, is_named_in
from egglob.entries.reader import files_of, read_entry
from egglob.entries.settings import clean_params
from egglob.errors import InputError
from egglob.games.interface import Game
from egglob.games.registry import loadable_games
from egglob.inputs import bundled
from egglob.model import Entry


def entry_named(name: str, game: Game) -> Entry:
    """One entry as a command names it: a path, or `builtin:NAME`."""
    if name.startswith(bundled.PREFIX):
        return read_builtin(name.removeprefix(bundled.PREFIX), game)
    return read_entry(Path(name), game)


def with_params(entry: Entry, params: Mapping[str, object]) -> Entry:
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
    return (passing(is_in_code, named) or named) if named[1:] else named  # the lexer starts slowly


def game_of(*names: str) -> Game:
    """The first game that all these entries may be for, or else the first entry's game."""
    each = [games_of(name) or list(loadable_games()) for name in names]
    return next((game for game in each[0] if all(game in its for its in each)), each[0][0])
