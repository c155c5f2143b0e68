"""Whom a ruling is on. It stays with the competitor that it was made on, or the run refuses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from egglob.errors import InputError
from egglob.model import Plan, Ruling
from egglob.results.store.recognition import Competitor

_MOST_NAMED = 5


@dataclass(frozen=True, slots=True)
class Standing:
    """A stored ruling that has not been taken out."""

    id: int
    ruling: Ruling  # its `entry` is as the contest file last had it; "" if that was not stored
    competitor: int | None
    grid: str | None


class Ruled:
    def __init__(
        self,
        plan: Plan,
        before: Sequence[Competitor],
        now: Sequence[Competitor],
        standing: Sequence[Standing],
    ) -> None:
        self._plan, self._standing = plan, standing
        self._before = {one.number: one for one in before}
        self._now = {one.number: one for one in now}
        self._listed = [one for one in now if one.listed]
        self._entries = {entry.name: entry for entry in plan.entries}

    def competitor_of(self, ruling: Ruling) -> Competitor:
        written = ruling.entry or ""
        earlier = [its for its in self._standing if self._was_written(written, its)]
        same = [its for its in earlier if _terms(its.ruling) == _terms(ruling)]
        if not same and (named := _called(written, self._listed)):
            return named
        if earlier:
            number = (same or earlier)[0].competitor or 0
        elif former := _called(written, self._before.values()):
            number = former.number
        else:
            raise InputError(f"{ruling.place}: there is no entry {written!r}")
        competitor = self.today(number)
        if competitor.listed:
            self._require_no_namesake(ruling, competitor)
        elif not ruling.removed:
            self._require_no_successor(ruling, competitor)
        return competitor

    def today(self, number: int) -> Competitor:
        """What was ruled on a file before there was a roster passes to that file's owner."""
        competitor = self._now[number]
        owner = "" if competitor.listed else competitor.owner(self._plan.roster)
        return next((one for one in self._listed if owner and one.roster_id == owner), competitor)

    def _was_written(self, written: str, stored: Standing) -> bool:
        if stored.competitor is None:
            return False
        if stored.ruling.entry:
            return stored.ruling.entry == written
        return bool(_called(written, [self._before[stored.competitor]]))

    def _require_no_namesake(self, ruling: Ruling, competitor: Competitor) -> None:
        others = [one for one in self._claiming(ruling.entry or "") if one != competitor]
        if others and _called(ruling.entry or "", self._listed) != competitor:
            own = competitor.roster_id or competitor.name
            raise InputError(
                f"{ruling.place}: this ruling is on the entry that is now called"
                f" {competitor.name!r}, but {ruling.entry!r} may also mean {_listing(others)}."
                f" Write `{ruling.kind}: {own}` to keep it there, and give any other that it should"
                " hold for a ruling of its own"
            )

    def _require_no_successor(self, ruling: Ruling, gone: Competitor) -> None:
        """It may be back under another name: as it left, or later with the same code."""
        was_listed = {number for number, one in self._before.items() if one.listed}
        arrivals = [one for one in self._listed if one.number not in was_listed]
        arrivals = [one for one in arrivals if one.path or one.roster_id]  # no `builtin:`
        if gone.number not in was_listed:
            arrivals = [one for one in arrivals if one.sha256 and one.sha256 == gone.sha256]
        if suspects := list(dict.fromkeys([*self._claiming(ruling.entry or ""), *arrivals])):
            new_name = suspects[0].roster_id or suspects[0].name
            raise InputError(
                f"{ruling.place}: this ruling is on {ruling.entry!r}, who has left the contest, and"
                f" may be back as {_listing(suspects)}. If so, name the new one, as in"
                f" `{ruling.kind}: {new_name}`; if not, add `removed: true` to the ruling"
            )

    def _claiming(self, written: str) -> list[Competitor]:
        """Those who have that name or id, or would have if no other file had the same name."""
        return [
            one
            for one in self._listed
            if _called(written, [one])
            or (one.name in self._entries and self._entries[one.name].shared_name == written)
        ]


def _called(written: str, competitors: Iterable[Competitor]) -> Competitor | None:
    """By its name, or else by its id."""
    fitting = [
        one
        for one in competitors
        if one.name == written or one.roster_id.casefold() == written.casefold()
    ]
    return min(fitting, key=lambda one: one.name != written, default=None)


def _terms(ruling: Ruling) -> tuple[object, ...]:
    return ruling.kind, ruling.reason, ruling.points


def _listing(competitors: Sequence[Competitor]) -> str:
    names = [f"{one.name} ({one.roster_id})" if one.roster_id else one.name for one in competitors]
    more = len(names) - _MOST_NAMED
    return " or ".join(names[:_MOST_NAMED] + ([f"{more:,} more"] if more > 0 else []))
