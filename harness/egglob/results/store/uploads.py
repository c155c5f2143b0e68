"""The submissions that a server has taken, and the queue in which they wait."""

import hashlib
import secrets
import sqlite3
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from egglob import stages
from egglob.figures import moment
from egglob.model import MEGABYTE, Entry, Verdict
from egglob.results.store.entries import put_in_contest
from egglob.results.store.schema import IN_FINAL, insert, transaction, update
from egglob.results.store.stage import read_stage
from egglob.stages import Stage

BYTES_PER_DAY = 256 * MEGABYTE  # from one person, so that nobody fills the disk
_DAY = timedelta(hours=24)

_COLUMNS = """uploads.number, uploads.id, key, name, received, file, sha256, state, turn, outcome,
    entry, upload IS number"""
_FROM = "FROM uploads JOIN competitors ON competitors.id = competitor"
_WAITING = f"{_FROM} WHERE state IN ('queued', 'playing') AND NOT {IN_FINAL}"
# Whoever has gone longest without a turn is next. What a killed judge was playing comes first.
_THEIRS = "FROM uploads AS its WHERE its.competitor = uploads.competitor"
_IN_TURN = f"""ORDER BY state != 'playing', (SELECT max(turn) {_THEIRS}) NULLS FIRST,
    (SELECT min(number) {_THEIRS}), uploads.number"""


class State(StrEnum):
    QUEUED = "queued"
    PLAYING = "playing"
    DONE = "done"
    SUPERSEDED = "superseded"


@dataclass(frozen=True, slots=True)
class Upload:
    number: int
    id: str  # for its sender; it tells nothing of anyone else's
    key: str  # its sender's
    sender: str  # their name
    received: str
    file: str
    sha256: str
    state: str
    turn: int | None
    outcome: str | None  # ok, build_error or judge_error
    version: int | None  # the id of its entry
    counts: bool  # it is its sender's entry


class OutOfHoursError(Exception):
    """The contest has not opened, or has closed."""


