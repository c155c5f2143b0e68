"""Turn a contest file into a plan: every file read, every puzzle generated, every mistake named."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from egglob.competitor import Competitor, id_key
from egglob.contest.schema import GameChoice, contest_schema
from egglob.contest.secrecy import require_safe_seeds, require_separate_puzzles
from egglob.contest.sequences import SequenceReader
from egglob.contest.submissions import cut_to_limit, find_submissions, read_submissions
from egglob.courses.ownership import assign_to_people
from egglob.courses.roster import Roster, read_roster
from egglob.entries.submission import Submission
from egglob.errors import InputError
from egglob.games.interface import Game
from egglob.games.registry import game_named
from egglob.inputs import limits
from egglob.inputs.folder import ContestFolder
from egglob.inputs.text import read_text
from egglob.inputs.yaml_file import YamlFile
from egglob.model import Announcement, Entry, FileDigest, Plan, Rules, Uploaded
from egglob.output.escaping import inert
from egglob.ruling import Ruling
from egglob.stages import Schedule

#: Given the ids of the rejected uploads, it returns each person's best upload by key.
UploadFinder = Callable[[Collection[str]], dict[str, Uploaded]]


def read_contest(
    path: Path, *, with_entries: bool = True, reroll: int = 0, game: Game | None = None
) -> Plan:
    """Read a contest file. With `reroll`, every `generate` gets another seed."""
    return Planner(path, reroll, game).plan(with_entries)


class Planner:
    """Reads a contest file. It goes on after a mistake, so as to report them all together."""

    def __init__(self, path: Path, reroll: int = 0, game: Game | None = None) -> None:
        """A `game` takes the place of the file's own."""
        self._file = YamlFile(path)
        choice = self._file.read_as(GameChoice)
        self._folder = ContestFolder(path.parent)
        self._folder.private.add(path)
        with self._file.locating_errors("game"):
            self._game = game or game_named(choice.game, self._folder)
            self._usual_rules = self._game.usual_rules
        self._contest = self._file.read_valid_part(contest_schema(self._game.settings))
        self._is_well_formed = not self._file.mistakes  # else a key may only seem missing
        self._name = self._contest.name or inert(path.stem)
        self._puzzles = SequenceReader(self._file, self._contest, self._game, self._folder, reroll)

    def plan(self, with_entries: bool, uploads: UploadFinder | None = None) -> Plan:
        """Build the plan, or raise InputError with all mistakes. `uploads` are a live contest's."""
        roster = self._roster() if with_entries else None
        entries = self._entries(roster, uploads) if with_entries else ()
        statement = self._statement() if with_entries else ""
        plan = Plan(
            name=self._name,
            game=self._game.ref,
            rules=self._rules(),
            entries=entries,
            sequences=self._puzzles.sequences(needs_seeds=with_entries),
            nouns=self._game.nouns,
            private_paths=self._folder.private_paths(),
            roster=tuple(roster.rows) if roster else (),
            gradebook=roster.gradebook if roster else None,
            schedule=self._schedule(),
            submissions_per_day=self._contest.submissions_per_day,
            practice_per_day=self._contest.practice_per_day,
            statement=statement,
            announcements=tuple(
                Announcement(item.at, item.text.strip()) for item in self._contest.announcements
            ),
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

    def _statement(self) -> str:
        with self._file.collecting_errors("statement"):
            if name := self._contest.statement:
                path = self._folder.locate(name)
                if not (text := read_text(path, limits.PROBLEM_FILE_BYTES)).strip():
                    raise InputError(f"{path}: this file is empty")
                return text
        return ""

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

    def _check_schedule_and_secrecy(self, plan: Plan) -> None:
        seeds = self._puzzles.seeds
        public = {seed for sequence in plan.public for seed in seeds[sequence.name]}
        opens, closes = plan.schedule.opens, plan.schedule.closes
        is_ahead = not plan.schedule.stage_now().has_closed  # or else nobody can still guess a seed
        for index, sequence in enumerate(plan.sequences):
            with self._file.collecting_errors(
                "puzzles" if self._contest.puzzles else "sequences", index
            ):
                if sequence.secret and is_ahead:
                    require_safe_seeds(sequence.name, seeds[sequence.name], public)
                if sequence.final and self._is_well_formed and not closes:
                    raise InputError("a final is played when the contest closes, so set `closes`")
        with self._file.collecting_errors("opens"):
            if opens and closes and opens >= closes:
                raise InputError("`opens` must come before `closes`")
        with self._file.collecting_errors("sequences"):
            if self._is_well_formed and is_ahead and plan.sequences and not plan.provisional:
                raise InputError("until it closes, a contest needs a sequence that is not final")
            if is_ahead and not self._file.mistakes:
                require_separate_puzzles(plan.sequences, self._puzzles.sources)
