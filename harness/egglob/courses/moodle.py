"""Moodle's download: NAME_NUMBER_assignsubmission_file, of a person or of a group."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from egglob.competitor import Competitor
from egglob.courses.origin import STRANGER, Origin, of_groups
from egglob.courses.roster import Roster
from egglob.courses.systems import Moodle
from egglob.inputs.values import composed

# A folder; or with "Download submissions in folders" off, the start of each file's name.
# Those who are in no group share "Default group", which has no number.
_NAME = re.compile(
    r"(?P<stem>(?P<who>.*?)(_(?P<number>\d+))?)_assignsubmission_[a-z]+_?(?P<own>.*)"
)
_DROPPED = re.compile(r"""[&<>"`|':\\/]""")


def origins(paths: Sequence[Path], roster: Roster) -> Iterator[tuple[Path, Origin]]:
    groups_called, numbers_of = defaultdict(list), defaultdict(set)
    for group in roster.groups:
        # Moodle escapes a group's name as for a page, so R&D becomes Ramp;D.
        for form in {_tidied(group), _tidied(html.escape(group, quote=False))}:
            groups_called[form].append(group)
    matches = {path: found for path in paths if (found := _NAME.fullmatch(path.name))}
    for found in matches.values():
        numbers_of[_tidied(found["who"])].add(found["number"])
    for path, found in matches.items():
        who, person = _tidied(found["who"]), roster.known_as.get(found["number"])
        if groups := groups_called.get(who):
            origin = of_groups(groups, roster)
            if len(numbers_of[who]) > 1 and not origin.problem:
                origin = replace(origin, problem=f"several groups' work is called {who!r}")
        elif person and _is_called(who, person, roster):
            origin = Origin((person,))
        elif person:
            origin = Origin((), f"{who!r} is no group on the roster, and is not {person}")
        elif isinstance(roster.system, Moodle):
            origin = STRANGER
        else:  # it may have an id of another kind in it
            continue
        yield path, replace(origin, stem=found["stem"], own_name=found["own"])


def _tidied(name: str) -> str:
    """A name as Moodle puts it in a file's."""
    return " ".join(_DROPPED.sub("", composed(name).replace("_", " ")).split())


def _is_called(who: str, person: Competitor, roster: Roster) -> bool:
    """Groups are numbered apart from people, so a number is a person's only beside their name.

    Where there are no groups a part of it will do, since a name may have been corrected.
    """
    name = roster.rows[person].get("full name") or person.public_name or "Participant"
    own, given = (set(re.findall(r"\w+", _tidied(text).casefold())) for text in (name, who))
    return who == "Participant" or (own <= given if roster.groups else bool(own & given))
