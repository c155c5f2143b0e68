"""With a roster: whose each submission is, and which of a person's counts."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime

from egglob.competitor import Competitor
from egglob.courses.downloads import Delivery, deliveries
from egglob.courses.roster import Roster
from egglob.entries.matching import may_be_entry
from egglob.entries.reader import files_of
from egglob.entries.submission import Submission
from egglob.execution.build.languages import language_of
from egglob.output.escaping import listed

log = logging.getLogger(__name__)

_AS_IF_AT_ONCE_S = 10  # as a copy or an unzip leaves files


def by_person(
    submissions: Sequence[Submission],
    roster: Roster,
    deadline_of: Callable[[Competitor], datetime | None],
    uploaders: Collection[str] | None,
) -> list[Submission]:
    """Keep one submission for each person, and the organiser's own entries.

    A live contest has `uploaders`: the keys of those with an upload that works. They keep only
    what the organiser has named as theirs.
    """
    sent, others = defaultdict[Competitor, list[Delivery]](list), []
    named = {submission.identity[0] for submission in submissions if submission.section.name}
    for submission, origin in deliveries(submissions, roster):
        for owner in origin.owners:
            refusal = submission.refusal or origin.problem
            sent[owner].append(Delivery(replace(submission, owner=owner, refusal=refusal), origin))
        if submission.is_named and not origin.owners:
            others.append(submission)
        elif not origin.owners and submission.identity[0] not in named:
            log.warning("%s is left out, since %s", submission.path, origin.problem)
    for person in [person for person in sent if person.key in (uploaders or ())]:
        if not any(version.submission.section.name for version in sent[person]):
            path = sent.pop(person)[0].submission.path
            log.warning("for %s, the upload counts, and not %s", person.name, path)
    chosen = {person: _counting(person.name, versions) for person, versions in sent.items()}

    def is_late(person: Competitor) -> bool:
        origin, deadline = chosen[person].origin, deadline_of(person)
        is_marked = origin.is_late or roster.system.is_late(roster.rows[person])
        return bool(is_marked or (origin.sent and deadline and origin.sent > deadline))

    late = list(filter(is_late, chosen))
    missing = [person for person in roster.rows if person not in sent and uploaders is None]
    for heading, people in (("no submission from", missing), ("marked late:", late)):
        if people:
            log.warning("%s %s", heading, listed(map(str, people)))
    return [*(version.submission for version in chosen.values()), *others]


def _counting(name: str, versions: list[Delivery]) -> Delivery:
    """The version that counts; or, if nothing tells which that is, a refusal that names them."""
    if len(versions) == 1:
        return versions[0]
    standing = [_standing(version.submission) for version in versions]
    _, has_code = highest = max(standing)
    best = [version for version, rank in zip(versions, standing, strict=True) if rank == highest]
    if disputed := next((version for version in best if version.origin.problem), None):
        return disputed
    chosen, *tied = _newest(best)
    if has_code and any(one.submission.sha256() != chosen.submission.sha256() for one in tied):
        names = " and ".join(sorted(one.submission.path.name for one in (chosen, *tied)))
        refusal = f"nothing tells which is the newer of {names}; take away the one that is old"
        return chosen._replace(submission=replace(chosen.submission, refusal=refusal))
    path = chosen.submission.path
    if rest := [str(one.submission.path) for one in versions if one.submission.path != path]:
        log.info("for %s, %s counts, and not %s", name, path, ", ".join(rest))
    return chosen


def _standing(one: Submission) -> tuple[bool, bool]:
    """The organiser's own choice comes first, and a covering letter last."""
    return bool(one.section.name), not one.is_stray_link and _has_code(one)


def _newest(versions: list[Delivery]) -> list[Delivery]:
    """The newest first, and then any that may be as new."""
    if all(os.path.isdir(one.submission.place / ".git") for one in versions):  # noqa: PTH112
        return versions  # a clone's files have the time at which it was cloned
    times, margin = [one.origin.sent.timestamp() for one in versions if one.origin.sent], 0
    if len(times) < len(versions):
        times, margin = [one.submission.modified_s() for one in versions], _AS_IF_AT_ONCE_S
    order = sorted(range(len(versions)), key=times.__getitem__, reverse=True)
    return [versions[at] for at in order if times[at] >= times[order[0]] - margin]


def _has_code(one: Submission) -> bool:
    try:
        with one.on_disk() as path:
            return any(map(language_of, files_of(path)))
    except Exception:  # a damaged archive may have, and its author should hear of that
        return bool(one.parts) or may_be_entry(one.path)
