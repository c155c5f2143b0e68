"""Turn a contest file into a plan: every file read, every die rolled, every mistake named."""

import functools
import itertools
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from egglob.contest.schema import (
    ContestFile,
    DictionarySection,
    EntrySection,
    PuzzleSection,
    SampleSection,
)
from egglob.contest.submissions import entry_named, find_entries, read_entry, with_params
from egglob.errors import InputError
from egglob.games import chance
from egglob.games.registry import game_named
from egglob.games.words.lists.reader import locate_word_list, read_word_list
from egglob.inputs import bundled, limits
from egglob.inputs.text import did_you_mean, locate, read_text
from egglob.inputs.yaml_file import Key, YamlFile
from egglob.model import Dictionary, Entry, Plan, Puzzle, PuzzleSequence, Rules, Sample
from egglob.output.escaping import inert

log = logging.getLogger(__name__)

Place = tuple[Key, ...]  # the keys that lead to a value in the file
DictionaryAt = tuple[DictionarySection, Place]
Grids = Callable[[], list[str]]


@dataclass(frozen=True, slots=True)
class _Batch:
    """One item of `puzzles`."""

    place: Place
    origin: str
    grids: Grids
    word_list: Dictionary
    sample: SampleSection | None


def read_contest(path: Path, *, with_entries: bool = True) -> Plan:
    return _Planner(path).plan(with_entries)


