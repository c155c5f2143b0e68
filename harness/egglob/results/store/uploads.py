"""The uploads that a server has taken, their queue, and what each person may still send."""

import hashlib
import secrets
import sqlite3
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from egglob import stages
from egglob.model import MEGABYTE
from egglob.results.store.schema import insert, read_stage, transaction
from egglob.stages import Stage

BYTES_PER_DAY = 256 * MEGABYTE  # from one person, so that nobody fills the disk
MAX_UNPLAYED = 20  # of one person's, or their quota if that is more; each may yet need a turn
_DAY = timedelta(hours=24)

#: The reasons for rejecting an upload, or null. A disqualification rejects what has not played.
REJECTION = """(SELECT group_concat(reason, '; ') FROM rulings
    WHERE rulings.competitor = uploads.competitor AND withdrawn IS NULL
        AND (rulings.upload = uploads.id OR kind = 'disqualify' AND outcome IS NULL))"""
PRACTICE_VERSIONS = "SELECT entry FROM uploads WHERE practice AND entry NOT NULL"
_SAME_KIND = """FROM uploads AS theirs
    WHERE theirs.competitor = uploads.competitor AND theirs.practice = uploads.practice"""
#: True of a sender's latest practice, and of a real upload that is newer than any that works.
MAY_PLAY = f"""iif(practice, uploads.number = (SELECT max(number) {_SAME_KIND}),
    uploads.number > (SELECT coalesce(max(number), 0) FROM (
        SELECT competitor AS sender, number FROM uploads
        WHERE outcome = 'ok' AND NOT practice AND {REJECTION} IS NULL)
    WHERE sender = uploads.competitor))"""

_SELECT = f"""
    SELECT {REJECTION}, number, uploads.id, key, name, roster_id, received, file, sha256, state,
        nullif(outcome, 'lapsed'), reason, entry, upload IS number, began, tries, finished, practice
    FROM uploads JOIN competitors ON competitors.id = competitor"""
#: It is 0 if there is no public puzzle to practise on.
PRACTICE_QUOTA = """practice_per_day
    * EXISTS (SELECT 1 FROM puzzles WHERE in_contest AND NOT secret AND NOT final)"""
# Practice comes last. Otherwise, whoever has gone longest without a turn is next.
_QUEUE_ORDER = f"""practice,
    (SELECT max(turn) {_SAME_KIND}) NULLS FIRST, (SELECT min(number) {_SAME_KIND})"""


class UploadState(StrEnum):
    QUEUED = "queued"
    PLAYING = "playing"
    DONE = "done"
    SUPERSEDED = "superseded"


class UploadOutcome(StrEnum):
    """The outcome of an upload that is done."""

    OK = "ok"
    BUILD_ERROR = "build_error"
    STOPPED = "stopped"
    REJECTED = "rejected"  # never stored, so that taking the ruling out undoes it
    JUDGE_ERROR = "judge_error"


@dataclass(frozen=True, slots=True)
class Upload:
    number: int
    id: str  # for its sender; it tells nothing of anyone else's
    key: str  # its sender's
    sender: str  # their name
    sender_id: str
    received: str
    file: str
    sha256: str
    state: str
    outcome: str | None
    reason: str  # why it was stopped or rejected
    version: int | None  # the id of its entry
    counts: bool  # it is its sender's entry
    began: str | None  # the start of its last turn
    tries: int  # the turn under way, and those at which the judge failed
    finished: int  # it rises as uploads are done
    practice: bool  # it plays only the public puzzles, and never counts


class NotOpenError(Exception):
    """The contest has not opened, has closed, or takes no practice."""


class OverLimitError(Exception):
    """The sender must wait."""

    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Allowance(NamedTuple):
    """What one person may still send of one kind: real uploads, or practice."""

    most: int  # in any 24 hours
    left: int  # less one that is queued or playing, which another may still replace
    refusal: NotOpenError | OverLimitError | None  # if they may send none now


