"""Whom a ruling is on. It stays with the competitor that it was made on, or the run refuses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from egglob.errors import InputError
from egglob.model import Plan, Ruling
from egglob.results.store.recognition import Competitor

_MOST_NAMED = 5


@dataclass(frozen=True, slots=True)
class StoredRuling:
    """A stored ruling that has not been taken out."""

    id: int
    ruling: Ruling  # its `entry` is as the contest file last had it; "" if that was not stored
    competitor: int | None
    grid: str | None


class RulingTargets:
    def __init__(
        self,
        plan: Plan,
        before: Sequence[Competitor],
        now: Sequence[Competitor],
        standing: Sequence[StoredRuling],
    ) -> None:
        self._plan, self._standing = plan, standing
        self._before = {one.number: one for one in before}
        self._now = {one.number: one for one in now}
        self._listed = [one for one in now if one.listed]
        self._entries = {entry.name: entry for entry in plan.entries}

    def competitor_of(self, ruling: Ruling) -> Competitor:
        written = ruling.entry or ""
        earlier = [its for its in self._standing if self._was_written(written, its)]
        if earlier:
            number = earlier[0].competitor or 0
        elif named := _called(written, self._listed):
            return named
        elif former := _called(written, self._before.values()):
            number = former.number
        else:
            raise InputError(f"{ruling.place}: no one entry is called {written!r}; give its name")
        competitor = self.today(number)
        if competitor.listed:
            self._require_no_namesake(ruling, competitor)
        elif not ruling.removed:
            self._require_no_successor(ruling, competitor)
        return competitor

    def today(self, number: int) -> Competitor:
        """Who they are today: with a roster, a file's rulings are its owner's."""
        competitor = self._now[number]
        owner = "" if competitor.listed else competitor.owner(self._plan.roster)
        return next((one for one in self._listed if owner and one.roster_id == owner), competitor)

    def _was_written(self, written: str, stored: StoredRuling) -> bool:
        if stored.competitor is None:
            return False
        if stored.ruling.entry:
            return stored.ruling.entry == written
        return bool(_called(written, [self._before[stored.competitor]]))

    def _require_no_namesake(self, ruling: Ruling, competitor: Competitor) -> None:
        others = [one for one in self._claiming(ruling.entry or "") if one != competitor]
        if others and _called(ruling.entry or "", self._listed) != competitor:
            raise InputError(
                f"{ruling.place}: this ruling is on the entry that is now called"
                f" {competitor.name!r}, but {ruling.entry!r} may also mean {_listing(others)}."
                f" Write `{ruling.kind}: {self._surely(competitor)}` to keep it there."
                f" Another needs its own ruling, as in `{ruling.kind}: {self._surely(others[0])}`"
            )

    def _require_no_successor(self, ruling: Ruling, gone: Competitor) -> None:
        """Refuse if one who has left may be back under another name."""
        was_listed = {number for number, one in self._before.items() if one.listed}
        arrivals = [one for one in self._listed if one.number not in was_listed]
        if gone.number in was_listed:
            later = [one for one in self._listed if one.first_sitting > gone.first_sitting]
            others = [one for one in arrivals if one.path or one.roster_id]  # not `builtin:`
        else:
            later, others = [], []
        twins = [one for one in arrivals + later if one.sha256 and one.sha256 == gone.sha256]
        if suspects := list(dict.fromkeys([*twins, *self._claiming(ruling.entry or ""), *others])):
            new_name = self._surely(suspects[0])
            raise InputError(
                f"{ruling.place}: this ruling is on {ruling.entry!r}, who has left the contest, and"
                f" may be back as {_listing(suspects)}. If so, name the new one, as in"
                f" `{ruling.kind}: {new_name}`; if not, add `removed: true` to the ruling"
            )

    def _surely(self, competitor: Competitor) -> str:
        """A name, id or path for a competitor that can't be taken for another's."""
        has_own_path = competitor.path and _called(competitor.path, self._listed) == competitor
        return competitor.roster_id or (competitor.path if has_own_path else competitor.name)

    def _claiming(self, written: str) -> list[Competitor]:
        """The competitors who are called so, or would be if nobody else had the same name."""
        return [
            one
            for one in self._listed
            if _called(written, [one])
            or one.name == f"{written} ({one.roster_id})"
            or (one.name in self._entries and self._entries[one.name].shared_name == written)
        ]


def _called(written: str, competitors: Iterable[Competitor]) -> Competitor | None:
    """The one competitor that has this name, or else this id or path."""
    fitting = [
        one
        for one in competitors
        if written in (one.name, one.path) or one.roster_id.casefold() == written.casefold()
    ]
    named = [one for one in fitting if one.name == written] or fitting
    return named[0] if len(named) == 1 else None


def _listing(competitors: Sequence[Competitor]) -> str:
    names = [f"{one.name} ({one.roster_id})" if one.roster_id else one.name for one in competitors]
    more = len(names) - _MOST_NAMED
    return " or ".join(names[:_MOST_NAMED] + ([f"{more:,} more"] if more > 0 else []))
