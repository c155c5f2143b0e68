"""The `dictionary` key of a contest file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from egglob.errors import InputError
from egglob.games import chance
from egglob.games.words.dictionary import Dictionary, unpacked
from egglob.games.words.lists.reader import locate_word_list, read_word_list
from egglob.inputs import bundled
from egglob.inputs.folder import ContestFolder
from egglob.inputs.section import Section
from egglob.model import Attachment, Sample


class SampleSection(Section):
    min: int = Field(ge=0)
    max: int = Field(ge=0)
    seed: int = 1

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
    dictionary: DictionarySection = DictionarySection()


@dataclass(frozen=True, slots=True)
class ChosenWords:
    """A word game's settings, with their list read."""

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
            size = f"{words.name} has {words.size:,} words"
            raise InputError(f"the sample's max is {sampling.max:,}, but {size}")
        return cls(words, sampling)

    def sample_for(self, puzzle: int) -> Sample | None:
        if self.sampling is None:
            return None
        key, span = f"sample/{self.sampling.seed}/{puzzle}", self.sampling.max - self.sampling.min
        return Sample(self.sampling.min + next(chance.numbers(key)) % (span + 1), key)


def _read_packed(path: Path, **options: Any) -> Attachment:
    return read_word_list(path, **options).attachment
