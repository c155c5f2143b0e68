"""What `check` found, and its wording."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from egglob.commands import wording
from egglob.figures import count_of
from egglob.games.interface import Case, Game
from egglob.model import Attempt, Nouns, Verdict
from egglob.output.escaping import gist, shorten

_MOST_OFFENCES = 5
_MARGIN = " " * 6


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

    def __str__(self) -> str:
        return render(self)


def case_result(case: Case, game: Game, attempt: Attempt) -> CaseResult:
    rule, finding, answer = case.rule, attempt.finding, attempt.answer
    review = game.review(case.puzzle, attempt.given)
    if finding.verdict is Verdict.OK:
        explanation = wording.describe_missed(review) if review.missed else ""
    elif finding.verdict is Verdict.BUILD_ERROR:
        rule, explanation = "it compiles and loads", finding.detail
    else:
        explanation = wording.describe(finding, replace(review, missed=()), _MOST_OFFENCES)
    if finding.verdict is not Verdict.OK and attempt.log:
        explanation += "\n\n" + wording.section("Log", shorten(attempt.log, 2000))
    grids = (case.puzzle.grid, answer.grid if answer else None)
    return CaseResult(
        rule, finding.verdict.value, *grids, len(review.missed), explanation, finding.detail
    )


def render(check: Check) -> str:
    """A line for each case, and then the counts."""
    counts = f"{len(check.cases) - len(check.faults)} passed, {len(check.faults)} failed"
    counts += f", {len(check.warnings)} with missed {check.nouns.claims}" if check.warnings else ""
    counts += f", {check.not_run} not run" if check.not_run else ""
    notes = [wording.left_out_note(check.left_out)] if check.left_out else []
    return "\n".join([*_case_lines(check), *notes, f"{check.entry}: {counts}"])


def render_first_fault(check: Check) -> str:
    """One entry's part in the check of an inbox."""
    if check.ok:
        return f"ok    {check.entry}"
    return f"FAIL  {check.entry}: {check.faults[0].rule}\n{_explained(check, check.faults[0])}\n\n"


def render_inbox(checks: Sequence[Check]) -> str:
    rows = [
        {
            "entry": check.entry,
            "language": check.language,
            "verdict": check.faults[0].verdict if check.faults else "ok",
            "passed": len(check.cases) - len(check.faults),
            "failed": len(check.faults),
            "note": textwrap.shorten(_note(check), 110, placeholder="…"),
        }
        for check in checks
    ]
    return wording.table(rows)


def _case_lines(check: Check) -> Iterator[str]:
    details = {case.rule: gist(case.detail) for case in check.cases}
    for case in check.cases:
        failed = case.verdict != Verdict.OK
        line = f"{'FAIL' if failed else 'warn' if case.missed else 'ok':<5} {case.rule}"
        if case.same_as:
            own = details[case.rule]
            but = "" if own == details[case.same_as] else f", but: {shorten(own, 200)}"
            yield f"{line} ({case.verdict}, as in {case.same_as!r}{but})"
            yield f"{_MARGIN}  {case.command}"
            continue
        yield line
        if case.explanation:
            yield _explained(check, case) + ("\n" if failed else "")


def _explained(check: Check, case: CaseResult) -> str:
    """A case's explanation and command. The first fault also gets the compiler's warnings."""
    is_first = [case] == check.faults[:1]
    parts = [
        case.explanation,
        wording.section(wording.BUILD_LOG, check.build_log) if is_first else "",
        wording.to_repeat(case.command, check.may_sanitize and case.verdict == Verdict.CRASH),
    ]
    return textwrap.indent(wording.paragraphs(parts), _MARGIN)


def _note(check: Check) -> str:
    if check.faults:
        return gist(check.faults[0].detail)
    misses = f"misses {check.nouns.claims} in {count_of(len(check.warnings), 'cases')}"
    return wording.left_out_note(check.left_out) or (misses if check.warnings else "")
