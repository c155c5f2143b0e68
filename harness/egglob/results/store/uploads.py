"""The uploads that a server has taken, their queue, and the tokens of their senders."""

import hashlib
import secrets
import sqlite3
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from egglob import stages
from egglob.figures import moment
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
#: True of an upload that is newer than its sender's latest working one.
MAY_COUNT = f"""uploads.number > (SELECT coalesce(max(number), 0) FROM (
    SELECT competitor AS sender, number FROM uploads WHERE outcome = 'ok' AND {REJECTION} IS NULL)
    WHERE sender = uploads.competitor)"""

_SELECT = f"""
    SELECT {REJECTION}, number, uploads.id, key, name, roster_id, received, file, sha256, state,
        nullif(outcome, 'lapsed'), reason, entry, upload IS number, began, tries, finished
    FROM uploads JOIN competitors ON competitors.id = competitor"""
# Whoever has gone longest without a turn is next.
_SAME_SENDER = "FROM uploads AS theirs WHERE theirs.competitor = uploads.competitor"
_QUEUE_ORDER = f"(SELECT max(turn) {_SAME_SENDER}) NULLS FIRST, (SELECT min(number) {_SAME_SENDER})"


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


class NotOpenError(Exception):
    """The contest has not opened, or has closed."""


class OverLimitError(Exception):
    """The sender must wait."""

    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason)
        self.seconds = seconds


def queue_latest(database: sqlite3.Connection, sender: int) -> None:
    """Queue a person's latest upload that may yet count. Their other unplayed ones are replaced."""
    unplayed = "competitor = ?1 AND outcome IS NULL"
    database.execute(
        f"""
        UPDATE uploads SET state = CASE
            WHEN number IS NOT (SELECT max(number) FROM uploads
                WHERE {unplayed} AND {MAY_COUNT} AND {REJECTION} IS NULL) THEN 'superseded'
            WHEN state = 'playing' THEN state ELSE 'queued' END
        WHERE {unplayed}""",
        [sender],
    )


class Uploads:
    """Adds and finds uploads. It is for one thread at a time."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def add(self, sender: int, file: str, content: bytes, request_key: str = "") -> Upload:
        """Store a submission, in place of any of its sender's that is queued or playing."""
        sha256 = hashlib.sha256(content).hexdigest()
        with transaction(self.database) as database:
            same = "competitor = ? AND request_key = ? AND request_key != '' AND sha256 = ?"
            if repeated := self._where(same, sender, request_key, sha256):
                return repeated[0]
            # Read under the lock, so that none slips in once the judge has seen the close.
            now = stages.now()
            self.require_allowed(sender, len(content))
            row = {"id": secrets.token_hex(8), "competitor": sender, "received": _timestamp(now)}
            row |= {
                "file": file,
                "sha256": sha256,
                "size": len(content),
                "state": UploadState.QUEUED,
            }
            number = insert(database, "uploads", request_key=request_key, **row)
            insert(database, "upload_files", upload=number, content=content)
            queue_latest(database, sender)
            return self._where("number = ?", number)[0]

    def unjudged(self) -> list[Upload]:
        """Those at which the judge failed, and which may yet count."""
        return self._where(f"outcome = ? AND {MAY_COUNT}", UploadOutcome.JUDGE_ERROR)

    def has_request(self, sender: int, request_key: str) -> bool:
        return bool(
            request_key and self._where("competitor = ? AND request_key = ?", sender, request_key)
        )

    def extension_of(self, sender: int) -> datetime | None:
        query = "SELECT until FROM rulings WHERE competitor = ? AND until NOT NULL"
        times = self.database.execute(f"{query} AND withdrawn IS NULL", [sender])
        return max((datetime.fromisoformat(until) for (until,) in times), default=None)

    def require_allowed(self, sender: int, size: int = 0) -> None:
        """Raise NotOpenError or OverLimitError unless they may send this many bytes."""
        recorded, schedule = read_stage(self.database)
        closes = schedule.closes_for(self.extension_of(sender))
        if schedule.opens and schedule.stage_now(recorded) is Stage.WAITING:
            raise NotOpenError(f"the contest opens on {moment(schedule.opens)}")
        if closes and (recorded.has_closed or stages.has_passed(closes)):
            raise NotOpenError(f"the contest closed on {moment(closes)}")
        self._require_quota(sender, size)

    def _require_quota(self, sender: int, size: int) -> None:
        [(most,)] = self.database.execute("SELECT submissions_per_day FROM contest")
        today = self.database.execute(
            "SELECT received, size, outcome IN ('ok', 'stopped') IS TRUE FROM uploads"
            " WHERE competitor = ? AND received > ? ORDER BY number DESC",
            (sender, _timestamp((now := stages.now()) - _DAY)),
        )
        spent = 0
        for received, upload_size, is_spent in today.fetchall():
            spent, size = spent + is_spent, size + upload_size
            if spent == most or size > BYTES_PER_DAY:
                free_at = datetime.fromisoformat(received) + _DAY
                limit = f"{most:,}" if spent == most else f"{BYTES_PER_DAY // MEGABYTE} MB"
                raise OverLimitError(
                    f"submissions are limited to {limit} in 24 hours; you may send another on"
                    f" {moment((free_at + timedelta(minutes=1)).isoformat(timespec='minutes'))}",
                    (free_at - now).total_seconds(),
                )
        unplayed = f"competitor = ? AND outcome IS NULL AND {MAY_COUNT}"
        if (count := len(self._where(unplayed, sender))) >= max(MAX_UNPLAYED, most or 0):
            problem = f"{count:,} of your submissions have yet to play; wait for the latest"
            raise OverLimitError(problem, 60)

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
            " WHERE outcome IN ('ok', 'build_error') ORDER BY works, number"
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


class Sender(NamedTuple):
    number: int  # the competitor's
    key: str
    name: str


def has_token(database: sqlite3.Connection, key: str) -> bool:
    return bool(database.execute("SELECT 1 FROM tokens WHERE key = ?", [key]).fetchone())


def new_token(database: sqlite3.Connection, key: str) -> str:
    """Issue a competitor a token, replacing any earlier one. Only its hash is stored."""
    token = f"egg_{secrets.token_hex(16)}"  # no spreadsheet takes it for a number or a formula
    database.execute("REPLACE INTO tokens (key, sha256) VALUES (?, ?)", (key, _token_hash(token)))
    return token


def sender_with(database: sqlite3.Connection, token: str) -> Sender | None:
    """The owner of a token, if they are still on the roster."""
    found = database.execute(
        "SELECT id, key, name FROM tokens JOIN competitors USING (key) WHERE sha256 = ? AND listed",
        [_token_hash(token)],
    ).fetchone()
    return Sender(*found) if found else None


def _token_hash(token: str) -> str:
    """Hash a token. It is too long to guess, so it needs no salt and no slow hash."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
