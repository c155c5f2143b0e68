"""Tell which of a plan's competitors a run knows already, whatever they are now called."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from egglob.inputs.ids import people_in
from egglob.model import Plan


@dataclass(frozen=True, slots=True)
class Competitor:
    name: str
    roster_id: str = ""
    path: str = ""  # of its submission
    digest: str = ""  # of its entry; empty if it has never had one
    sha256: str = ""  # of what was sent, whatever its name
    listed: bool = True
    number: int = 0  # in the run; 0 for one that is only planned
    first_sitting: int = 0
    is_ruled_on: bool = False

    def owner(self, roster: Mapping[str, str]) -> str:
        """Its own id; or else that of the one person whose id is in its file's name."""
        if self.roster_id:
            return self.roster_id
        people = people_in(PurePath(self.path).stem or self.name, roster)
        return roster[people[0]] if len(people) == 1 else ""


def stored_competitors(database: sqlite3.Connection) -> list[Competitor]:
    rows = database.execute(
        """
        SELECT competitors.name, roster_id, path, coalesce(digest, ''), coalesce(sha256, ''),
            listed, competitors.id,
            (SELECT coalesce(min(sitting), 0) FROM entries AS its JOIN plays ON plays.entry = its.id
                JOIN heats ON heats.id = heat WHERE its.name = competitors.name),
            EXISTS (SELECT 1 FROM rulings WHERE competitor = competitors.id AND withdrawn IS NULL)
        FROM competitors LEFT JOIN entries ON entries.id = competitors.entry"""
    )
    return [Competitor(*row) for row in rows]


def recognise(stored: Sequence[Competitor], plan: Plan) -> dict[str, int]:
    """Match the plan's names to stored competitors' numbers.

    The surest clue is tried first, and one that fits two is ignored.
    """
    entries = {entry.name: (entry.path, entry.digest) for entry in plan.entries}
    planned = [Competitor(n, i, *entries.get(n, ("", ""))) for n, i in plan.competitors.items()]
    given = {entry.name for entry in plan.entries if entry.is_named} | set(plan.roster)
    clues: list[Callable[[Competitor], Hashable]] = [
        lambda one: one.roster_id.casefold(),
        lambda one: (one.name, one.path),
        lambda one: one.path,
        lambda one: (one.name, one.digest),
        # Results format 4 has no paths.
        lambda one: one.digest if one.listed and not (one.number and one.path) else "",
        lambda one: (one.name, _without_ending(one.path)),  # bob.c has become bob.zip
        # Anyone can take a name, so a ruling does not go by one that the organiser did not give.
        lambda one: "" if one.is_ruled_on and one.path and one.name not in given else one.name,
        lambda one: one.owner(plan.roster).casefold(),
        _code_across_a_late_roster,
    ]
    known: dict[str, int] = {}
    for clue in clues:
        taken = set(known.values())
        olds = _grouped([one for one in stored if one.number not in taken], clue)
        for sign, news in _grouped([one for one in planned if one.name not in known], clue).items():
            fitting = [old for old in olds[sign] if not _are_two_people(old, news[0])]
            fitting = [old for old in fitting if old.listed] or fitting
            if len(fitting) == len(news) == 1:
                known[news[0].name] = fitting[0].number
    return known


def _code_across_a_late_roster(one: Competitor) -> str:
    """The entry's digest, as a clue only when a roster arrives and files are renamed for it.

    At any other time, equal code may be copied code.
    """
    is_stored = one.number != 0
    takes_part = one.listed and not one.roster_id if is_stored else one.roster_id
    return one.digest if takes_part else ""


def _without_ending(path: str) -> str:
    return os.path.splitext(path.removesuffix(".gz"))[0]  # noqa: PTH122 - Path's refuses ""


def _grouped(
    competitors: Sequence[Competitor], clue: Callable[[Competitor], Hashable]
) -> dict[Hashable, list[Competitor]]:
    groups = defaultdict(list)
    for one in competitors:
        if sign := clue(one):
            groups[sign].append(one)
    return groups


def _are_two_people(old: Competitor, new: Competitor) -> bool:
    """Whether they have different ids, and the stored one has sent something."""
    both_have_ids = old.roster_id and new.roster_id
    return (
        bool(old.digest and both_have_ids) and old.roster_id.casefold() != new.roster_id.casefold()
    )
