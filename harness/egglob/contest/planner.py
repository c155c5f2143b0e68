"""Turn a contest file into a plan: every file read, every puzzle generated, every mistake named."""

import functools
import itertools
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from egglob.contest import limits
from egglob.contest.ownership import by_person
from egglob.contest.roster import read_roster
from egglob.contest.rulings import read_rulings
from egglob.contest.schema import GameChoice, PuzzleSection, contest_schema
from egglob.contest.submissions import Submission, find_submissions, read_submissions
from egglob.errors import InputError
from egglob.games.chance import drawn_seed
from egglob.games.registry import game_named
from egglob.inputs.folder import ContestFolder
from egglob.inputs.section import Section
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.text import read_text
from egglob.inputs.yaml_file import Place, YamlFile
from egglob.model import Entry, Plan, Puzzle, PuzzleSequence, Rules
from egglob.output.escaping import inert

Grids = Callable[[], list[str]]
KnownNames = Callable[[], dict[str, str]]  # the names that the run knows, with their ids


@dataclass(frozen=True, slots=True)
class _Settings:
    """The game's settings at some level of the file, and where the last of them was given."""

    settings: Section
    place: Place

    def under(self, section: Section | None, place: Place) -> "_Settings":
        given = [key for key in type(self.settings).model_fields if section and section.has(key)]
        if section and given:
            return _Settings(section.within(self.settings), (*place, given[-1]))
        return self


@dataclass(frozen=True, slots=True)
class _Batch:
    """One item of `puzzles`."""

    place: Place
    origin: str
    grids: Grids
    settings: Any  # as the game has read them


def read_contest(
    path: Path, *, with_entries: bool = True, reroll: int = 0, former: KnownNames = dict
) -> Plan:
    """Read a contest file. With `reroll`, every `generate` gets another seed."""
    return Planner(path, reroll).plan(with_entries, former)


