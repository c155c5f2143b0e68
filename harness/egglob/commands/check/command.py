"""Check one entry, or a whole inbox."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from egglob.commands.aids import can_sanitize, sanitized
from egglob.commands.check.result import CaseResult, Check, case_result
from egglob.commands.check.suite import Submissions, Suite, suite_for
from egglob.entries.matching import expand_pattern, is_readme_or_litter, links_outside
from egglob.entries.submission import with_unique_names
from egglob.errors import InputError, JudgeError
from egglob.inputs import bundled
from egglob.judging.memory import Played, heats_of, play_in_memory
from egglob.judging.scheduler import Executor
from egglob.model import Entry, Verdict
from egglob.options import AnyPath, CheckOptions, CheckRequest, takes
from egglob.session import Session, given_params, span, unreadable_entry


@takes(CheckRequest)
def check(request: CheckRequest) -> Check:
    """Play the conformance suite. An entry that can't be read gets a `build_error`.

    A `contest` adds its limits, its dictionaries and what it says of the entry.
    """
    name, session = os.fspath(request.entry), Session(request, request.entry)
    suite, submission = suite_for(session), Submissions(session.contest).named(name)
    try:
        entry = session.vetted(name, submission.read(session.game))
    except Exception as error:
        entry = unreadable_entry(name, error)
    entry, suite = _with_aids(given_params(entry, request.params), suite, request)
    with session.executor(suite.plan, [entry]) as executor:
        return _play(name, entry, suite, request, session, executor)


def check_all(*entries: AnyPath, **options: Any) -> list[Check]:
    """As `check`, and with its keywords, for several paths or patterns."""
    return list(check_each([os.fspath(entry) for entry in entries], CheckOptions(**options)))


def check_each(patterns: Sequence[str], options: CheckOptions) -> Iterator[Check]:
    """Check the entries in turn. One that can't be judged stops no other."""
    found = {str(path): link for pattern in patterns for path, link in _expanded(pattern).items()}
    if not found:
        raise InputError(f"there is no entry among {', '.join(patterns)}")
    sessions = [Session(options, name) for name in found]  # each may be for another game
    suites = {game: suite_for(s) for game, s in {s.game: s for s in sessions}.items()}
    known = Submissions(sessions[0].contest)
    submissions = [known.named(name, True, is_stray_link) for name, is_stray_link in found.items()]
    read = [
        (submission, given_params(submission.read(session.game), options.params))
        for submission, session in zip(submissions, sessions, strict=True)
    ]
    entries = list(with_unique_names(read))
    plays = [
        _with_aids(entry, suites[session.game], options)
        for entry, session in zip(entries, sessions, strict=True)
    ]
    with sessions[0].executor(plays[0][1].plan, entries) as executor:
        for name, (entry, suite), session in zip(found, plays, sessions, strict=True):
            try:
                yield _play(name, entry, suite, options, session, executor)
            except JudgeError as error:
                why, language = str(error), entry.source.language
                case = CaseResult("it can be judged", "judge_error", "", None, 0, why, why)
                yield Check(entry.name, (case,), len(suite.cases), session.game.nouns, language)


def _with_aids(entry: Entry, suite: Suite, options: CheckOptions) -> tuple[Entry, Suite]:
    entry, plan = sanitized(entry, suite.plan) if options.sanitize else (entry, suite.plan)
    return entry, replace(suite, plan=plan)


def _play(
    name: str,
    entry: Entry,
    suite: Suite,
    options: CheckOptions,
    session: Session,
    executor: Executor,
) -> Check:
    attempts = [
        played.attempt for played in play_in_memory(heats_of(suite.plan, entry), executor, _is_last)
    ]
    results, first = [], 1
    deaths: dict[object, str] = {}  # the first rule for each way of dying
    for case, attempt in zip(suite.cases, attempts, strict=False):
        first = attempt.puzzle if attempt.restarted or session.game.signature.is_program else first
        result, finding = case_result(case, session.game, attempt), attempt.finding
        if finding.verdict is not Verdict.OK:
            command = session.try_command(
                name,
                cases=span(first, attempt.puzzle),
                params=options.params,
                sanitize=options.sanitize,
            )
            result = replace(result, command=command)
        way = (finding.cause, finding.reason, finding.place or finding.quote)
        if attempt.answer is None and deaths.setdefault(way, case.rule) != case.rule:
            result = replace(result, same_as=deaths[way])
        results.append(result)
    return Check(
        entry.name,
        tuple(results),
        not_run=len(suite.cases) - len(results),
        nouns=session.game.nouns,
        language=entry.source.language,
        build_log=attempts[-1].setup.build_log,
        left_out=attempts[-1].setup.left_out,
        may_sanitize=can_sanitize(entry) and not options.sanitize,
    )


def _is_last(played: Played) -> bool:
    """Whether to stop, since the next case would fail as slowly."""
    played.require_judged()
    return played.verdict in (Verdict.BUILD_ERROR, Verdict.TIMEOUT)


def _expanded(pattern: str) -> dict[Path, bool]:
    """Each match, and whether it is a stray link. A shell may have expanded the pattern already."""
    if pattern.startswith(bundled.PREFIX):
        return {Path(pattern): False}
    return {
        path: is_stray or links_outside(path)
        for path, is_stray in expand_pattern(pattern, Path()).items()
        if not is_readme_or_litter(path)
    }
