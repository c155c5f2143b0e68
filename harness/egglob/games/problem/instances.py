"""An instance as a puzzle. Its attachment is the original file, and its grid a hash of the text."""

import functools
import hashlib
from pathlib import Path

from egglob.inputs import limits
from egglob.inputs.text import decode, decompressed
from egglob.model import MEGABYTE, Attachment, Puzzle


def puzzle_of(name: str, original: bytes, text: bytes, size: int) -> Puzzle:
    """A puzzle that has no number yet."""
    level = int(len(original) < MEGABYTE)  # halving a large one takes longer than all else does
    attachment = Attachment.of(name, len(original), original, level)
    grid = attachment.digest if text == original else hashlib.sha256(text).hexdigest()
    return Puzzle(0, grid, size, attachment, name=name)


def text_of(puzzle: Puzzle) -> bytes:
    """What a program and the scorer read: UTF-8 with Unix's line ends, however it was saved."""
    assert puzzle.attachment
    return _text_of(puzzle.attachment, puzzle.grid)


@functools.lru_cache(4)  # each entry of a heat needs it twice
def _text_of(attachment: Attachment, grid: str) -> bytes:
    text, path = attachment.content, Path(attachment.name)
    if grid != attachment.digest:
        text = decode(decompressed(text, path, limits.PUZZLE_FILE_BYTES), path, None)[0].encode()
    return text
