"""Record the turns that uploads take. Only the judge that has the run does this."""

import sqlite3
from collections.abc import Collection

from egglob.model import Entry
from egglob.results.store.entries import competitor_number, put_in_contest
from egglob.results.store.schema import IN_FINAL, now, transaction, update
from egglob.results.store.uploads import (
    MAY_PLAY,
    Upload,
    UploadOutcome,
    queue_latest,
)

MAX_TRIES = 10  # at one upload, so that it can't delay the final for ever


def begin(database: sqlite3.Connection, upload: Upload) -> bool:
    """Mark an upload as playing, unless it was just replaced. The try counts even after a kill."""
    with transaction(database):
        begun = database.execute(
            """
            UPDATE uploads SET state = 'playing', began = ?, tries = tries + 1,
                turn = (SELECT coalesce(max(turn), 0) + 1 FROM uploads)
            WHERE number = ? AND state = 'queued'""",
            (now(), upload.number),
        )
    return bool(begun.rowcount)


def playing_numbers(database: sqlite3.Connection) -> set[int]:
    return {n for (n,) in database.execute("SELECT number FROM uploads WHERE state = 'playing'")}


def put_back(database: sqlite3.Connection, numbers: Collection[int], on_purpose: bool) -> None:
    """Queue these uploads again, behind the others. If `on_purpose`, the try is not counted."""
    query = """UPDATE uploads SET state = iif(state = 'playing', 'queued', state), tries = tries - ?
        WHERE number = ?"""
    if numbers:
        with transaction(database):
            database.executemany(query, ((on_purpose, number) for number in numbers))


def finish(
    database: sqlite3.Connection, upload: Upload, outcome: UploadOutcome, reason: str = ""
) -> None:
    """Mark an upload done. Unless it works, the one that it replaced is queued."""
    with transaction(database):
        facts = {"outcome": outcome, "reason": reason, "finished": last_finished(database) + 1}
        facts |= {} if outcome is UploadOutcome.JUDGE_ERROR else {"tries": 0}
        update(database, "uploads", {"number": upload.number}, state="done", **facts)
        queue_latest(database, competitor_number(database, upload.key))


def last_finished(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT coalesce(max(finished), 0) FROM uploads").fetchone()[0])


def requeue(database: sqlite3.Connection, outcome: UploadOutcome, ignore_tries: bool) -> None:
    """Queue the uploads that had this outcome and may still count, unless the final has begun.

    One that has used up its tries gets one more only if `ignore_tries`.
    """
    with transaction(database):
        if database.execute(f"SELECT {IN_FINAL}").fetchone()[0]:
            return
        database.execute(
            "UPDATE uploads SET outcome = NULL, reason = '', tries = min(tries, ?1 - 1)"
            f" WHERE outcome = ?2 AND {MAY_PLAY} AND (tries < ?1 OR ?3)",
            (MAX_TRIES, outcome, ignore_tries),
        )
        unplayed = "SELECT DISTINCT competitor FROM uploads WHERE outcome IS NULL"
        for (sender,) in database.execute(unplayed).fetchall():
            queue_latest(database, sender)


def content_of(database: sqlite3.Connection, upload: Upload) -> bytes | None:
    """An upload's bytes, or None once its stored entry has replaced them."""
    query = "SELECT content FROM upload_files WHERE upload = ?"
    return next((content for (content,) in database.execute(query, [upload.number])), None)


def delete_content(database: sqlite3.Connection, upload: Upload) -> None:
    database.execute("DELETE FROM upload_files WHERE upload = ?", [upload.number])


def has_only_failed(database: sqlite3.Connection, version: int) -> bool:
    """Whether a version came from uploads, none of which worked."""
    query = "SELECT max(outcome IS 'ok') IS FALSE FROM uploads WHERE entry = ?"
    return bool(database.execute(query, [version]).fetchone()[0])


def link_entry(
    database: sqlite3.Connection, entry: Entry, version: int, outcome: UploadOutcome
) -> None:
    """Link an upload to its entry, which counts unless it is practice or has a better rival.

    The order is that of a plan: a named item, an upload that works, a file, one that did not build.
    """
    database.execute(
        "UPDATE uploads SET entry = ?, size = max(size, ?) WHERE number = ?",
        (version, sum(map(len, entry.source.files.values())), entry.upload),
    )
    if entry.is_practice:
        return
    rival = """
        SELECT overrides_uploads, outcome IS 'build_error' AND number < ?
        FROM competitors JOIN entries ON entries.competitor = competitors.id AND in_contest
        LEFT JOIN uploads ON number = upload WHERE key = ?"""
    is_named, is_older_failure = next(database.execute(rival, (entry.upload, entry.key)), (0, 1))
    stands_in = outcome is UploadOutcome.BUILD_ERROR and is_older_failure
    if stands_in or (outcome is UploadOutcome.OK and not is_named):
        put_in_contest(database, entry, version)
