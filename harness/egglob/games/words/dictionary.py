"""A dictionary, and the compressed attachment in which the judge stores and sends it."""

import hashlib
import weakref
import zlib
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import compress
from typing import TYPE_CHECKING, Any, TypeVar

from egglob.errors import InputError
from egglob.model import Attachment, Puzzle, Sample

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Dictionary:
    name: str
    words: tuple[str, ...] = field(repr=False)  # upper-case A-Z, sorted, unique
    whole: "Dictionary | None" = None  # if this is a sample of it, which keeps that unpacked
    _derived: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def text(self) -> bytes:
        """Each word followed by a NUL, as C wants them."""
        return "\0".join((*self.words, "")).encode("ascii")

    @cached_property
    def attachment(self) -> Attachment:
        attachment = Attachment.of(self.name, len(self.words), self.text)
        _in_use[attachment, None] = self
        _recent.append(self)
        return attachment

    @cached_property
    def spans(self) -> "tuple[NDArray[np.int64], NDArray[np.int64]]":
        return spans(self.text)

    @cached_property
    def word_set(self) -> frozenset[str]:
        return frozenset(self.words)

    def derived(self, make: Callable[..., T], *arguments: Hashable) -> T:
        """Return `make(self, *arguments)`, such as an index, cached on this dictionary."""
        if (key := (make, *arguments)) not in self._derived:
            self._derived[key] = make(self, *arguments)
        made: T = self._derived[key]
        return made


# A dictionary is 40 times the size of its attachment. So it lasts only while something holds it,
# as a worker's caller does, or while it is among the last few to be unpacked.
_in_use: weakref.WeakValueDictionary[tuple[Attachment, Sample | None], Dictionary]
_in_use = weakref.WeakValueDictionary()
_recent: deque[Dictionary] = deque(maxlen=3)


def dictionary_of(puzzle: Puzzle) -> Dictionary:
    """The words in force for a puzzle."""
    assert puzzle.attachment
    return unpacked(puzzle.attachment, puzzle.sample)


def whole_list_of(puzzle: Puzzle) -> Dictionary:
    """A puzzle's word list, with the words that its sample leaves out."""
    assert puzzle.attachment
    return unpacked(puzzle.attachment)


def unpacked(attachment: Attachment, sample: Sample | None = None) -> Dictionary:
    """The dictionary that an attachment holds, or a sample of it."""
    if dictionary := _in_use.get((attachment, sample)):
        return dictionary
    if sample:
        whole = unpacked(attachment)
        words = tuple(compress(whole.words, sample_mask(attachment.size, sample).tolist()))
        dictionary = Dictionary(name_of(attachment, sample), words, whole)
    else:
        text = text_of(attachment).decode("ascii")
        dictionary = Dictionary(attachment.name, tuple(text.split("\0")[:-1]))
    _in_use[attachment, sample] = dictionary
    _recent.append(dictionary)
    return dictionary


def name_of(attachment: Attachment, sample: Sample | None) -> str:
    return f"{sample.size:,} of {attachment.name}" if sample else attachment.name


def text_of(attachment: Attachment) -> bytes:
    try:
        return attachment.content
    except zlib.error as error:
        raise InputError(f"the stored word list {attachment.name} is damaged: {error}") from None


def spans(text: bytes) -> "tuple[NDArray[np.int64], NDArray[np.int64]]":
    """The start and the length of each word, in text where a NUL ends each."""
    import numpy as np

    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == 0)
    lengths = np.diff(ends, prepend=-1) - 1
    return ends - lengths, lengths


@lru_cache(maxsize=4)
def sample_mask(words: int, sample: Sample) -> "NDArray[np.bool_]":
    """Mark the words that a sample holds: those with the lowest random keys, ties to the first.

    Stored runs depend on this choice, so it must never change.
    """
    import numpy as np

    if not sample.size:
        return np.zeros(words, bool)
    lots = np.frombuffer(_lots(sample.key, words), ">u8").astype(np.uint64)
    highest = np.partition(lots, sample.size - 1)[sample.size - 1]
    chosen: NDArray[np.bool_] = lots < highest
    chosen[np.flatnonzero(lots == highest)[: sample.size - np.count_nonzero(chosen)]] = True
    return chosen


def _lots(key: str, words: int) -> bytes:
    return hashlib.shake_256(key.encode()).digest(8 * words)
