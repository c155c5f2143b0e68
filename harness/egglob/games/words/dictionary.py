"""A dictionary, and the attachment in which the judge carries it."""

import functools
import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from egglob.model import Attachment, Puzzle, Sample


@dataclass(frozen=True, eq=False)
class Dictionary:
    name: str
    words: tuple[str, ...] = field(repr=False)  # upper-case A-Z, sorted, unique

    @cached_property
    def attachment(self) -> Attachment:
        """Each word followed by a NUL, as C wants them."""
        return Attachment(self.name, len(self.words), "\0".join((*self.words, "")).encode("ascii"))

    @property
    def text(self) -> bytes:
        return self.attachment.content

    @cached_property
    def word_set(self) -> frozenset[str]:
        return frozenset(self.words)


def dictionary_of(puzzle: Puzzle) -> Dictionary:
    assert puzzle.attachment
    return _drawn(puzzle.attachment, puzzle.sample) if puzzle.sample else _whole(puzzle.attachment)


def sample_of(words: tuple[str, ...], sample: Sample) -> tuple[str, ...]:
    """Stored runs rest on this method, so it must never change."""
    import numpy as np

    lots = np.frombuffer(hashlib.shake_256(sample.key.encode()).digest(8 * len(words)), ">u8")
    chosen = np.sort(np.argsort(lots, kind="stable")[: sample.size])
    return tuple(words[index] for index in chosen.tolist())


@functools.lru_cache(maxsize=16)
def _whole(attachment: Attachment) -> Dictionary:
    return Dictionary(attachment.name, tuple(attachment.content.decode("ascii").split("\0")[:-1]))


@functools.lru_cache(maxsize=16)  # drawn on demand: a thousand samples would not fit in memory
def _drawn(attachment: Attachment, sample: Sample) -> Dictionary:
    words = sample_of(_whole(attachment).words, sample)
    return Dictionary(f"{sample.size:,} of {attachment.name}", words)
