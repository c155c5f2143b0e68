"""Does an entry follow the rules? Play it through its game's conformance suite."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from egglob.games.interface import Case, Game
from egglob.judging.heat import Heat
from egglob.judging.scheduler import Place, play_alone, require_judged
from egglob.model import Attempt, Entry, Nouns, Plan, Puzzle, PuzzleSequence, Rules, Verdict
from egglob.output.escaping import gist, shorten
from egglob.tools.commands import TryCommand
from egglob.tools.entry_options import can_sanitize, with_time_limit
from egglob.tools.wording import (
    BUILD_LOG,
    describe,
    describe_missed,
    indented,
    left_out_note,
    section,
    to_repeat,
)

# Time is dear here, so that a solver which sets its effort by the price is quick.
MS_PER_POINT = 0.2
TIME_LIMIT_S = 30.0

_MOST_OFFENCES = 5
_MOST_ATTACHMENTS = 4  # of a contest's
_ENDS_THE_CHECK = (Verdict.BUILD_ERROR, Verdict.TIMEOUT)  # the next case would take as long


@dataclass(frozen=True, slots=True)
class CaseResult:
    rule: str
    verdict: str
    grid: str
    final_grid: str | None
    missed: int  # how much was there to be had: a warning
    explanation: str
    detail: str  # the verdict's own
    command: str = ""  # that repeats a fault
    same_as: str = ""  # the rule of an earlier case in which it died in the same way


@dataclass(frozen=True, slots=True)
class Check:
    entry: str
    cases: tuple[CaseResult, ...]
    not_run: int
    nouns: Nouns = Nouns()
    language: str = ""
    build_log: str = ""
    left_out: str = ""
    may_sanitize: bool = False  # it is C or C++, and was built without the sanitizers

    @property
    def ok(self) -> bool:
        return not self.faults

    @property
    def faults(self) -> list[CaseResult]:
        return [case for case in self.cases if case.verdict != Verdict.OK]

    @property
    def warnings(self) -> list[CaseResult]:
        return [case for case in self.cases if case.verdict == Verdict.OK and case.missed]

    def as_record(self) -> dict[str, Any]:
        cases = [asdict(case) for case in self.cases]
        record = {"ok": self.ok, "entry": self.entry, "cases": cases, "not_run": self.not_run}
        return record | {"language": self.language, "build_log": self.build_log}

    def as_json(self) -> str:
        return json.dumps(self.as_record(), indent=1)

    def __str__(self) -> str:
        counts = f"{len(self.cases) - len(self.faults)} passed, {len(self.faults)} failed"
        counts += f", {len(self.warnings)} with missed {self.nouns.claims}" if self.warnings else ""
        counts += f", {self.not_run} not run" if self.not_run else ""
        notes = [left_out_note(self.left_out)] if self.left_out else []
        return "\n".join([*self._lines(), *notes, f"{self.entry}: {counts}"])

    def explained(self, case: CaseResult) -> str:
        """A case's explanation and command. The first fault also gets the compiler's warnings."""
        warnings = section(BUILD_LOG, self.build_log) if [case] == self.faults[:1] else ""
        repeat = to_repeat(case.command, self.may_sanitize and case.verdict == Verdict.CRASH)
        return _set_in("\n\n".join(filter(None, [case.explanation, warnings, repeat])))

    def _lines(self) -> Iterator[str]:
        details = {case.rule: gist(case.detail) for case in self.cases}
        for case in self.cases:
            failed = case.verdict != Verdict.OK
            line = f"{'FAIL' if failed else 'warn' if case.missed else 'ok':<5} {case.rule}"
            if case.same_as:
                own = details[case.rule]
                but = "" if own == details[case.same_as] else f", but: {shorten(own, 200)}"
                yield f"{line} ({case.verdict}, as in {case.same_as!r}{but})"
                yield _set_in(indented(case.command))
                continue
            yield line
            if case.explanation:
                yield self.explained(case) + ("\n" if failed else "")


@dataclass(frozen=True, slots=True)
class Suite:
    game: Game
    cases: tuple[Case, ...]
    rules: Rules

    @property
    def sequence(self) -> PuzzleSequence:
        return PuzzleSequence("check", tuple(case.puzzle for case in self.cases))


def suite_for(game: Game, time_limit_s: float | None, contest: Plan | None = None) -> Suite:
    """A game's cases, with a contest's limits and attachments but none of its secret puzzles."""
    rules = contest.rules if contest else Rules(time_limit_s=TIME_LIMIT_S)
    rules = replace(with_time_limit(rules, time_limit_s), ms_per_point=MS_PER_POINT)
    cases = list(game.cases())
    boards = (cases[0].puzzle, max((case.puzzle for case in cases), key=lambda puzzle: puzzle.size))
    by_sample = sorted(contest.puzzles if contest else (), key=_items_in_force)
    largest = {puzzle.attachment: puzzle for puzzle in by_sample if puzzle.attachment}
    for attachment, its in list(largest.items())[-_MOST_ATTACHMENTS:]:
        for board in dict.fromkeys(boards):
            rule = f"the contest's {game.nouns.attachment} {attachment.name}, at size {board.size}"
            puzzle = replace(board, number=len(cases) + 1, attachment=attachment, sample=its.sample)
            cases.append(Case(rule, puzzle))
    return Suite(game, tuple(cases), rules)


def check_entry(entry: Entry, suite: Suite, place: Place, again: TryCommand) -> Check:
    def is_last(attempt: Attempt) -> bool:
        require_judged(attempt)
        return attempt.finding.verdict in _ENDS_THE_CHECK

    game, results, first = suite.game, [], 1
    attempts = play_alone(Heat(game.name, (entry,), suite.sequence, suite.rules), place, is_last)
    deaths: dict[object, str] = {}  # the first rule for each way of dying
    for case, attempt in zip(suite.cases, attempts, strict=False):
        first = attempt.puzzle if attempt.restarted else first
        result, finding = _result(case, game, attempt), attempt.finding
        if finding.verdict is not Verdict.OK:
            result = replace(result, command=again.repeating("--cases", first, attempt.puzzle))
        way = (finding.cause, finding.reason, finding.place or finding.quote)
        if attempt.answer is None and deaths.setdefault(way, case.rule) != case.rule:
            result = replace(result, same_as=deaths[way])
        results.append(result)
    setup, not_run = attempts[-1].setup, len(suite.cases) - len(results)
    may_sanitize = can_sanitize(entry) and "--sanitize" not in again.options
    built = (entry.source.language, setup.build_log, setup.left_out, may_sanitize)
    return Check(entry.name, tuple(results), not_run, game.nouns, *built)


def _set_in(text: str) -> str:
    return indented(indented(indented(text)))


def _items_in_force(puzzle: Puzzle) -> int:
    return part.size if (part := puzzle.sample or puzzle.attachment) else 0


def _result(case: Case, game: Game, attempt: Attempt) -> CaseResult:
    rule, finding, answer = case.rule, attempt.finding, attempt.answer
    seen = game.review(case.puzzle, attempt.given)
    if finding.verdict is Verdict.OK:
        explanation = describe_missed(seen) if seen.missed else ""
    elif finding.verdict is Verdict.BUILD_ERROR:
        rule, explanation = "it compiles and loads", finding.detail
    else:
        explanation = describe(finding, replace(seen, missed=()), _MOST_OFFENCES)
    if finding.verdict is not Verdict.OK and attempt.log:
        explanation += "\n\n" + section("Log", shorten(attempt.log, 2000))
    grids = (case.puzzle.grid, answer.grid if answer else None)
    return CaseResult(
        rule, finding.verdict.value, *grids, len(seen.missed), explanation, finding.detail
    )
