"""A sequence as an export has it: the files that it plays, and one whose hash is its commitment."""

import json
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from egglob.games.interface import Game
from egglob.model import PuzzleSequence

COMMITMENTS = "commitments.txt"


class SequenceFile(NamedTuple):
    path: str
    content: bytes  # published commitments are its hash, so its form must never change
    item: dict[str, object]  # of `puzzles`, in the contest file
    folder: str = ""  # for the puzzles' own files, if they have any


def sequence_file(sequence: PuzzleSequence, game: Game, stem: str, salt: str) -> SequenceFile:
    """List the sequence's puzzles; or their hashes, if each has a file of its own."""
    puzzles, salted = sequence.puzzles, f"# salt: {salt}\n".encode()
    values = [puzzle.best_known for puzzle in puzzles]
    best: dict[str, object] = {} if set(values) == {None} else {"best_known": values}
    if hashes := [(p.attachment.digest, p.name) for p in puzzles if p.name and p.attachment]:
        folder = f"instances/{stem}"
        item = {"files": [f"{folder}/{name}" for _, name in hashes], **best}
        return SequenceFile(f"{folder}.sha256", salted + _checksums(hashes), item, folder)
    items = ({"puzzle": game.as_written(p.grid), **game.settings_of(p)} for p in puzzles)
    listed = "".join(f"  - {json.dumps(item)}\n" for item in items)
    path = f"sequences/{stem}.yaml"
    return SequenceFile(path, salted + f"puzzles:\n{listed}".encode(), {"file": path, **best})


def as_checksums(commitments: pd.DataFrame) -> bytes:
    return _checksums(zip(commitments["sha256"], commitments["file"], strict=True))


def _checksums(hashes: Iterable[tuple[str, str]]) -> bytes:
    """Hashes and their files, in the form that `sha256sum -c` reads."""
    return "".join(f"{sha256}  {file}\n" for sha256, file in hashes).encode()
