"""Find the bundled solvers' files, so that the sandbox can hide them from entries."""

import importlib.metadata
import importlib.util
from pathlib import Path

from egglob.games.registry import loadable_games

ENTRY_POINTS = "egglob.entries"


def sample_folders() -> list[Path]:
    return [game.samples for game in loadable_games()]


def packages() -> dict[str, list[Path]]:
    """The packages to withhold from entries: egglob, and each that offers a `builtin:` entry."""
    points = importlib.metadata.entry_points()
    groups = (group for group in points.groups if group.startswith(f"{ENTRY_POINTS}."))
    names = {point.module.partition(".")[0] for g in groups for point in points.select(group=g)}
    return {name: _paths_of(name) for name in sorted({"egglob", *names})}


def _paths_of(package: str) -> list[Path]:
    spec = importlib.util.find_spec(package)  # runs none of its code
    if spec is None:
        return []
    files = filter(None, [spec.origin, spec.cached])
    return list(map(Path, spec.submodule_search_locations or files))
