"""With a roster: whose each submission is, and which of a person's counts."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from egglob.contest.as_sent import modified_ns
from egglob.contest.entries import bare_name, files_of
from egglob.contest.matching import may_be_entry
from egglob.contest.submissions import Submission
from egglob.execution.build.languages import language_of
from egglob.inputs.ids import people_in

log = logging.getLogger(__name__)


def by_person(submissions: Sequence[Submission], roster: Mapping[str, str]) -> list[Submission]:
    """Keep one submission for each person, under their name, and the organiser's own entries."""
    sent: dict[str, list[Submission]] = defaultdict(list)
    others = []
    named = {one.identity[0] for one in submissions if one.section.name}
    for submission in submissions:
        owners = _owners(submission, roster)
        if len(owners) == 1:
            sent[owners[0]].append(submission)
        elif not owners and submission.is_named:
            others.append(submission)
        elif submission.identity[0] not in named:
            whom = " and ".join(f"{name} ({roster[name]})" for name in owners)
            problem = "%s is left out, since its name fits %s; rename it"
            log.warning(problem, submission.path, whom or "nobody on the roster")
    if missing := [f"{name} ({its_id})" for name, its_id in roster.items() if name not in sent]:
        log.warning("no submission from %s", ", ".join(missing))
    return [*(_newest(name, its) for name, its in sent.items()), *others]


def _owners(submission: Submission, roster: Mapping[str, str]) -> list[str]:
    if given := submission.section.name:
        return [name for name, its_id in roster.items() if given in (name, its_id)]
    return [] if submission.is_builtin else people_in(bare_name(submission.path), roster)


def _newest(name: str, submissions: list[Submission]) -> Submission:
    def precedence(one: Submission) -> tuple[bool, bool, int, str]:
        # The organiser's own choice comes first, and a covering letter last.
        if one.is_stray_link:
            return bool(one.section.name), False, 0, one.path.name
        return bool(one.section.name), _has_code(one.path), modified_ns(one.path), one.path.name

    *passed_over, chosen = sorted(submissions, key=precedence) if submissions[1:] else submissions
    if rest := [str(one.path) for one in passed_over if one.path != chosen.path]:
        log.info("for %s, %s counts, and not %s", name, chosen.path, ", ".join(rest))
    return replace(chosen, section=chosen.section.model_copy(update={"name": name}))


def _has_code(path: Path) -> bool:
    try:
        return any(map(language_of, files_of(path)))
    except Exception:  # a damaged archive may have, and its author should hear of that
        return may_be_entry(path)
