"""`egglob puzzles`: generate puzzles for any game, as a file that a contest can name."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from egglob.errors import InputError
from egglob.games import registry
from egglob.games.chance import random_seed
from egglob.inputs.folder import ContestFolder
from egglob.inputs.yaml_file import validated
from egglob.model import own_files


def puzzle_set(
    name: str, count: int, sizes: str | None, seed: int | None, given: Mapping[str, object]
) -> dict[str, bytes]:
    """Roll puzzles, with the game's settings that are `given`.

    Returns their own files by name; or else one without a name, which has them all under a comment
    with the command that rolls them again.
    """
    game = registry.game_named(name)
    settings = game.read_settings(validated(game.settings, given), ContestFolder(Path()))
    chosen = game.sizes_for(None if sizes is None else _numbers(sizes), settings)
    seed = random_seed() if seed is None else seed
    command = ["egglob", "puzzles", *(["--game", name] if name != registry.DEFAULT else [])]
    command += ["--count", str(count), "--sizes", ",".join(map(str, chosen)), "--seed", str(seed)]
    command += [word for key in given for word in ("--set", f"{key}={given[key]}")]
    puzzles = [
        game.puzzle(1, draft, settings) for draft in game.generate(count, chosen, seed, settings)
    ]
    if files := own_files(puzzles):
        return files
    lines = [f"# {shlex.join(command)}", *(game.as_written(p.grid) for p in puzzles), ""]
    return {"": "\n".join(lines).encode()}


def _numbers(sizes: str) -> Sequence[int]:
    listed = sizes.replace(",", " ").split()
    if not listed or not all(size.isdecimal() and len(size) < 10 for size in listed):
        raise InputError(f"--sizes is {sizes[:40]!r}; list whole numbers, as in 5,7")
    return [int(size) for size in listed]
