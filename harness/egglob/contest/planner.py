"""Turn a contest file into a plan: every file read, every puzzle generated, every mistake named."""

import functools
import itertools
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from egglob.competitor import Competitor, id_key
from egglob.contest.puzzle_files import matching, with_best_known, with_own_names
from egglob.contest.schema import (
    GameChoice,
    PuzzleSection,
    SequenceSection,
    contest_schema,
    puzzle_list_schema,
)
from egglob.contest.secrecy import (
    require_safe_seeds,
    require_separate_puzzles,
    starts_secret,
)
from egglob.contest.submissions import cut_to_limit, find_submissions, read_submissions
from egglob.courses.ownership import assign_to_people
from egglob.courses.roster import Roster, read_roster
from egglob.entries.submission import Submission
from egglob.errors import InputError
from egglob.games.chance import random_seed
from egglob.games.interface import Draft, Game
from egglob.games.registry import game_named
from egglob.inputs import limits
from egglob.inputs.folder import ContestFolder
from egglob.inputs.suggestions import did_you_mean
from egglob.inputs.text import read_text
from egglob.inputs.values import Section
from egglob.inputs.yaml_file import KeyPath, YamlFile
from egglob.model import Entry, FileDigest, Plan, Puzzle, PuzzleSequence, Rules, Uploaded
from egglob.output.escaping import inert
from egglob.ruling import Ruling
from egglob.stages import Schedule

_YAML = (".yaml", ".yml")

#: Given the ids of the rejected uploads, it returns each person's best upload by key.
UploadFinder = Callable[[Collection[str]], dict[str, Uploaded]]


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
    """One item of `puzzles`."""

    place: KeyPath
    make: Callable[[Iterator[int]], list[Puzzle]]  # from the next numbers
    seeds: set[int]  # from which its puzzles were generated
    seeds_of_files: set[int]  # those of them that a file states
    best_known: Mapping[str | int, float | None] | None


def read_contest(
    path: Path, *, with_entries: bool = True, reroll: int = 0, game: Game | None = None
) -> Plan:
    """Read a contest file. With `reroll`, every `generate` gets another seed."""
    return Planner(path, reroll, game).plan(with_entries)