class _Planner:
    def __init__(self, path: Path) -> None:
        self._file = YamlFile(path)
        self._contest = self._file.read_as(ContestFile)
        with self._file.blaming("game"):
            self._game = game_named(self._contest.game)
        self._folder = path.parent
        self._private = {path, path.parent}
        self._word_lists: dict[tuple[object, ...], Dictionary] = {}
        self._puzzles_so_far = 0

    def plan(self, with_entries: bool) -> Plan:
        return Plan(
            name=self._contest.name or inert(self._file.path.stem),
            game=self._game.name,
            rules=Rules(**self._contest.rules.model_dump()),
            entries=self._entries() if with_entries else (),
            sequences=self._sequences(),
            private_paths=tuple(str(path.resolve()) for path in self._private),
        )

    def _entries(self) -> tuple[Entry, ...]:
        with self._file.blaming("entries"):
            if not self._contest.entries:
                raise InputError("`entries` is missing or empty")
        entries: list[Entry] = []
        origins: dict[str, str] = {}
        for index, section in enumerate(self._contest.entries):
            with self._file.blaming("entries", index):
                for origin, found in self._matches(section):
                    name = section.name or found.name
                    if name in origins:
                        both = f"{origins[name]} and {origin}"
                        raise InputError(f"two entries are named {name!r}: {both}; set `name`")
                    if len(entries) == limits.ENTRIES:
                        raise InputError(f"a contest is limited to {limits.ENTRIES:,} entries")
                    origins[name] = origin
                    entries.append(replace(with_params(found, section.params), name=name))
        return tuple(entries)

    def _matches(self, section: EntrySection) -> Iterator[tuple[str, Entry]]:
        if section.path.startswith(bundled.PREFIX):
            yield section.path, entry_named(section.path, self._game)
            return
        for path in find_entries(section.path, self._folder):
            if self._file.path.resolve().is_relative_to(path.resolve()):
                raise InputError(f"{path} holds the contest file, so it can't be an entry")
            self._private.add(path)
            yield str(path), read_entry(path, self._game)

    def _sequences(self) -> tuple[PuzzleSequence, ...]:
        """Every puzzle is counted before any is rolled."""
        default = (self._contest.dictionary, ("dictionary",))
        batches: dict[str, list[_Batch]] = {}
        if self._contest.puzzles:
            batches["main"] = list(self._batches(self._contest.puzzles, (), default))
        for index, section in enumerate(self._contest.sequences or []):
            place = ("sequences", index)
            with self._file.blaming(*place):
                if section.name in batches:
                    raise InputError(f"two sequences are named {section.name!r}")
            own = _dictionary_in_force(section.dictionary, place, default)
            batches[section.name] = list(self._batches(section.puzzles, place, own))
        numbers = itertools.count(1)
        return tuple(
            PuzzleSequence(name, tuple(p for batch in its for p in self._puzzles(batch, numbers)))
            for name, its in batches.items()
        )

    def _batches(
        self, sections: list[PuzzleSection], parent: Place, default: DictionaryAt
    ) -> Iterator[_Batch]:
        for index, section in enumerate(sections):
            place = (*parent, "puzzles", index)
            dictionary, dictionary_place = _dictionary_in_force(section.dictionary, place, default)
            with self._file.blaming(*dictionary_place):
                word_list = self._word_list(dictionary)
            self._check_keys(section, place)
            with self._file.blaming(*place):
                origin, count, grids = self._grids(section, word_list)
                self._puzzles_so_far += count
                if self._puzzles_so_far > limits.PUZZLES:
                    raise InputError(f"a contest is limited to {limits.PUZZLES:,} puzzles")
            yield _Batch(place, origin, grids, word_list, dictionary.sample)

    def _puzzles(self, batch: _Batch, numbers: Iterator[int]) -> Iterator[Puzzle]:
        with self._file.blaming(*batch.place):
            for grid, number in zip(batch.grids(), numbers, strict=False):
                self._game.vet(grid, batch.word_list)
                sample = _sample(batch.sample, number) if batch.sample else None
                yield Puzzle(number, grid, batch.word_list, sample, batch.origin)

    def _check_keys(self, section: PuzzleSection, place: Place) -> None:
        own, given = self._game.puzzle_keys, section.model_extra or {}
        for key in given:
            with self._file.blaming(*place, key):
                if key not in own and given[key] is None:
                    raise InputError(f"{key!r} stands alone; quote a value that has commas")
                if key not in own:
                    hint = did_you_mean(key, [*own, "file", "generate", "dictionary"])
                    raise InputError(f"unknown key {key!r}; {hint}")
        kinds = [given or None, section.puzzle, section.file, section.generate]
        with self._file.blaming(*place):
            if sum(kind is not None for kind in kinds) != 1 or 0 < len(given) < len(own):
                spelled_out = " with ".join(f"`{key}`" for key in own)
                raise InputError(f"a puzzle needs just one of {spelled_out}, `file` and `generate`")

    def _grids(self, section: PuzzleSection, words: Dictionary) -> tuple[str, int, Grids]:
        """Their origin, their number, and the means to make them."""
        game = self._game
        if rolled := section.generate:
            sizes = rolled.sizes or game.default_sizes
            if wrong := set(sizes) - set(game.sizes):
                span = f"{min(game.sizes)} to {max(game.sizes)}"
                raise InputError(f"sizes has {min(wrong)}; a size is from {span}")
            if "seed" not in rolled.model_fields_set:
                log.warning(
                    "%s: `generate` has no seed, so anyone can guess it: 1", self._file.path
                )
            roll = functools.partial(game.generate, rolled.count, sizes, rolled.seed, words)
            return f"seed {rolled.seed}", rolled.count, roll
        if section.file is None:
            given = section.model_extra or {}
            text = section.puzzle or "\n".join(given.get(key) or "" for key in game.puzzle_keys)
            return "", 1, [game.parse(text)].copy
        path = locate(section.file, self._folder)
        self._private.add(path)
        listed = game.parse_file(read_text(path, limits.GRID_FILE_BYTES), path)
        grids = list(itertools.islice(listed, limits.PUZZLES + 1))
        if not grids:
            raise InputError(f"{path}: there is no puzzle in this file")
        return inert(path.name), len(grids), grids.copy

    def _word_list(self, section: DictionarySection) -> Dictionary:
        path = locate_word_list(section.file, self._folder)
        options = section.model_dump(exclude={"file", "sample"})
        key = (path, *options.values())
        if key not in self._word_lists:
            self._private.add(path)
            self._word_lists[key] = read_word_list(path, **options)
        word_list = self._word_lists[key]
        if section.sample and section.sample.max > len(word_list.words):
            size = f"{word_list.name} has {len(word_list.words):,} words"
            raise InputError(f"the sample's max is {section.sample.max:,}, but {size}")
        return word_list


def _dictionary_in_force(
    own: DictionarySection | None, place: Place, outer: DictionaryAt
) -> DictionaryAt:
    """Options without a `file` apply to the outer dictionary."""
    if own is None:
        return outer
    if "file" not in own.model_fields_set:
        own = outer[0].model_copy(update={key: getattr(own, key) for key in own.model_fields_set})
    return own, (*place, "dictionary")


def _sample(section: SampleSection, puzzle: int) -> Sample:
    key = f"sample/{section.seed}/{puzzle}"
    return Sample(section.min + next(chance.numbers(key)) % (section.max - section.min + 1), key)
