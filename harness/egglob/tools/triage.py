"""Check the entries that a command names, one or a whole inbox, as a contest would take them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from egglob.contest.planner import Planner
from egglob.entries.matching import expand_pattern, is_no_submission, leads_out
from egglob.entries.naming import game_of, with_params
from egglob.entries.settings import EntrySection
from egglob.entries.submission import Submission, with_unique_names
from egglob.errors import InputError, JudgeError
from egglob.execution.sandbox.policy import SandboxMode
from egglob.figures import ungrouped
from egglob.games.interface import Game
from egglob.games.registry import game_named
from egglob.inputs import bundled
from egglob.judging.local import local_cores
from egglob.judging.scheduler import Place
from egglob.model import Entry
from egglob.tools.commands import TryCommand, sandbox_option
from egglob.tools.conformance import CaseResult, Check, Suite, check_entry, suite_for
from egglob.tools.entry_options import sanitized, warn_of_unread


class Checker:
    def __init__(
        self,
        params: Mapping[str, object],
        game: str | None,
        contest: Path | None,
        time_limit_s: float | None,
        sandbox: SandboxMode | None,
        sanitize: bool = False,
    ) -> None:
        self._contest, self._mode, self._sanitize = contest, sandbox, sanitize
        self._options = sandbox_option(sandbox) + (("--sanitize",) if sanitize else ())
        self._options += ("--time-limit-s", ungrouped(time_limit_s)) if time_limit_s else ()
        self._params, self._game, self._time_limit_s = params, game, time_limit_s
        self._plan, self._listed = None, {}
        if contest:
            planner = Planner(contest)
            self._plan = planner.plan(with_entries=False)
            self._listed = {one.identity[0]: one for one in reversed(planner.submissions())}
            if game not in (None, self._plan.game):
                raise InputError(f"{contest} is a contest of {self._plan.game}, not of {game}")
            self._game = self._plan.game
        self._suites: dict[str, Suite] = {}

    def check(self, name: str) -> Check:
        entry, suite = self.entry_and_suite(name)
        return self._check(name, entry, suite, self.place_for([entry]))

    def place_for(self, entries: Sequence[Entry]) -> Place:
        return local_cores(entries, self._mode, self._plan.private_paths if self._plan else ())

    def entry_and_suite(self, name: str) -> tuple[Entry, Suite]:
        _, entry, game = self._read(name, matched=False)
        return entry, self._suite(game)

    def check_each(self, names: Sequence[str]) -> Iterator[Check]:
        """Check each path or pattern. An entry that can't be read or judged stops no other."""
        found = {str(path): link for name in names for path, link in _expanded(name).items()}
        if not found:
            raise InputError(f"there is no entry among {', '.join(names)}")
        read = [self._read(name, matched=True, is_stray_link=link) for name, link in found.items()]
        entries = list(with_unique_names([(submission, entry) for submission, entry, _ in read]))
        place = self.place_for(entries)
        for name, entry, (_, _, game) in zip(found, entries, read, strict=True):
            suite = self._suite(game)
            try:
                yield self._check(name, entry, suite, place)
            except JudgeError as error:
                why, language = str(error), entry.source.language
                case = CaseResult("it can be judged", "judge_error", "", None, 0, why, why)
                yield Check(entry.name, (case,), len(suite.cases), game.nouns, language)

    def _check(self, name: str, entry: Entry, suite: Suite, place: Place) -> Check:
        entry, rules = sanitized(entry, suite.rules) if self._sanitize else (entry, suite.rules)
        again = TryCommand(name, suite.game.name, self._params, self._contest, self._options)
        return check_entry(entry, replace(suite, rules=rules), place, again)

    def _read(
        self, name: str, matched: bool, is_stray_link: bool = False
    ) -> tuple[Submission, Entry, Game]:
        # A file's name need not be Unicode, as a contest file's text is.
        submission = Submission(
            Path(name), EntrySection.model_construct(path=name), matched, 0, is_stray_link
        )
        if not submission.is_builtin:
            submission = self._listed.get(submission.identity[0], submission)
        game = game_named(self._game) if self._game else game_of(name)
        entry = with_params(submission.read(game), self._params)
        warn_of_unread(entry, self._params)
        return submission, entry, game

    def _suite(self, game: Game) -> Suite:
        if game.name not in self._suites:
            self._suites[game.name] = suite_for(game, self._time_limit_s, self._plan)
        return self._suites[game.name]


def _expanded(name: str) -> dict[Path, bool]:
    """As `expand_pattern`, though a shell may have expanded the pattern already."""
    if name.startswith(bundled.PREFIX):
        return {Path(name): False}
    return {
        path: is_stray or leads_out(path)
        for path, is_stray in expand_pattern(name, Path()).items()
        if not is_no_submission(path)
    }
