"""What a course's download states of one of its files or folders."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from egglob.courses.roster import People, Roster


@dataclass(frozen=True, slots=True)
class Origin:
    owners: People  # several for a group's work; none if it is left out
    problem: str = ""  # why it is left out, or else why it is its owners' build error
    sent: datetime | None = None
    is_late: bool = False
    # For one of a person's loose files:
    stem: str = ""  # what all their names begin with
    own_name: str = ""
    upload: int | None = None  # Canvas's number for it


STRANGER = Origin((), "its sender is not on the roster")


def of_groups(groups: Sequence[str], roster: Roster) -> Origin:
    """The origin of work whose name fits these groups. If there are several, each is refused."""
    members = tuple(person for group in groups for person in roster.groups[group])
    both = " and ".join(map(repr, groups))
    problem = f"its name fits the groups {both}; give each member's work an item in `entries`"
    return Origin(members, problem if groups[1:] else "")
