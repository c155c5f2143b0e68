"""The `dictionary` key of a contest file."""

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from egglob.errors import InputError
from egglob.figures import count_of
from egglob.games import chance
from egglob.games.words.dictionary import Dictionary, text_of, unpacked
from egglob.games.words.lists.reader import BUNDLED, bundled_words, locate_word_list, read_word_list
from egglob.inputs import bundled
from egglob.inputs.folder import ContestFolder
from egglob.inputs.values import Section
from egglob.model import Attachment, Puzzle, Sample


class SampleSection(Section):
    min: int = Field(ge=0)
    max: int = Field(ge=0)
    seed: int = 1
    puzzle: int | None = None  # the number to draw for, if not the puzzle's own

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"the sample's min, {self.min}, is over its max, {self.max}")
        return self


class DictionarySection(Section):
    shorthand = "file"
    file: str = f"{bundled.PREFIX}english"
    column: str | None = None
    encoding: str | None = None
    drop_proper_names: bool = False
    sample: SampleSection | None = None


class WordSettings(Section):
    dictionary: DictionarySection = DictionarySection.model_construct()


@dataclass(frozen=True, slots=True)
class LoadedWords:
    """A word game's settings, after their word list has been read."""

    attachment: Attachment
    sampling: SampleSection | None

    @property
    def word_list(self) -> Dictionary:
        return unpacked(self.attachment)

    @classmethod
    def read(cls, settings: WordSettings, folder: ContestFolder) -> Self:
        section, sampling = settings.dictionary, settings.dictionary.sample
        path = locate_word_list(section.file, folder.path)
        options = section.model_dump(exclude={"file", "sample"})
        words = folder.read_once(_read_packed, path, **options)
        if sampling and sampling.max > words.size:
            size = f"{words.name} has {count_of(words.size, 'words')}"
            raise InputError(f"the sample's max is {sampling.max:,}, but {size}")
        return cls(words, sampling)

    def sample_for(self, puzzle: int) -> Sample | None:
        if self.sampling is None:
            return None
        key = f"sample/{self.sampling.seed}/{self.sampling.puzzle or puzzle}"
        span = self.sampling.max - self.sampling.min
        return Sample(self.sampling.min + next(chance.numbers(key)) % (span + 1), key)


def dictionary_section(puzzle: Puzzle) -> object:
    """The value of `dictionary` that gives this puzzle its words, whatever its number."""
    assert puzzle.attachment
    file = export_path(puzzle.attachment)
    if not (sample := puzzle.sample):
        return file
    drawn = {"min": sample.size, "max": sample.size, "seed": sample.seed, "puzzle": sample.number}
    return {"file": file, "sample": drawn}


def bundled_name(words: Attachment) -> str:
    """The name of the bundled list that this is, or ""."""
    for name, path in BUNDLED.items():
        if words.name == path.name and words.digest == bundled_words(name).attachment.digest:
            return name
    return ""


@functools.lru_cache(maxsize=4)
def export_path(words: Attachment) -> str:
    """What an exported contest calls a word list: `builtin:NAME`, or a file named by its hash."""
    if name := bundled_name(words):
        return bundled.PREFIX + name
    return f"dictionaries/{hashlib.sha256(as_lines(words)).hexdigest()}.txt"


@functools.lru_cache(maxsize=4)
def as_lines(words: Attachment) -> bytes:
    return text_of(words).replace(b"\0", b"\n")


def _read_packed(path: Path, **options: Any) -> Attachment:
    return read_word_list(path, **options).attachment
