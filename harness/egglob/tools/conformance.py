"""Does an entry follow the rules? Play it through its game's conformance suite."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from egglob.errors import InputError, JudgeError
from egglob.execution.build.diagnostics import left_out
from egglob.execution.sandbox.policy import Sandbox
from egglob.games.interface import Case, Game
from egglob.judging.heat import play_alone
from egglob.model import Attempt, Entry, Nouns, Plan, Puzzle, PuzzleSequence, Rules, Verdict
from egglob.output.escaping import gist, shorten
from egglob.tools.commands import TryCommand
from egglob.tools.findings import BUILD_LOG, describe, describe_missed, indented, section, to_repeat
from egglob.tools.variants import can_sanitize

# Time is dear here, so that a solver which sets its effort by the price is quick.
MS_PER_POINT = 0.2
TIME_LIMIT_S = 30.0

_MOST_OFFENCES = 5
_MOST_ATTACHMENTS = 4  # of a contest's
_LAST_STRAWS = (Verdict.BUILD_ERROR, Verdict.TIMEOUT)  # the next case would only take as long
_WHICH_CALL = re.compile(r"^in call \d+: ")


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


@dataclass(frozen=True, slots=True)
class Check:
    entry: str
    cases: tuple[CaseResult, ...]
    not_run: int
    nouns: Nouns = Nouns()
    language: str = ""
    build_log: str = ""
    may_sanitize: bool = False  # and has not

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
        notes = filter(None, [left_out(self.build_log) * self.ok])  # a fault shows the whole log
        return "\n".join([*self._lines(), *notes, f"{self.entry}: {counts}"])

    def explained(self, case: CaseResult) -> str:
        """The compiler's warnings go with the first fault, which they may explain."""
        warnings = section(BUILD_LOG, self.build_log) if [case] == self.faults[:1] else ""
        repeat = to_repeat(case.command, self.may_sanitize and case.verdict == Verdict.CRASH)
        return _set_in("\n\n".join(filter(None, [case.explanation, warnings, repeat])))

    def _lines(self) -> Iterator[str]:
        deaths: dict[str, CaseResult] = {}  # the first of each kind
        for case in self.cases:
            failed = case.verdict != Verdict.OK
            line = f"{'FAIL' if failed else 'warn' if case.missed else 'ok':<5} {case.rule}"
            first = deaths.setdefault(_place_of(case), case) if case.final_grid is None else case
            if first is not case:
                last_words = gist(case.detail)
                but = f", but: {shorten(last_words, 200)}" * (last_words != gist(first.detail))
                yield f"{line} ({case.verdict}, as in {first.rule!r}{but})"
                yield _set_in(indented(case.command))
            else:
                yield line
                yield from [self.explained(case) + "\n" * failed] * bool(case.explanation)


@dataclass(frozen=True, slots=True)
class Suite:
    game: Game
    cases: tuple[Case, ...]
    rules: Rules


def suite_for(game: Game, time_limit_s: float | None, contest: Plan | None = None) -> Suite:
    """With a contest's limits and attachments, but none of its puzzles, which may be secret."""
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


def with_time_limit(rules: Rules, time_limit_s: float | None) -> Rules:
    if time_limit_s is not None and not 0 < time_limit_s <= 1e9:
        raise InputError(f"the time limit must be a number of seconds over 0, not {time_limit_s}")
    return replace(rules, time_limit_s=time_limit_s or rules.time_limit_s)


def check_entry(entry: Entry, suite: Suite, sandbox: Sandbox, again: TryCommand) -> Check:
    game, results, build_log, first = suite.game, [], "", 1
    sequence = PuzzleSequence("check", tuple(case.puzzle for case in suite.cases))
    with contextlib.closing(play_alone(game.name, entry, sequence, suite.rules, sandbox)) as played:
        for case, attempt in zip(suite.cases, played, strict=True):
            if attempt.restarted:
                first = attempt.puzzle
            result = _result(case, game, attempt)
            if result.verdict != Verdict.OK:
                result = replace(result, command=again.repeating("--cases", first, attempt.puzzle))
            results.append(result)
            build_log = attempt.setup.build_log
            if attempt.finding.verdict in _LAST_STRAWS:
                break
    not_run = len(suite.cases) - len(results)
    built = (
        entry.source.language,
        build_log,
        can_sanitize(entry) and "--sanitize" not in again.options,
    )
    return Check(entry.name, tuple(results), not_run, game.nouns, *built)


def _set_in(text: str) -> str:
    return indented(indented(indented(text)))


def _items_in_force(puzzle: Puzzle) -> int:
    return part.size if (part := puzzle.sample or puzzle.attachment) else 0


def _place_of(death: CaseResult) -> str:
    """A sanitizer's file and line, or a traceback without its last, which may quote the puzzle."""
    detail = _WHICH_CALL.sub("", death.detail)
    if sanitized := re.match(r".*:\d+: (AddressSanitizer|undefined behaviour)", detail):
        return sanitized[0]
    return detail.rpartition("\n")[0] or detail


def _result(case: Case, game: Game, attempt: Attempt) -> CaseResult:
    rule, finding, answer = case.rule, attempt.finding, attempt.answer
    if finding.verdict is Verdict.JUDGE_ERROR:
        raise JudgeError(f"{rule}: {finding.detail}")
    seen = game.review(case.puzzle, answer)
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