class Planner:
    """Reads a contest file. It goes on after a mistake, so as to report them all together."""

    def __init__(self, path: Path, reroll: int = 0, game: Game | None = None) -> None:
        """A `game` takes the place of the file's own."""
        self._file, self._seed_shift = YamlFile(path), reroll * 10**12
        choice = self._file.read_as(GameChoice)
        self._folder = ContestFolder(path.parent)
        self._folder.private.add(path)
        with self._file.locating_errors("game"):
            self._game = game or game_named(choice.game, self._folder)
            self._usual_rules = self._game.usual_rules
        self._contest = self._file.read_valid_part(contest_schema(self._game.settings))
        self._is_well_formed = not self._file.mistakes  # else a key may only seem missing
        self._name = self._contest.name or inert(path.stem)
        self._seeds: dict[str, set[int]] = {}  # by sequence
        self._paths: dict[int, Path] = {}  # of the puzzles' files, by number
        self._puzzle_count, self._is_contest = 0, False
        self._unreadable: set[KeyPath] = set()  # of settings

    def plan(self, with_entries: bool, uploads: UploadFinder | None = None) -> Plan:
        """Build the plan, or raise InputError with all mistakes. `uploads` are a live contest's."""
        self._is_contest = with_entries  # and not a competitor's practice
        roster = self._roster() if with_entries else None
        entries = self._entries(roster, uploads) if with_entries else ()
        plan = Plan(
            name=self._name,
            game=self._game.ref,
            rules=self._rules(),
            entries=entries,
            sequences=self._sequences(),
            nouns=self._game.nouns,
            private_paths=self._folder.private_paths(),
            roster=tuple(roster.rows) if roster else (),
            gradebook=roster.gradebook if roster else None,
            schedule=self._schedule(),
            submissions_per_day=self._contest.submissions_per_day,
            file=FileDigest(str(self._file.path), self._file.digest()) if with_entries else None,
            states_time_limit=self._contest.rules.has("time_limit_s"),
        )
        if with_entries:
            self._check_schedule_and_secrecy(plan)
            with self._file.collecting_errors("game"):
                if plan.puzzles:
                    self._game.rehearse(plan.puzzles)
        if self._contest.rulings and with_entries and not self._file.mistakes:
            plan = replace(plan, rulings=self._rulings(plan))
        self._file.mistakes.raise_any()
        return plan

    def submissions(self) -> list[Submission]:
        return find_submissions(self._contest.entries, self._file, bool(self._contest.roster))

    def _rules(self) -> Rules:
        section = self._contest.rules
        rules = section.as_rules(self._usual_rules)
        with self._file.collecting_errors("rules"):
            if (
                self._game.needs_time_limit
                and self._is_well_formed
                and not section.has("time_limit_s")
            ):
                raise InputError(
                    "time is free up to a limit, so the contest must state one, as in"
                    " `rules: {time_limit_s: 2}`"
                )
            if rules.scoring == "relative" and rules.penalty:
                raise InputError(
                    "under `scoring: relative` a failure is worth 0; take `penalty` out, or write"
                    " `scoring: total`"
                )
        return rules

    def _roster(self) -> Roster | None:
        with self._file.collecting_errors("roster"):
            if section := self._contest.roster:
                return read_roster(self._folder.locate(section.file), section, self._name)
        return None

    def _schedule(self, person: Competitor | None = None) -> Schedule:
        """The contest's times, with everyone's extensions or with one person's."""
        extensions = [
            ruling.until
            for ruling in self._contest.rulings
            if ruling.extend and ruling.until and not ruling.removed
            if not person or ruling.extend == person.name or id_key(ruling.extend) == person.key
        ]
        return Schedule(self._contest.opens, self._contest.closes, max(extensions, default=None))

    def _entries(self, roster: Roster | None, uploads: UploadFinder | None) -> tuple[Entry, ...]:
        with self._file.collecting_errors("entries"):
            if self._is_well_formed and not self._contest.entries and uploads is None:
                raise InputError(
                    "`entries` is missing or empty; only `invite` and `serve` need none"
                )
        submissions = self.submissions()
        self._folder.private.update(
            found.place for found in submissions if not (found.is_builtin or found.is_stray_link)
        )
        people = list(roster.rows) if roster else []
        sent = uploads([r.reject for r in self._contest.rulings if r.reject]) if uploads else {}
        if roster and self._contest.entries:
            with self._file.collecting_errors("entries"):
                working = {key for key, upload in sent.items() if upload.works} if uploads else None
                submissions = assign_to_people(
                    submissions, roster, lambda person: self._schedule(person).last_close, working
                )
            submissions = cut_to_limit(submissions, self._file, limits.ENTRIES, "entries")
        with_files = {submission.owner for submission in submissions}
        uploaded = (person for person in people if person.key in sent and person not in with_files)
        return (
            *read_submissions(submissions, people, self._game, self._file),
            *(replace(sent[person.key].entry, name=person.name) for person in uploaded),
        )

    def _rulings(self, plan: Plan) -> tuple[Ruling, ...]:
        """Read the rulings. Whom each refers to is resolved later, against the run."""
        file, rulings, last = self._file, list[Ruling](), len(plan.puzzles)
        for index, section in enumerate(self._contest.rulings):
            with file.collecting_errors("rulings", index):
                if section.void is not None and not 1 <= section.void <= last:
                    raise InputError(f"there is no puzzle {section.void}; they go from 1 to {last}")
                rulings.append(section.as_ruling(f"{file.path}:{file.line_of('rulings', index)}"))
        voids, stages = {ruling.puzzle for ruling in rulings}, {s.final for s in plan.sequences}
        scored = {s.final for s in plan.sequences for p in s.puzzles if p.number not in voids}
        with file.collecting_errors("rulings"):
            if stages - scored:
                where = " of a stage" if len(stages) > 1 else ""
                raise InputError(f"every puzzle{where} is void, so nothing is left to score")
        return tuple(rulings)

    def _sequences(self) -> tuple[PuzzleSequence, ...]:
        """Make the sequences. The puzzles are counted against the limit before any is generated."""
        contest = self._contest
        with self._file.collecting_errors():
            if self._is_well_formed and (contest.puzzles is None) == (contest.sequences is None):
                raise InputError("a contest needs either `puzzles` or `sequences`, and not both")
        default = _Settings(self._game.settings(), ()).overridden_by(contest, ())
        listed: list[tuple[KeyPath, SequenceSection]] = [
            (("sequences", index), section) for index, section in enumerate(contest.sequences or [])
        ]
        if contest.puzzles:
            listed = [((), SequenceSection.model_construct(name="main", puzzles=contest.puzzles))]
        batches: dict[str, tuple[SequenceSection, list[_Batch]]] = {}
        for place, section in listed:
            with self._file.collecting_errors(*place):
                if section.name in batches:
                    raise InputError(f"two sequences are named {section.name!r}")
            own = default.overridden_by(section, place)
            batches[section.name] = section, list(self._batches(section.puzzles, place, own))
        if self._puzzle_count > limits.PUZZLES:
            return ()
        numbers = itertools.count(1)
        return tuple(self._sequence(section, items, numbers) for section, items in batches.values())

    def _sequence(
        self, section: SequenceSection, batches: list[_Batch], numbers: Iterator[int]
    ) -> PuzzleSequence:
        puzzles = tuple(puzzle for batch in batches for puzzle in self._puzzles(batch, numbers))
        with self._file.collecting_errors(*(batches[-1].place if batches else ())):
            puzzles = tuple(with_own_names(puzzles, self._paths))
        self._seeds[section.name] = {seed for batch in batches for seed in batch.seeds}
        self._seeds[section.name] |= {puzzle.sample.seed for puzzle in puzzles if puzzle.sample}
        declared = self._contest.secret if section.secret is None else section.secret
        secret = starts_secret(
            declared,
            self._contest.closes is not None,
            [seed for batch in batches for seed in batch.seeds_of_files],
        )
        return PuzzleSequence(section.name, puzzles, secret, section.final, declared is False)

    def _check_schedule_and_secrecy(self, plan: Plan) -> None:
        public = {seed for sequence in plan.public for seed in self._seeds[sequence.name]}
        opens, closes = plan.schedule.opens, plan.schedule.closes
        is_ahead = not plan.schedule.stage_now().has_closed  # or else nobody can still guess a seed
        for index, sequence in enumerate(plan.sequences):
            with self._file.collecting_errors(
                "puzzles" if self._contest.puzzles else "sequences", index
            ):
                if sequence.secret and is_ahead:
                    require_safe_seeds(sequence.name, self._seeds[sequence.name], public)
                if sequence.final and self._is_well_formed and not closes:
                    raise InputError("a final is played when the contest closes, so set `closes`")
        with self._file.collecting_errors("opens"):
            if opens and closes and opens >= closes:
                raise InputError("`opens` must come before `closes`")
        with self._file.collecting_errors("sequences"):
            if self._is_well_formed and is_ahead and plan.sequences and not plan.provisional:
                raise InputError("until it closes, a contest needs a sequence that is not final")
            if is_ahead and not self._file.mistakes:
                require_separate_puzzles(plan.sequences)

    def _batches(
        self, sections: list[PuzzleSection], parent: KeyPath, outer: _Settings, nested: bool = False
    ) -> Iterator[_Batch]:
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
                if section.file and section.file.lower().endswith(_YAML) and not nested:
                    listed = self._read_puzzle_list(section.file)
                    parts = list(self._batches(listed, place, own, nested=True))
                else:
                    parts = list(self._parts(section, place, settings))
                if own.place not in self._unreadable:
                    yield self._joined(parts, place, section.best_known)

    def _read_puzzle_list(self, name: str) -> list[PuzzleSection]:
        path = self._folder.locate(name)
        file = YamlFile(path, read_text(path, limits.PUZZLE_FILE_BYTES))
        return file.read_as(puzzle_list_schema(self._game.settings)).puzzles

    def _require_seed(self, section: PuzzleSection, place: KeyPath) -> None:
        with self._file.collecting_errors(*place):
            if self._is_contest and section.generate and not section.generate.has("seed"):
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

    def _puzzles(self, batch: _Batch, numbers: Iterator[int]) -> list[Puzzle]:
        with self._file.collecting_errors(*batch.place):
            puzzles = batch.make(numbers)
            return with_best_known(puzzles, batch.best_known) if batch.best_known else puzzles
        return []

    def _joined(
        self,
        parts: list[_Batch],
        place: KeyPath,
        best_known: Mapping[str | int, float | None] | None,
    ) -> _Batch:
        return _Batch(
            place,
            lambda numbers: [puzzle for part in parts for puzzle in self._puzzles(part, numbers)],
            {seed for part in parts for seed in part.seeds},
            {seed for part in parts for seed in part.seeds_of_files},
            best_known,
        )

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

    def _parts(self, section: PuzzleSection, place: KeyPath, settings: Any) -> Iterator[_Batch]:
        """A batch for each file of an item, or one for all that it generates or spells out."""
        game = self._game

        def part(
            origin: str, count: int, drafts: Callable[[], list[Draft]], path: Path = Path()
        ) -> Callable[[Iterator[int]], list[Puzzle]]:
            self._puzzle_count += count
            if self._puzzle_count > limits.PUZZLES:
                raise InputError(f"a contest is limited to {limits.PUZZLES:,} puzzles")

            def make(numbers: Iterator[int]) -> list[Puzzle]:
                made = [game.puzzle(next(numbers), draft, settings) for draft in drafts()]
                self._paths |= {puzzle.number: path for puzzle in made}
                return [replace(puzzle, origin=origin) for puzzle in made]

            return make

        if generated := section.generate:
            sizes = game.sizes_for(generated.sizes, settings)
            seed = generated.seed + self._seed_shift
            roll = functools.partial(game.generate, generated.count, sizes, seed, settings)
            yield _Batch(place, part(f"seed {seed}", generated.count, roll), {seed}, set(), None)
        elif section.file is None and section.files is None:
            given = section.model_extra or {}
            text = section.puzzle or "\n".join(given.get(key) or "" for key in game.puzzle_keys)
            yield _Batch(place, part("", 1, [game.parse(text, settings)].copy), set(), set(), None)
        paths = [
            path for pattern in section.files or () for path in matching(pattern, self._folder)
        ]
        for path in paths if section.file is None else [self._folder.locate(section.file)]:
            drafts, seeds = game.read_file(path, settings)
            make = part(inert(path.name), len(drafts), drafts.copy, path)
            yield _Batch(place, make, seeds, seeds, None)
