"""The stages of a contest, and the times that move it through the first three."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from enum import StrEnum

from egglob.figures import moment


class Stage(StrEnum):
    """Where a contest stands. A run records it, and only `lifecycle.advance` changes it."""

    WAITING = "waiting"  # for `opens`
    OPEN = "open"  # entries come and change
    CLOSING = "closing"  # every deadline has passed, and what came in time is being played
    FINAL = "final"  # the entries are fixed, and the final is being played
    OVER = "over"  # everything has been played

    @property
    def has_closed(self) -> bool:
        return self not in (Stage.WAITING, Stage.OPEN)


@dataclass(frozen=True, slots=True)
class Schedule:
    opens: datetime | None = None  # for uploads
    closes: datetime | None = None
    extended: datetime | None = None  # the latest extension

    @property
    def last_close(self) -> datetime | None:
        """The latest deadline of anyone, counting extensions."""
        return self.closes_for(self.extended)

    @property
    def zone(self) -> tzinfo:
        """The contest's time zone, in which every time is shown."""
        time = self.closes or self.opens
        return (time and time.tzinfo) or UTC

    def moment(self, time: datetime | str) -> str:
        """Format a time, or an ISO string, in the contest's zone."""
        return moment(self.in_zone(time))

    def in_zone(self, time: datetime | str) -> datetime:
        return (datetime.fromisoformat(time) if isinstance(time, str) else time).astimezone(
            self.zone
        )

    def closes_for(self, extension: datetime | None) -> datetime | None:
        return self.closes and max(self.closes, extension or self.closes)

    def stage_now(self, recorded: Stage = Stage.WAITING) -> Stage:
        """The stage that is due by the clock. A closed contest stays closed."""
        if recorded.has_closed:
            return recorded
        if has_passed(self.last_close):
            return Stage.CLOSING
        return Stage.WAITING if self.opens and not has_passed(self.opens) else Stage.OPEN


def now() -> datetime:
    """The time by which a contest opens and closes."""
    return datetime.now(UTC)


def has_passed(time: datetime | None) -> bool:
    return time is not None and time <= now()


def as_written(time: datetime | None) -> str | None:
    """Format a time as a contest file writes it."""
    if time is None:
        return None
    return time.isoformat(" ", "auto" if time.second or time.microsecond else "minutes")
