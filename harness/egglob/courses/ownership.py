"""With a roster: whose each submission is, and which of a person's counts."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from egglob.courses.downloads import Delivery, deliveries
from egglob.courses.roster import Roster
from egglob.entries.as_sent import modified_ns
from egglob.entries.matching import may_be_entry
from egglob.entries.reader import bare_name, files_of
from egglob.entries.submission import Submission
from egglob.errors import InputError
from egglob.execution.build.languages import language_of
from egglob.inputs import bundled
from egglob.inputs.ids import people_in
from egglob.output.escaping import listed

log = logging.getLogger(__name__)

_AS_IF_AT_ONCE_S = 10  # as a copy or an unzip leaves files


def by_person(
    submissions: Sequence[Submission],
    roster: Roster,
    closes: datetime | None,
    uploaded: Collection[str] | None,
) -> list[Submission]:
    """Keep one submission for each person, under their name, and the organiser's own entries.

    In a live contest nobody is missed, and those who have `uploaded` an entry keep none.
    """
    sent: dict[str, list[Delivery]] = defaultdict(list)
    others, ids = [], roster.ids
    named = {one.identity[0] for one in submissions if one.section.name}
    for delivery in deliveries(submissions, roster, closes):
        submission = delivery.submission
        owners = _owners(submission, ids) if delivery.owners is None else delivery.owners
        if delivery.owners or len(owners) == 1:
            for owner in owners:
                sent[owner].append(delivery)
        elif not owners and submission.is_named:
            others.append(submission)
        elif delivery.owners is not None:
            log.warning("%s is left out, since its sender is not on the roster", submission.path)
        elif submission.identity[0] not in named:
            whom = " and ".join(f"{name} ({ids[name]})" for name in owners)
            problem = "%s is left out, since its name fits %s; rename it"
            log.warning(problem, submission.path, whom or "nobody on the roster")
    for name in sorted(sent.keys() & set(uploaded or ())):
        log.warning(
            "for %s, the upload counts, and not %s", name, sent.pop(name)[0].submission.path
        )
    chosen = {name: _counting(name, its) for name, its in sent.items()}
    late = [name for name, its in chosen.items() if its.is_late or name in roster.late]
    missing = [name for name in ids if name not in sent and uploaded is None]
    for heading, names in (("no submission from", missing), ("marked late:", late)):
        if names:
            log.warning("%s %s", heading, listed(f"{name} ({ids[name]})" for name in names))
    return [*(its.submission.under(name) for name, its in chosen.items()), *others]


def _owners(submission: Submission, ids: Mapping[str, str]) -> list[str]:
    if given := submission.section.name:
        return [name for name, its_id in ids.items() if given in (name, its_id)]
    if not submission.is_builtin:
        return people_in(bare_name(submission.path), ids)
    if (name := submission.section.path.removeprefix(bundled.PREFIX)) in ids:
        raise InputError(f"{name!r} is also someone on the roster; give that entry a `name`")
    return []


def _counting(name: str, versions: list[Delivery]) -> Delivery:
    """The version that counts; or, if nothing tells which that is, a refusal that names them."""
    if len(versions) == 1:
        return versions[0]
    standing = [_standing(one.submission) for one in versions]
    _, has_code = highest = max(standing)
    best = [one for one, its in zip(versions, standing, strict=True) if its == highest]
    chosen, *tied = _newest(best)
    if has_code and any(one.submission.sha256() != chosen.submission.sha256() for one in tied):
        names = " and ".join(sorted(one.submission.path.name for one in (chosen, *tied)))
        refusal = f"nothing tells which is the newer of {names}; take away the one that is old"
        return replace(chosen, submission=replace(chosen.submission, refusal=refusal))
    path = chosen.submission.path
    if rest := [str(one.submission.path) for one in versions if one.submission.path != path]:
        log.info("for %s, %s counts, and not %s", name, path, ", ".join(rest))
    return chosen


def _standing(one: Submission) -> tuple[bool, bool]:
    """The organiser's own choice comes first, and a covering letter last."""
    return bool(one.section.name), not one.is_stray_link and _has_code(one)


def _newest(versions: list[Delivery]) -> list[Delivery]:
    """The newest first, and then any that may be as new."""
    if all(one.sent for one in versions):
        times, margin = [one.sent.timestamp() for one in versions if one.sent], 0
    else:
        times, margin = [_modified_s(one.submission) for one in versions], _AS_IF_AT_ONCE_S
    order = sorted(range(len(versions)), key=times.__getitem__, reverse=True)
    return [versions[at] for at in order if times[at] >= times[order[0]] - margin]


def _modified_s(one: Submission) -> float:
    paths = [] if one.is_stray_link else [path for _, path in one.parts] or [one.path]
    return max(map(modified_ns, paths), default=0) / 1e9


def _has_code(one: Submission) -> bool:
    try:
        with one.on_disk() as path:
            return any(map(language_of, files_of(path)))
    except Exception:  # a damaged archive may have, and its author should hear of that
        return bool(one.parts) or may_be_entry(one.path)
