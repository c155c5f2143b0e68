"""Bring a results file's close, its stage and its secrecy in line with a plan."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime

from egglob.errors import JudgeError
from egglob.figures import moment
from egglob.model import Plan
from egglob.results.store.uploads import Uploads


@dataclass(frozen=True, slots=True)
class ScheduleChanges:
    noted: list[str]  # for the record, though they need no amendment
    amendments: list[str]
    entries_are_fixed: bool  # since the final had begun already


def store_schedule(database: sqlite3.Connection, plan: Plan) -> ScheduleChanges:
    """Store it. The plan's puzzles must be stored already."""
    closed, was_in_final = database.execute("SELECT closes, in_final FROM contest").fetchone()
    closes, in_final = packed_time(plan.closes), any(one.final for one in plan.due)
    if in_final and not was_in_final and Uploads(database).hold_up(plan):
        raise JudgeError("a submission came in as the final was to begin; run this again")
    database.execute(
        "UPDATE contest SET opens = ?, closes = ?, submissions_per_day = ?, in_final = ?,"
        " has_closed = ?",
        (packed_time(plan.opens), closes, plan.submissions_per_day, in_final, plan.has_closed),
    )
    noted, amendments = [], []
    if (closed and datetime.fromisoformat(closed)) != plan.closes:
        then, now = (moment(time) if time else "unset" for time in (closed, closes))
        noted.append(f"The close was {then}, and is now {now}.")
    if in_final and not was_in_final:
        noted.append("The final began, with the entries as they stood.")
    if was_in_final and not in_final:
        amendments.append("The final had begun, so its puzzles may be known. It no longer counts.")
    for sequence in plan.sequences:
        change = (
            "UPDATE puzzles SET secret = ?2, committed = committed OR ?2"
            " WHERE in_contest AND sequence = ?1 AND secret != ?2"
        )
        if database.execute(change, (sequence.name, sequence.secret)).rowcount:
            state = "now secret" if sequence.secret else "no longer secret"
            noted.append(f"The sequence {sequence.name!r} is {state}.")
    return ScheduleChanges(noted, amendments, bool(was_in_final and in_final))


def packed_time(time: datetime | None) -> str | None:
    return time.isoformat(" ", "auto" if time.second else "minutes") if time else None