class OverLimitError(Exception):
    """The sender must wait."""

    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Uploads:
    """It is for one thread at a time."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def take_in(self, sender: int, file: str, content: bytes, request_key: str = "") -> Upload:
        """Store a submission, in place of any that its sender has queued."""
        sha256 = hashlib.sha256(content).hexdigest()
        with transaction(self.database) as database:
            same = "competitor = ? AND request_key = ? AND request_key != '' AND sha256 = ?"
            for upload in self._where(same, sender, request_key, sha256):
                return upload
            # Read under the lock, so that none slips in once the judge has seen the close.
            now = stages.now()
            self.require_allowed(sender, len(content))
            database.execute(
                "UPDATE uploads SET state = 'superseded' WHERE competitor = ? AND state = 'queued'",
                [sender],
            )
            row = {"id": secrets.token_hex(8), "competitor": sender, "received": _packed(now)}
            row |= {"file": file, "sha256": sha256, "size": len(content), "state": State.QUEUED}
            number = insert(database, "uploads", request_key=request_key, **row)
            insert(database, "upload_files", upload=number, content=content)
            return self._where("number = ?", number)[0]

    def has_request(self, sender: int, request_key: str) -> bool:
        return bool(
            request_key and self._where("competitor = ? AND request_key = ?", sender, request_key)
        )

    def require_allowed(self, sender: int, size: int = 0) -> None:
        """Raise OutOfHoursError or OverLimitError unless they may send this many bytes."""
        recorded, schedule = read_stage(self.database)
        stage, now = schedule.stage_now(recorded), stages.now()  # the judge may be busy
        if schedule.opens and stage is Stage.WAITING:
            raise OutOfHoursError(f"the contest opens on {moment(schedule.opens)}")
        if schedule.closes and stage.has_closed:
            raise OutOfHoursError(f"the contest closed on {moment(schedule.closes)}")
        [(most,)] = self.database.execute("SELECT submissions_per_day FROM contest")
        today = self.database.execute(
            "SELECT received, size, state = 'playing' OR outcome IS 'ok' FROM uploads"
            " WHERE competitor = ? AND received > ? ORDER BY number DESC",
            (sender, _packed(now - _DAY)),
        )
        spent = 0
        for received, its_size, is_spent in today.fetchall():
            spent, size = spent + is_spent, size + its_size
            if spent == most or size > BYTES_PER_DAY:
                free_at = datetime.fromisoformat(received) + _DAY
                limit = f"{most:,}" if spent == most else f"{BYTES_PER_DAY // MEGABYTE} MB"
                raise OverLimitError(
                    f"submissions are limited to {limit} in 24 hours; you may send another on"
                    f" {moment((free_at + timedelta(minutes=1)).isoformat(timespec='minutes'))}",
                    (free_at - now).total_seconds(),
                )

    def sent_by(self, sender: int, upload_id: str | None = None) -> list[Upload]:
        """All of theirs, the newest first; or the one with this id."""
        return self._where(
            "competitor = ? AND uploads.id = coalesce(?, uploads.id)", sender, upload_id
        )

    def waiting(self) -> list[Upload]:
        """Those that are being played, and then the rest in the order of their turns."""
        rows = self.database.execute(f"SELECT {_COLUMNS} {_WAITING} AND listed {_IN_TURN}")
        return [Upload(*row) for row in rows]

    def last_turn_done(self) -> int:
        [(turn,)] = self.database.execute("SELECT max(turn) FROM uploads WHERE state = 'done'")
        return turn or 0

    def begin_turn(self, most: int) -> list[Upload]:
        """Take those that play next, each from another person."""
        with transaction(self.database) as database:
            firsts: dict[str, Upload] = {}
            for upload in self.waiting():
                firsts.setdefault(upload.key, upload)
            for upload in (taken := list(firsts.values())[:most]):
                database.execute(
                    "UPDATE uploads SET state = 'playing',"
                    " turn = (SELECT coalesce(max(turn), 0) + 1 FROM uploads) WHERE number = ?",
                    [upload.number],
                )
        return taken

    def put_back(self) -> None:
        """Send what is playing to the back of the queue, so that it holds nobody up."""
        with transaction(self.database) as database:
            database.execute("UPDATE uploads SET state = 'queued' WHERE state = 'playing'")

    def queue_again_unjudged(self) -> None:
        """Queue each person's latest that may build, if the judge failed at it."""
        with transaction(self.database) as database:
            database.execute(
                f"""
                UPDATE uploads SET state = 'queued', outcome = NULL
                WHERE outcome = 'judge_error' AND NOT {IN_FINAL} AND number IN (
                    SELECT max(number) FROM uploads
                    WHERE state != 'superseded' AND outcome IS NOT 'build_error' GROUP BY competitor
                )"""
            )

    def give_up(self, upload: Upload) -> None:
        with transaction(self.database) as database:
            update(database, "uploads", {"id": upload.id}, state="done", outcome="judge_error")

    def content_of(self, upload: Upload) -> bytes:
        query = "SELECT content FROM upload_files WHERE upload = ?"
        return bytes(self.database.execute(query, [upload.number]).fetchone()[0])

    def finish(self, upload: Upload, entry: Entry, version: int, outcome: Verdict) -> None:
        """Mark it done. It counts if it built, or if its sender has nothing that did."""
        self.database.execute(
            "UPDATE uploads SET state = 'done', outcome = ?, entry = ?, size = max(size, ?)"
            " WHERE number = ?",
            (outcome, version, sum(map(len, entry.source.files.values())), upload.number),
        )
        is_all_they_have = outcome is Verdict.BUILD_ERROR and not self._has_entry(upload.key)
        if outcome is Verdict.OK or is_all_they_have:
            put_in_contest(self.database, entry, version)

    def _has_entry(self, key: str) -> bool:
        """Whether they have one in the contest, other than an upload that did not build."""
        query = """
            SELECT 1 FROM competitors JOIN entries ON entries.competitor = competitors.id
            LEFT JOIN uploads ON number = upload
            WHERE key = ? AND in_contest AND coalesce(outcome, 'ok') = 'ok'"""
        return bool(self.database.execute(query, [key]).fetchone())

    def _where(self, condition: str, *values: object) -> list[Upload]:
        query = f"SELECT {_COLUMNS} {_FROM} WHERE {condition} ORDER BY number DESC"
        return [Upload(*row) for row in self.database.execute(query, values)]


def _packed(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds")
