"""The entries that `builtin:` names: a game's samples, and what installed packages offer."""

import importlib.metadata
import importlib.util
from dataclasses import replace
from pathlib import Path

from egglob.entries.file_tree import FileTree
from egglob.entries.reader import read_entry
from egglob.errors import InputError
from egglob.execution.build.languages import language_of
from egglob.games.interface import Game
from egglob.games.solvers import ENTRY_POINTS
from egglob.inputs import bundled, limits
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.text import read_bytes
from egglob.model import Entry, Source


def read_builtin(name: str, game: Game) -> Entry:
    samples = {path.stem: path for path in game.samples.glob("*") if language_of(path)}
    if name in samples:
        return replace(read_entry(samples[name], game), is_builtin=True)
    points = importlib.metadata.entry_points(group=f"{ENTRY_POINTS}.{game.name}")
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
        found = FileTree(Path(next(iter(spec.submodule_search_locations)))).files(keep=["*"])
        files = {f"{package}/{file}": content for file, content in found.items()}
    else:
        module = Path(str(spec.origin))
        files = {module.name: read_bytes(module, limits.ENTRY_BYTES)}
    source = Source("python", files, f"{point.module}:{point.attr or game.signature.name}")
    return Entry(name, source, is_builtin=True)
