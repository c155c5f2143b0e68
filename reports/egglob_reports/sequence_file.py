"""A sequence as one file, which an export plays and whose hash is its commitment."""

import json

import pandas as pd

from egglob.games.interface import Game
from egglob.model import PuzzleSequence

COMMITMENTS = "commitments.txt"


def sequence_file(sequence: PuzzleSequence, game: Game, salt: str) -> bytes:
    """The file's content. Published commitments are its hash, so its form must never change."""
    items = ({"puzzle": game.as_written(p.grid), **game.settings_of(p)} for p in sequence.puzzles)
    lines = [f"# salt: {salt}", "puzzles:", *(f"  - {json.dumps(item)}" for item in items)]
    return "".join(f"{line}\n" for line in lines).encode()


def as_checksums(commitments: pd.DataFrame) -> bytes:
    """The commitments in the form that `sha256sum -c` reads."""
    lines = zip(commitments["sha256"], commitments["file"], strict=True)
    return "".join(f"{sha256}  {file}\n" for sha256, file in lines).encode()