def queue_latest(database: sqlite3.Connection, sender: int) -> None:
    """Queue a person's latest of each kind that may play, in place of their other unplayed."""
    unplayed = "competitor = ?1 AND outcome IS NULL"
    database.execute(
        f"""
        UPDATE uploads SET state = CASE
            WHEN number NOT IN (SELECT max(number) FROM uploads
                WHERE {unplayed} AND {MAY_PLAY} AND {REJECTION} IS NULL GROUP BY practice)
            THEN 'superseded'
            WHEN state = 'playing' THEN state ELSE 'queued' END
        WHERE {unplayed}""",
        [sender],
    )


class Uploads:
    """Adds and finds uploads. It is for one thread at a time."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def add(
        self, sender: int, file: str, content: bytes, request_key: str = "", practice: bool = False
    ) -> Upload:
        """Store a submission, in place of its sender's of that kind that is queued or playing."""
        sha256 = hashlib.sha256(content).hexdigest()
        with transaction(self.database) as database:
            same = "competitor = ? AND request_key = ? AND request_key != '' AND sha256 = ?"
            if repeated := self._where(
                f"{same} AND practice = ?", sender, request_key, sha256, practice
            ):
                return repeated[0]
            # Read under the lock, so that none slips in once the judge has seen the close.
            now = stages.now()
            self.require_open(sender)
            if refusal := self.allowance(sender, practice, len(content)).refusal:
                raise refusal
            row = {"id": secrets.token_hex(8), "competitor": sender, "received": _timestamp(now)}
            row |= {
                "file": file,
                "sha256": sha256,
                "size": len(content),
                "state": UploadState.QUEUED,
                "practice": practice,
            }
            number = insert(database, "uploads", request_key=request_key, **row)
            insert(database, "upload_files", upload=number, content=content)
            queue_latest(database, sender)
            return self._where("number = ?", number)[0]

    def unjudged(self) -> list[Upload]:
        """Those at which the judge failed, and which may yet count."""
        return self._where(
            f"outcome = ? AND NOT practice AND {MAY_PLAY}", UploadOutcome.JUDGE_ERROR
        )

    def has_request(self, sender: int, request_key: str) -> bool:
        return bool(
            request_key and self._where("competitor = ? AND request_key = ?", sender, request_key)
        )

    def extension_of(self, sender: int) -> datetime | None:
        query = "SELECT until FROM rulings WHERE competitor = ? AND until NOT NULL"
        times = self.database.execute(f"{query} AND withdrawn IS NULL", [sender])
        return max((datetime.fromisoformat(until) for (until,) in times), default=None)

    def require_open(self, sender: int) -> None:
        """Raise NotOpenError unless the contest is open to this sender."""
        recorded, schedule = read_stage(self.database)
        closes = schedule.closes_for(self.extension_of(sender))
        if schedule.opens and schedule.stage_now(recorded) is Stage.WAITING:
            raise NotOpenError(
                f"the contest opens on {schedule.moment(schedule.opens)}; send it then"
            )
        if closes and (recorded.has_closed or stages.has_passed(closes)):
            cure = "only the organiser can give you more time"
            raise NotOpenError(f"the contest closed on {schedule.moment(closes)}, and {cure}")

    def allowance(self, sender: int, practice: bool, size: int = 0) -> Allowance:
        """What is left of a sender's quota, and why they may not send `size` more bytes now."""
        quota = PRACTICE_QUOTA if practice else "submissions_per_day"
        [(most,)] = self.database.execute(f"SELECT coalesce({quota}, 0) FROM contest")
        if not most:
            return Allowance(
                0, 0, NotOpenError("this contest takes no practice, but only real submissions")
            )
        of_kind, kind = "competitor = ? AND practice = ?", "practice " if practice else ""
        today = self.database.execute(
            "SELECT received, size, outcome IN ('ok', 'stopped') IS TRUE FROM uploads"
            f" WHERE {of_kind} AND received > ? ORDER BY number DESC",
            (sender, practice, _timestamp(stages.now() - _DAY)),
        )
        spent = 0
        for received, upload_size, is_spent in today.fetchall():
            spent, size = spent + is_spent, size + upload_size
            if spent == most or size > BYTES_PER_DAY:
                limit = f"{most:,}" if spent == most else f"{BYTES_PER_DAY // MEGABYTE} MB"
                rule = f"{kind}submissions are limited to {limit} in 24 hours"
                free_at = datetime.fromisoformat(received) + _DAY
                return Allowance(most, 0, self._limit_until(free_at, rule, sender))
        unplayed = self._where(f"{of_kind} AND outcome IS NULL AND {MAY_PLAY}", sender, practice)
        refusal = None
        if len(unplayed) >= max(MAX_UNPLAYED, most):
            problem = f"{len(unplayed):,} of your submissions have yet to play; wait for the latest"
            refusal = OverLimitError(problem, 60)
        return Allowance(most, most - spent - any(u.outcome is None for u in unplayed), refusal)

    def _limit_until(self, free_at: datetime, rule: str, sender: int) -> OverLimitError:
        _, schedule = read_stage(self.database)
        closes = schedule.closes_for(self.extension_of(sender))
        minute = (free_at + timedelta(minutes=1)).replace(second=0, microsecond=0)
        outlook = f"you may send another on {schedule.moment(minute)}"
        if closes and minute >= closes:
            outlook = "none comes free before the close"
        return OverLimitError(f"{rule}, and {outlook}", (free_at - stages.now()).total_seconds())

    def describe_entry(self, sender: int) -> str:
        """Say which of a sender's entries counts, and which may yet take its place."""
        _, schedule = read_stage(self.database)
        query = "SELECT 1 FROM entries WHERE competitor = ? AND in_contest"
        said = "You have no entry that works"
        if sent := self._where("competitor = ? AND upload IS number", sender):
            if sent[0].outcome == UploadOutcome.OK:
                said = f"Your entry is {sent[0].file}, sent on {schedule.moment(sent[0].received)}"
        elif self.database.execute(query, [sender]).fetchone():
            said = "Your entry is the one that the organiser put in for you"
        pending = "competitor = ? AND state IN ('queued', 'playing') AND NOT practice"
        waiting = self._where(pending, sender)
        return f"{said}; {waiting[0].file} has yet to be judged" if waiting else said

    def sent_by(self, sender: int, upload_id: str | None = None) -> list[Upload]:
        """A sender's uploads, newest first; or only the one with this id."""
        return self._where(
            "competitor = ? AND uploads.id = coalesce(?, uploads.id)", sender, upload_id
        )

    def all(self) -> list[Upload]:
        """Every upload, oldest first."""
        return self._where("TRUE", order="number")

    def best_of_each_sender(self, rejected: Collection[str]) -> list[tuple[Upload, bool]]:
        """Each sender's latest working upload, or else latest unbuilt one; and if it works."""
        rows = self.database.execute(
            "SELECT id, competitor, number, outcome = 'ok' AS works FROM uploads"
            " WHERE outcome IN ('ok', 'build_error') AND NOT practice ORDER BY works, number"
        )
        best = {sender: facts for upload_id, sender, *facts in rows if upload_id not in rejected}
        return [(self._where("number = ?", number)[0], works) for number, works in best.values()]

    def waiting(self) -> list[Upload]:
        """The uploads that are queued or playing, in the order of their turns."""
        return self._where("state IN ('queued', 'playing') AND listed", order=_QUEUE_ORDER)

    def _where(self, condition: str, *values: object, order: str = "number DESC") -> list[Upload]:
        rows = self.database.execute(f"{_SELECT} WHERE {condition} ORDER BY {order}", values)
        return [_apply_rejection(Upload(*facts), rejection) for rejection, *facts in rows]


def _apply_rejection(upload: Upload, rejection: str | None) -> Upload:
    if rejection is None:
        return upload
    state, outcome = UploadState.DONE.value, UploadOutcome.REJECTED.value
    return replace(upload, state=state, outcome=outcome, reason=rejection, counts=False)


def _timestamp(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds")