class Planner:
    """Reads a contest file. It goes on after a mistake, so as to report them all together."""

    def __init__(self, path: Path, reroll: int = 0) -> None:
        self._file, self._seed_shift = YamlFile(path), reroll * 10**12
        choice = self._file.read_as(GameChoice)
        with self._file.blaming("game"):
            self._game = game_named(choice.game)
        self._contest = self._file.read_sound_part(contest_schema(self._game.settings))
        self._is_whole = not self._file.mistakes  # or else a lack may come of one of them
        self._folder = ContestFolder(path.parent)
        self._folder.private.add(path)
        self._puzzles_so_far, self._is_contest = 0, False
        self._unreadable: set[Place] = set()  # of settings

    def plan(self, with_entries: bool, former: KnownNames = dict) -> Plan:
        self._is_contest = with_entries  # and not a competitor's practice
        roster = self._roster() if with_entries else {}
        entries, sequences = self._entries(roster) if with_entries else (), self._sequences()
        plan = Plan(
            name=self._contest.name or inert(self._file.path.stem),
            game=self._game.name,
            rules=Rules(**self._contest.rules.model_dump()),
            entries=entries,
            sequences=sequences,
            nouns=self._game.nouns,
            private_paths=tuple(os.path.realpath(path) for path in self._folder.private),
            roster=roster,
        )
        # After a mistake, a ruling may name what was not read.
        if (rulings := self._contest.rulings) and with_entries and not self._file.mistakes:
            plan = replace(plan, rulings=read_rulings(rulings, plan, former(), self._file))
        self._file.mistakes.raise_any()
        return plan

    def submissions(self) -> list[Submission]:
        return find_submissions(self._contest.entries, self._file)

    def _roster(self) -> dict[str, str]:
        with self._file.noting("roster"):
            if self._contest.roster is not None:
                return read_roster(self._folder.locate(self._contest.roster))
        return {}

    def _entries(self, roster: dict[str, str]) -> tuple[Entry, ...]:
        with self._file.noting("entries"):
            if self._is_whole and not self._contest.entries:
                raise InputError("`entries` is missing or empty")
        submissions = self.submissions()
        self._folder.private.update(
            one.path for one in submissions if not (one.is_builtin or one.is_stray_link)
        )
        return read_submissions(
            by_person(submissions, roster) if roster else submissions, self._game, self._file
        )

    def _sequences(self) -> tuple[PuzzleSequence, ...]:
        """Make the sequences. The puzzles are counted against the limit before any is rolled."""
        contest = self._contest
        with self._file.noting():
            if self._is_whole and (contest.puzzles is None) == (contest.sequences is None):
                raise InputError("a contest needs either `puzzles` or `sequences`, and not both")
        default = _Settings(self._game.settings(), ()).under(contest, ())
        batches: dict[str, list[_Batch]] = {}
        if contest.puzzles:
            batches["main"] = list(self._batches(contest.puzzles, (), default))
        for index, section in enumerate(contest.sequences or []):
            place = ("sequences", index)
            with self._file.noting(*place):
                if section.name in batches:
                    raise InputError(f"two sequences are named {section.name!r}")
            own = default.under(section, place)
            batches[section.name] = list(self._batches(section.puzzles, place, own))
        if self._puzzles_so_far > limits.PUZZLES:
            return ()
        numbers = itertools.count(1)
        return tuple(
            PuzzleSequence(name, tuple(p for batch in its for p in self._puzzles(batch, numbers)))
            for name, its in batches.items()
        )

    def _batches(
        self, sections: list[PuzzleSection], parent: Place, outer: _Settings
    ) -> Iterator[_Batch]:
        for index, section in enumerate(sections):
            if self._puzzles_so_far > limits.PUZZLES:
                return
            place = (*parent, "puzzles", index)
            own = outer.under(section, place).under(section.generate, (*place, "generate"))
            settings = self._settings(own)
            if not self._has_sound_keys(section, place):
                continue
            self._require_seed(section, place)
            with self._file.noting(*place):
                origin, count, grids = self._grids(section, settings)
                self._puzzles_so_far += count
                if self._puzzles_so_far > limits.PUZZLES:
                    raise InputError(f"a contest is limited to {limits.PUZZLES:,} puzzles")
                if own.place not in self._unreadable:
                    yield _Batch(place, origin, grids, settings)

    def _require_seed(self, section: PuzzleSection, place: Place) -> None:
        with self._file.noting(*place):
            if self._is_contest and section.generate and not section.generate.has("seed"):
                raise InputError(
                    "`generate` has no seed, so anyone could work its puzzles out beforehand. Add"
                    f" this one, which was just drawn: `seed: {drawn_seed()}`. (A run that began"
                    " without one used 1.)"
                )

    def _settings(self, own: _Settings) -> Any:
        """Read the game's settings.

        If that fails, use the defaults, so as to find further mistakes.
        """
        if own.place not in self._unreadable:
            with self._file.noting(*own.place):
                return self._game.read_settings(own.settings, self._folder)
            self._unreadable.add(own.place)
        return self._game.read_settings(self._game.settings(), self._folder)

    def _puzzles(self, batch: _Batch, numbers: Iterator[int]) -> Iterator[Puzzle]:
        with self._file.noting(*batch.place):
            for grid, number in zip(batch.grids(), numbers, strict=False):
                yield replace(self._game.puzzle(number, grid, batch.settings), origin=batch.origin)

    def _has_sound_keys(self, section: PuzzleSection, place: Place) -> bool:
        own, given = self._game.puzzle_keys, section.model_extra or {}
        for key in (unknown := [key for key in given if key not in own]):
            with self._file.noting(*place, key):
                if given[key] is None:
                    raise InputError(f"{key!r} stands alone; quote a value that has commas")
                known = [*own, "file", "generate", *self._game.settings.model_fields]
                raise InputError(f"unknown key {key!r}; {did_you_mean(key, known)}")
        if unknown:
            return False
        kinds = [given or None, section.puzzle, section.file, section.generate]
        with self._file.noting(*place):
            if sum(kind is not None for kind in kinds) == 1 and len(given) in (0, len(own)):
                return True
            spelled_out = " with ".join(f"`{key}`" for key in own)
            raise InputError(f"a puzzle needs just one of {spelled_out}, `file` and `generate`")
        return False

    def _grids(self, section: PuzzleSection, settings: Any) -> tuple[str, int, Grids]:
        """Where an item's grids come from, how many there are, and a function that makes them."""
        game = self._game
        if rolled := section.generate:
            sizes = game.sizes_for(rolled.sizes, settings)
            seed = rolled.seed + self._seed_shift
            roll = functools.partial(game.generate, rolled.count, sizes, seed, settings)
            return f"seed {seed}", rolled.count, roll
        if section.file is None:
            given = section.model_extra or {}
            text = section.puzzle or "\n".join(given.get(key) or "" for key in game.puzzle_keys)
            return "", 1, [game.parse(text, settings)].copy
        path = self._folder.locate(section.file)
        listed = game.parse_file(read_text(path, limits.PUZZLE_FILE_BYTES), path, settings)
        grids = list(itertools.islice(listed, limits.PUZZLES + 1))
        if not grids:
            raise InputError(f"{path}: there is no puzzle in this file")
        return inert(path.name), len(grids), grids.copy
