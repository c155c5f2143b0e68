"""GitHub Classroom's clones: ASSIGNMENT-USERNAME or ASSIGNMENT-TEAM, with -1 if that was taken."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from egglob.courses.origin import STRANGER, Origin, of_groups
from egglob.courses.roster import Roster

_NUMBERED = re.compile(r"-[1-9]\d?$")


def origins(names: Mapping[Path, str], roster: Roster) -> Iterator[tuple[Path, Origin]]:
    """`names` has each clone's. Either part may have hyphens, so the assignment is worked out."""
    groups_called = defaultdict(list)
    for group in roster.groups:
        groups_called[_slug(group)].append(group)
    known = {key: Origin((person,)) for key, person in roster.known_as.items()}
    known |= {slug: of_groups(groups, roster) for slug, groups in groups_called.items() if slug}

    def owner_in(ending: str) -> str:
        return next((key for key in (ending, _NUMBERED.sub("", ending)) if key in known), "")

    endings = defaultdict(list)  # that fit someone, by what comes before them
    for name in map(str.casefold, names.values()):
        for at in (at for at in range(len(name)) if name[at - 1 : at] in ("", "-")):
            if owner_in(name[at:]):
                endings[name[:at]].append(name[at:])

    def likelihood(start: str) -> tuple[int, int, int]:
        exact = sum(ending in known for ending in endings[start])
        return len(set(map(owner_in, endings[start]))), exact, -len(start)

    assignment = max(endings, key=likelihood, default="")
    for path, name in names.items():
        yield path, known.get(owner_in(name.casefold().removeprefix(assignment)), STRANGER)


def _slug(team: str) -> str:
    """A team's name as GitHub puts it in a repository's."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", team) if not unicodedata.combining(c))
    return "-".join(re.findall("[a-z0-9_]+", plain.casefold()))
