"""Does an entry follow the rules? Play it through its game's conformance suite."""

import contextlib
import json
from dataclasses import asdict, dataclass, replace

from egglob.errors import InputError, JudgeError
from egglob.execution.sandbox.policy import Sandbox
from egglob.games.interface import Game
from egglob.judging.heat import play_alone
from egglob.model import Attempt, Entry, Nouns, Puzzle, PuzzleSequence, Rules, Verdict
from egglob.output.escaping import shorten
from egglob.tools.findings import describe, describe_missed, indented

# Time is dear here, so that a solver which sets its effort by the price is quick.
MS_PER_POINT = 0.2
TIME_LIMIT_S = 30.0

_MOST_OFFENCES = 5
_LAST_STRAWS = (Verdict.BUILD_ERROR, Verdict.TIMEOUT)  # the next case would only take as long


@dataclass(frozen=True, slots=True)
class CaseResult:
    rule: str
    verdict: str
    grid: str
    final_grid: str | None
    missed: int  # how much was there to be had: a warning
    explanation: str


@dataclass(frozen=True, slots=True)
class Check:
    entry: str
    cases: tuple[CaseResult, ...]
    not_run: int
    nouns: Nouns = Nouns()

    @property
    def ok(self) -> bool:
        return not self.faults

    @property
    def faults(self) -> list[CaseResult]:
        return [case for case in self.cases if case.verdict != Verdict.OK]

    @property
    def warnings(self) -> list[CaseResult]:
        return [case for case in self.cases if case.verdict == Verdict.OK and case.missed]

    def as_json(self) -> str:
        cases = [asdict(case) for case in self.cases]
        content = {"ok": self.ok, "entry": self.entry, "cases": cases, "not_run": self.not_run}
        return json.dumps(content, indent=1)

    def __str__(self) -> str:
        lines = []
        for case in self.cases:
            mark = "FAIL" if case in self.faults else "warn" if case.missed else "ok"
            lines.append(f"{mark:<5} {case.rule}")
            if case.explanation:
                lines.append(
                    indented(indented(indented(case.explanation))) + "\n" * (mark == "FAIL")
                )
        counts = f"{len(self.cases) - len(self.faults)} passed, {len(self.faults)} failed"
        counts += f", {len(self.warnings)} with missed {self.nouns.claims}" if self.warnings else ""
        counts += f", {self.not_run} not run" if self.not_run else ""
        return "\n".join([*lines, f"{self.entry}: {counts}"])


def check_entry(entry: Entry, game: Game, sandbox: Sandbox, time_limit_s: float) -> Check:
    if not 0 < time_limit_s < 1e9:
        raise InputError(f"the time limit must be a number of seconds over 0, not {time_limit_s}")
    sandbox.warn_of_gaps()
    cases = list(game.cases())
    puzzles = tuple(case.puzzle for case in cases)
    rules = Rules(ms_per_point=MS_PER_POINT, time_limit_s=time_limit_s)
    results = []
    sequence = PuzzleSequence("check", puzzles)
    with contextlib.closing(play_alone(game.name, entry, sequence, rules, sandbox)) as attempts:
        for case, puzzle, attempt in zip(cases, puzzles, attempts, strict=True):
            results.append(_result(case.rule, game, puzzle, attempt))
            if attempt.finding.verdict in _LAST_STRAWS:
                break
    return Check(entry.name, tuple(results), len(cases) - len(results), game.nouns)


def _result(rule: str, game: Game, puzzle: Puzzle, attempt: Attempt) -> CaseResult:
    finding, answer = attempt.finding, attempt.answer
    if finding.verdict is Verdict.JUDGE_ERROR:
        raise JudgeError(f"{rule}: {finding.detail}")
    seen = game.review(puzzle, answer)
    if finding.verdict is Verdict.OK:
        explanation = describe_missed(seen) if seen.missed else ""
    elif finding.verdict is Verdict.BUILD_ERROR:
        rule, explanation = "it compiles and loads", finding.detail
    else:
        explanation = describe(finding, replace(seen, missed=()), _MOST_OFFENCES)
    if finding.verdict is not Verdict.OK and attempt.log:
        explanation += f"\n\nLog:\n{indented(shorten(attempt.log, 2000))}"
    final_grid = answer.grid if answer else None
    return CaseResult(
        rule, finding.verdict.value, puzzle.grid, final_grid, len(seen.missed), explanation
    )
