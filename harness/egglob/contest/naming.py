"""From what a person typed, to the entries that it names and the game that they are for."""

import contextlib
import functools
import glob
import itertools
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from egglob.contest.builtin_entries import read_builtin
from egglob.contest.members import LITTER, archive_ending
from egglob.contest.mentions import is_named_in, mention
from egglob.contest.revisions import split_revision
from egglob.contest.schema import clean_params
from egglob.contest.submissions import files_of, read_entry
from egglob.errors import InputError
from egglob.execution.build.languages import language_of
from egglob.games.interface import Game
from egglob.games.registry import loadable_games
from egglob.inputs import bundled
from egglob.inputs.text import locate
from egglob.model import Entry

_PAPERWORK = re.compile(r"(?i)(read[ _-]?me|licen[cs]e|copying)\b.*|egglob\.h")


def is_pattern(written: str, folder: Path) -> bool:
    """A file or folder of that very name comes first."""
    return written != glob.escape(written) and not os.path.lexists(locate(written, folder))


def find_entries(written: str, folder: Path) -> dict[Path, Path | None]:
    """The file or folder of this name; failing that, what matches it and may be an entry.

    With each comes any link that a wildcard reached on the way, and that leads out of its folder.
    """
    path = locate(written, folder)
    if not is_pattern(written, folder):
        if not (os.path.lexists(path) or split_revision(path)):
            raise InputError(f"{path}: no such file or folder")
        return {path: None}
    parts = locate(written, Path()).parts
    fixed = list(itertools.takewhile(lambda part: not re.search(r"[*?[]", part), parts))
    inbox, wild = folder.joinpath(*fixed), parts[len(fixed) :]
    # Path.glob, since `**` must not follow links: one to / would take for ever.
    pattern = "/".join(part if part == "**" else re.sub(r"\*+", "*", part) for part in wild)
    pattern += "/*" if wild[-1] == "**" else "/" if written.endswith("/") else ""
    matches = {
        match: next(filter(leads_out, (inbox / way for way in (*own.parents[:-1], own))), None)
        for match in sorted(inbox.glob(pattern), key=str)
        if (own := match.relative_to(inbox)).parts
        if not any(LITTER.fullmatch(part) for part in own.parts if part not in wild)
        if not _is_paperwork(match)
    }
    if not matches:
        raise InputError(f"the pattern {written!r} matches no entry in {folder.absolute()}")
    return matches


def leads_out(path: Path) -> bool:
    """Whether it is a link to anything but what its own folder holds."""
    folder, target = (Path(os.path.realpath(place)) for place in (path.parent, path))
    return path.is_symlink() and folder not in target.parents


def is_no_submission(path: Path) -> bool:
    """What a pattern passes over, though a shell does not."""
    is_litter = path.name != ".." and LITTER.fullmatch(path.name) and not split_revision(path)
    return _is_paperwork(path) or bool(is_litter)


def may_be_entry(path: Path) -> bool:
    return bool(os.path.isdir(path) or language_of(path) or archive_ending(path))  # noqa: PTH112 - Path's may raise


def _is_paperwork(path: Path) -> bool:
    return bool(_PAPERWORK.fullmatch(path.name)) and not may_be_entry(path)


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

    def surest(test: Callable[[str, str, bytes], int], games: list[Game]) -> list[Game]:
        evidence = {
            game: max((test(game.signature.name, *f) for f in files[game].items()), default=0)
            for game in games
        }
        return [game for game in games if 0 < evidence[game] == max(evidence.values())]

    named = surest(is_named_in, list(files))
    return surest(mention, named) if named[1:] else named  # the lexer is slow to start


def game_of(*names: str) -> Game:
    """The first game that all these entries may be for; failing that, the first one's."""
    each = [games_of(name) or list(loadable_games()) for name in names]
    return next((game for game in each[0] if all(game in its for its in each)), each[0][0])
