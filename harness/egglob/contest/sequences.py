"""Read and generate the puzzles of a contest file. Its mistakes are collected in the file."""

import functools
import itertools
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from egglob.contest.puzzle_files import matching, with_best_known, with_own_names
from egglob.contest.schema import ContestFile, PuzzleSection, SequenceSection, puzzle_list_schema
from egglob.contest.secrecy import starts_secret
from egglob.errors import InputError
from egglob.games.chance import random_seed
from egglob.games.interface import Draft, Game
from egglob.inputs import limits
from egglob.inputs.folder import ContestFolder
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.text import read_text
from egglob.inputs.values import Section
from egglob.inputs.yaml_file import KeyPath, YamlFile
from egglob.model import Puzzle, PuzzleSequence
from egglob.output.escaping import inert

_YAML = (".yaml", ".yml")


@dataclass(frozen=True, slots=True)
class _Settings:
    """The game's settings at some level of the file, and where the last of them was given."""

    settings: Section
    place: KeyPath

    def overridden_by(self, section: Section | None, place: KeyPath) -> "_Settings":
        given = [key for key in type(self.settings).model_fields if section and section.has(key)]
        if section and given:
            return _Settings(section.within(self.settings), (*place, given[-1]))
        return self


@dataclass(frozen=True, slots=True)
class _Batch:
    """Puzzles of one origin, which are not yet made."""

    origin: str
    count: int
    drafts: Callable[[], list[Draft]]
    seeds: Collection[int] = ()  # from which they are generated
    path: Path | None = None


@dataclass(frozen=True, slots=True)
class _Item:
    """One item of `puzzles`. If it names a YAML file, that has more."""

    place: KeyPath
    section: PuzzleSection
    settings: Any  # as the game has read them
    batches: list[_Batch]
    nested: list["_Item"]

    def all_batches(self) -> list[_Batch]:
        return [*self.batches, *(batch for item in self.nested for batch in item.batches)]


