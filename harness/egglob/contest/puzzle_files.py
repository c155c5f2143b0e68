"""The files that a `files` item matches, the names of their puzzles, and their `best_known`."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path, PurePath

from egglob.entries.matching import is_readme_or_litter
from egglob.errors import InputError
from egglob.figures import count_of
from egglob.inputs.folder import ContestFolder
from egglob.inputs.suggestions import did_you_mean
from egglob.model import Puzzle
from egglob.output.escaping import inert


def matching(pattern: str, folder: ContestFolder) -> list[Path]:
    """The files that a pattern matches, with 2.txt before 10.txt. A plain path matches itself."""
    if (plain := folder.locate(pattern)).is_file():
        return [plain]
    found = glob.glob(os.path.expanduser(pattern), root_dir=folder.path, recursive=True)  # noqa: PTH111, PTH207
    paths = (folder.locate(name) for name in sorted(found, key=_in_natural_order))
    if files := [path for path in paths if not (path.is_dir() or is_readme_or_litter(path))]:
        return files
    cure = f"; for the files in it, write {pattern.rstrip('/')}/*" if plain.is_dir() else ""
    raise InputError(f"{pattern!r} matches no file in {folder.path.absolute()}{cure}")


def with_own_names(puzzles: list[Puzzle], paths: Mapping[int, Path]) -> list[Puzzle]:
    """Where unlike files have one name, add their folders' names. `paths` are by puzzle number."""
    clashes = _clashing_names(puzzles)
    renamed = []
    for puzzle in puzzles:
        if puzzle.name in clashes and puzzle.number in paths:
            name = f"{inert(paths[puzzle.number].parent.resolve().name)}/{puzzle.name}"
            puzzle = replace(puzzle, name=name, origin=name)
        renamed.append(puzzle)
    if clashes := _clashing_names(renamed):
        raise InputError(f"two files of one sequence are called {min(clashes)}; rename one")
    return renamed


def _clashing_names(puzzles: Iterable[Puzzle]) -> set[str]:
    counts = Counter(name for name, _ in {(p.name, p.digest) for p in puzzles if p.name})
    return {name for name, count in counts.items() if count > 1}


def with_best_known(
    puzzles: list[Puzzle], values: Mapping[str | int, float | None]
) -> list[Puzzle]:
    """Give an item's puzzles their values: by place, or by name with or without its ending."""
    places: dict[str | int, int] = {place: place for place in range(len(puzzles))}
    if all(isinstance(key, int) for key in values):
        if len(values) != len(puzzles):
            raise InputError(
                f"best_known has {count_of(len(values), 'values')} for"
                f" {count_of(len(puzzles), 'puzzles')}; list one for each, in order, or give them"
                " by name, as in {a.txt: 426}"
            )
    else:
        places = {PurePath(p.name).stem: place for place, p in enumerate(puzzles) if p.name}
        places |= {p.name: place for place, p in enumerate(puzzles) if p.name}
    for key, value in values.items():
        if key not in places:
            hint = did_you_mean(str(key), [puzzle.name for puzzle in puzzles[:1000]])
            raise InputError(f"best_known names {key!r}, which is no puzzle of this item; {hint}")
        puzzles[places[key]] = replace(puzzles[places[key]], best_known=value)
    return puzzles


def _in_natural_order(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name
