"""Turn a contest file into a plan: every file read, every die rolled, every mistake named."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from egglob import bundled, chance
from egglob.boggle.board import DIMENSIONS
from egglob.boggle.call import SIGNATURE
from egglob.boggle.dice import roll_grids
from egglob.boggle.grids import parse_grid, parse_grid_file
from egglob.errors import InputError
from egglob.inputs import limits
from egglob.inputs.entries import find_entries, read_builtin, read_entry
from egglob.inputs.schema import (
    ContestFile,
    DictionarySection,
    EntrySection,
    PuzzleSection,
    SampleSection,
)
from egglob.inputs.text import read_text
from egglob.inputs.words import locate_word_list, read_word_list
from egglob.inputs.yaml_file import Key, YamlFile
from egglob.model import Dictionary, Entry, Plan, Puzzle, Rules, Sample, Sequence

Place = tuple[Key, ...]  # the keys that lead to a value in the file
DictionaryAt = tuple[DictionarySection, Place]


def read_contest(path: Path, *, with_entries: bool = True) -> Plan:
    return _Planner(path).plan(with_entries)


class _Planner:
    def __init__(self, path: Path) -> None:
        self._file = YamlFile(path)
        self._contest = self._file.read_as(ContestFile)
        self._folder = path.parent
        self._private = {path, path.parent}
        self._word_lists: dict[tuple[Path, str | None, bool], Dictionary] = {}
        self._puzzles_so_far = 0

    def plan(self, with_entries: bool) -> Plan:
        return Plan(
            name=self._contest.name or self._file.path.stem,
            rules=Rules(**self._contest.rules.model_dump()),
            entries=self._entries() if with_entries else (),
            sequences=self._sequences(),
            private_paths=tuple(str(path.resolve()) for path in self._private),
        )

    def _entries(self) -> tuple[Entry, ...]:
        entries: list[Entry] = []
        origins: dict[str, str] = {}
        for index, section in enumerate(self._contest.entries):
            with self._file.blaming("entries", index):
                for origin, found in self._matches(section):
                    name, params = section.name or found.name, {**found.params, **section.params}
                    if name in origins:
                        both = f"{origins[name]} and {origin}"
                        raise InputError(f"two entries are named {name!r}: {both}; set `name`")
                    if len(entries) == limits.ENTRIES:
                        raise InputError(f"a contest is limited to {limits.ENTRIES:,} entries")
                    origins[name] = origin
                    entries.append(replace(found, name=name, params=params))
        return tuple(entries)

    def _matches(self, section: EntrySection) -> Iterator[tuple[str, Entry]]:
        if section.path.startswith(bundled.PREFIX):
            name = section.path.removeprefix(bundled.PREFIX)
            yield section.path, read_builtin(name, SIGNATURE.name)
            return
        for path in find_entries(section.path, self._folder):
            if self._file.path.resolve().is_relative_to(path.resolve()):
                raise InputError(f"{path} holds the contest file, so it can't be an entry")
            self._private.add(path)
            yield str(path), read_entry(path, SIGNATURE.name)

    def _sequences(self) -> tuple[Sequence, ...]:
        default = (self._contest.dictionary, ("dictionary",))
        if self._contest.puzzles:
            return (Sequence("main", tuple(self._puzzles(self._contest.puzzles, (), default))),)
        sequences: dict[str, Sequence] = {}
        for index, section in enumerate(self._contest.sequences or []):
            place = ("sequences", index)
            with self._file.blaming(*place):
                if section.name in sequences:
                    raise InputError(f"two sequences are named {section.name!r}")
            own = (section.dictionary, (*place, "dictionary")) if section.dictionary else default
            puzzles = tuple(self._puzzles(section.puzzles, place, own))
            sequences[section.name] = Sequence(section.name, puzzles)
        return tuple(sequences.values())

    def _puzzles(
        self, sections: list[PuzzleSection], parent: Place, default: DictionaryAt
    ) -> Iterator[Puzzle]:
        for index, section in enumerate(sections):
            place = (*parent, "puzzles", index)
            own = (section.dictionary, (*place, "dictionary")) if section.dictionary else default
            dictionary, dictionary_place = own
            with self._file.blaming(*dictionary_place):
                word_list = self._word_list(dictionary)
            with self._file.blaming(*place):
                origin, grids = self._grids(section)
                for grid in grids:
                    number = self._puzzles_so_far = self._puzzles_so_far + 1
                    if number > limits.PUZZLES:
                        raise InputError(f"a contest is limited to {limits.PUZZLES:,} puzzles")
                    sample = dictionary.sample and _sample(dictionary.sample, number)
                    yield Puzzle(number, grid, word_list, sample, origin)

    def _grids(self, section: PuzzleSection) -> tuple[str, list[str]]:
        if rolled := section.generate:
            sizes = rolled.sizes or DIMENSIONS
            if wrong := set(sizes) - set(DIMENSIONS):
                raise InputError(f"sizes has {min(wrong)}; a size is 4, 5, 6 or 7")
            return f"seed {rolled.seed}", roll_grids(rolled.count, sizes, rolled.seed)
        if section.file is None:
            return "", [parse_grid(section.grid or "")]
        path = self._folder / Path(section.file).expanduser()
        self._private.add(path)
        grids = list(parse_grid_file(read_text(path, limits.GRID_FILE_BYTES), path))
        if not grids:
            raise InputError(f"{path}: there is no grid in this file")
        return path.name, grids

    def _word_list(self, section: DictionarySection) -> Dictionary:
        path = locate_word_list(section.file, self._folder)
        key = (path, section.column, section.drop_proper_names)
        if key not in self._word_lists:
            self._private.add(path)
            self._word_lists[key] = read_word_list(
                path, column=section.column, drop_proper_names=section.drop_proper_names
            )
        word_list = self._word_lists[key]
        if section.sample and section.sample.max > len(word_list.words):
            size = f"{word_list.name} has {len(word_list.words):,} words"
            raise InputError(f"the sample's max is {section.sample.max:,}, but {size}")
        return word_list


def _sample(section: SampleSection, puzzle: int) -> Sample:
    key = f"sample/{section.seed}/{puzzle}"
    return Sample(section.min + next(chance.numbers(key)) % (section.max - section.min + 1), key)