class SequenceReader:
    def __init__(
        self, file: YamlFile, contest: ContestFile, game: Game, folder: ContestFolder, reroll: int
    ) -> None:
        self._file, self._contest, self._game, self._folder = file, contest, game, folder
        self._is_well_formed, self._seed_shift = not file.mistakes, reroll * 10**12
        self._puzzle_count, self._needs_seeds = 0, False
        self._unreadable: set[KeyPath] = set()  # of settings
        self._paths: dict[int, Path] = {}  # of the puzzles' own files, by number
        self.seeds: dict[str, set[int]] = {}  # by sequence
        self.sources: list[list[Puzzle]] = []  # the puzzles of each file and each `generate`

    def sequences(self, needs_seeds: bool) -> tuple[PuzzleSequence, ...]:
        """Make the sequences. The puzzles are counted against the limit before any is generated."""
        contest, self._needs_seeds = self._contest, needs_seeds
        with self._file.collecting_errors():
            if self._is_well_formed and (contest.puzzles is None) == (contest.sequences is None):
                raise InputError("a contest needs either `puzzles` or `sequences`, and not both")
        default = _Settings(self._game.settings(), ()).overridden_by(contest, ())
        listed: list[tuple[KeyPath, SequenceSection]] = [
            (("sequences", index), section) for index, section in enumerate(contest.sequences or [])
        ]
        if contest.puzzles:
            listed = [((), SequenceSection.model_construct(name="main", puzzles=contest.puzzles))]
        items: dict[str, tuple[SequenceSection, list[_Item]]] = {}
        for place, section in listed:
            with self._file.collecting_errors(*place):
                if section.name in items:
                    raise InputError(f"two sequences are named {section.name!r}")
            own = default.overridden_by(section, place)
            items[section.name] = section, list(self._items(section.puzzles, place, own))
        if self._puzzle_count > limits.PUZZLES:
            return ()
        numbers = itertools.count(1)
        return tuple(self._sequence(section, own, numbers) for section, own in items.values())

    def _sequence(
        self, section: SequenceSection, items: list[_Item], numbers: Iterator[int]
    ) -> PuzzleSequence:
        puzzles = [puzzle for item in items for puzzle in self._puzzles(item, numbers)]
        with self._file.collecting_errors(*(items[-1].place if items else ())):
            puzzles = with_own_names(puzzles, self._paths)
        batches = [batch for item in items for batch in item.all_batches()]
        self.seeds[section.name] = {seed for batch in batches for seed in batch.seeds}
        self.seeds[section.name] |= {puzzle.sample.seed for puzzle in puzzles if puzzle.sample}
        declared = self._contest.secret if section.secret is None else section.secret
        secret = starts_secret(
            declared,
            self._contest.closes is not None,
            [seed for batch in batches if batch.path for seed in batch.seeds],
        )
        return PuzzleSequence(
            section.name, tuple(puzzles), secret, section.final, declared is False
        )

    def _puzzles(self, item: _Item, numbers: Iterator[int]) -> list[Puzzle]:
        puzzles = [puzzle for inner in item.nested for puzzle in self._puzzles(inner, numbers)]
        with self._file.collecting_errors(*item.place):
            for batch in item.batches:
                start = len(puzzles)
                for draft, number in zip(batch.drafts(), numbers, strict=False):
                    puzzle = self._game.puzzle(number, draft, item.settings)
                    puzzles.append(replace(puzzle, origin=batch.origin))
                    if batch.path and puzzle.name:
                        self._paths[number] = batch.path
                self.sources.append(puzzles[start:])
            if item.section.best_known:
                puzzles = with_best_known(puzzles, item.section.best_known)
        return puzzles

    def _items(
        self, sections: list[PuzzleSection], parent: KeyPath, outer: _Settings, nested: bool = False
    ) -> Iterator[_Item]:
        for index, section in enumerate(sections):
            if self._puzzle_count > limits.PUZZLES:
                return
            place = (*parent, "puzzles", index)
            own = outer.overridden_by(section, place).overridden_by(
                section.generate, (*place, "generate")
            )
            settings = self._settings(own)
            if not self._check_puzzle_keys(section, place):
                continue
            self._require_seed(section, place)
            with self._file.collecting_errors(*place):
                item = _Item(place, section, settings, [], [])
                if section.file and section.file.lower().endswith(_YAML) and not nested:
                    listed = self._read_puzzle_list(section.file)
                    item.nested.extend(self._items(listed, place, own, nested=True))
                else:
                    item.batches.extend(map(self._counted, self._batches(section, settings)))
                if own.place not in self._unreadable:
                    yield item

    def _read_puzzle_list(self, name: str) -> list[PuzzleSection]:
        path = self._folder.locate(name)
        file = YamlFile(path, read_text(path, limits.PUZZLE_FILE_BYTES))
        return file.read_as(puzzle_list_schema(self._game.settings)).puzzles

    def _require_seed(self, section: PuzzleSection, place: KeyPath) -> None:
        with self._file.collecting_errors(*place):
            if self._needs_seeds and section.generate and not section.generate.has("seed"):
                raise InputError(
                    "`generate` has no seed, so anyone could work its puzzles out beforehand. Add"
                    f" this one, which was just drawn: `seed: {random_seed()}`. (A run that began"
                    " without one used 1.)"
                )

    def _settings(self, own: _Settings) -> Any:
        """Read the game's settings. On a mistake use the defaults, so as to find further ones."""
        if own.place not in self._unreadable:
            with self._file.collecting_errors(*own.place):
                return self._game.read_settings(own.settings, self._folder)
            self._unreadable.add(own.place)
        return self._game.read_settings(self._game.settings(), self._folder)

    def _check_puzzle_keys(self, section: PuzzleSection, place: KeyPath) -> bool:
        own, given = self._game.puzzle_keys, section.model_extra or {}
        for key in (unknown := [key for key in given if key not in own]):
            with self._file.collecting_errors(*place, key):
                if given[key] is None:
                    raise InputError(f"{key!r} stands alone; quote a value that has commas")
                known = [*own, *PuzzleSection.model_fields, *self._game.settings.model_fields]
                known.remove("puzzle")
                raise InputError(f"unknown key {key!r}; {did_you_mean(key, known)}")
        if unknown:
            return False
        kinds = [given or None, section.puzzle, section.file, section.files, section.generate]
        with self._file.collecting_errors(*place):
            if sum(kind is not None for kind in kinds) == 1 and len(given) in (0, len(own)):
                return True
            spelled_out = " with ".join(f"`{key}`" for key in own)
            ways = ", ".join(filter(None, [spelled_out, "`file`", "`files`"]))
            raise InputError(f"a puzzle needs just one of {ways} and `generate`")
        return False

    def _batches(self, section: PuzzleSection, settings: Any) -> Iterator[_Batch]:
        """One for all that an item generates or spells out, or one for each of its files."""
        game, folder = self._game, self._folder
        if generated := section.generate:
            sizes = game.sizes_for(generated.sizes, settings)
            seed = generated.seed + self._seed_shift
            roll = functools.partial(game.generate, generated.count, sizes, seed, settings)
            yield _Batch(f"seed {seed}", generated.count, roll, {seed})
        elif section.file is None and section.files is None:
            given = section.model_extra or {}
            text = section.puzzle or "\n".join(given.get(key) or "" for key in game.puzzle_keys)
            yield _Batch("", 1, [game.parse(text, settings)].copy)
        paths = [path for pattern in section.files or () for path in matching(pattern, folder)]
        for path in paths if section.file is None else [folder.locate(section.file)]:
            drafts, seeds = game.read_file(path, settings)
            yield _Batch(inert(path.name), len(drafts), drafts.copy, seeds, path)

    def _counted(self, batch: _Batch) -> _Batch:
        self._puzzle_count += batch.count
        if self._puzzle_count > limits.PUZZLES:
            raise InputError(f"a contest is limited to {limits.PUZZLES:,} puzzles")
        return batch
