"""The entries that `builtin:` names: a game's samples, and what installed packages offer."""

import importlib.metadata
import importlib.util
from dataclasses import replace
from pathlib import Path

from egglob.contest import limits
from egglob.contest.bundle import Bundle
from egglob.contest.submissions import read_entry
from egglob.errors import InputError
from egglob.execution.build.languages import language_of
from egglob.games.interface import Game
from egglob.games.registry import loadable_games
from egglob.games.solvers import ENTRY_POINTS
from egglob.inputs import bundled
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.text import read_bytes
from egglob.model import Entry, Source


def read_builtin(name: str, game: Game) -> Entry:
    samples = {path.stem: path for path in game.samples.glob("*") if language_of(path)}
    if name in samples:
        return replace(read_entry(samples[name], game), is_builtin=True)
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
        found = Bundle(Path(next(iter(spec.submodule_search_locations)))).files()
        files = {f"{package}/{file}": content for file, content in found.items()}
    else:
        module = Path(str(spec.origin))
        files = {module.name: read_bytes(module, limits.ENTRY_BYTES)}
    source = Source("python", files, f"{point.module}:{point.attr or game.signature.name}")
    return Entry(name, source, is_builtin=True)


def _offered_for(game: Game) -> dict[str, importlib.metadata.EntryPoint]:
    """An entry point that names no game is for any, unless it names another game's function."""
    others = {other.signature.name for other in loadable_games()} - {game.signature.name}
    unscoped = importlib.metadata.entry_points(group=ENTRY_POINTS)
    scoped = importlib.metadata.entry_points(group=f"{ENTRY_POINTS}.{game.name}")
    return {p.name: p for p in (*(p for p in unscoped if p.attr not in others), *scoped)}
