"""Bring a whole results file in line with a plan, or refuse to."""

import json
import secrets
import sqlite3
from collections.abc import Iterator, Sized
from dataclasses import asdict, dataclass
from pathlib import Path

from egglob.errors import InputError
from egglob.model import Plan, Ruling
from egglob.results import rule_changes
from egglob.results.store import schema
from egglob.results.store.editions import amend_puzzles, store_first_edition
from egglob.results.store.entries import EntryChanges, store_entries
from egglob.results.store.plays import Plays
from egglob.results.store.recognition import stored_competitors
from egglob.results.store.rulings import store_rulings
from egglob.results.store.schedule import packed_time, store_schedule

_ELSEWHERE = "choose another folder with --out"
_CURE = (
    "Accept that with `egglob run` and --amend REASON (--dry-run shows what it would play),"
    f" or {_ELSEWHERE}."
)
_MOST_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Update:
    changes: list[str]  # to the puzzles and the rules, which only an amendment may make
    schedule_changes: list[str]
    late_changes: list[str]  # to entries once the final has begun, which need an amendment too
    entry_changes: EntryChanges
    rulings_made: list[Ruling]
    rulings_withdrawn: list[Ruling]

    @property
    def needs_amend(self) -> bool:
        return bool(self.changes or self.late_changes)

    def lesser_changes(self) -> Iterator[str]:
        """Count the changes to entries and rulings. The record is published, so it names none."""
        counted: dict[str, Sized] = {
            "New or changed entries": self.entry_changes.arrived,
            "Entries withdrawn": self.entry_changes.withdrawn,
            "New rulings": self.rulings_made,
            "Rulings taken out": self.rulings_withdrawn,
        }
        return (f"{title}: {len(items):,}." for title, items in counted.items() if items)


def start(database: sqlite3.Connection, plan: Plan) -> None:
    """Make an empty run, in a transaction that is left open."""
    database.executescript(f"BEGIN; {schema.TABLES}")
    _store_contest(database, plan)


def update(database: sqlite3.Connection, plan: Plan, folder: Path, amend: str | None) -> Update:
    """Store the plan, in a transaction that the caller must undo on a refusal.

    `amend` is the reason for an amendment.
    """
    if not has_puzzles(database):
        _store_contest(database, plan)
        store_first_edition(database, plan)
    game, rules = database.execute("SELECT game, rules FROM contest").fetchone()
    if game != plan.game:
        raise InputError(f"{folder} holds a run of {game}, not of {plan.game}; {_ELSEWHERE}")
    changes = [*rule_changes.described(schema.unpack_rules(rules), plan.rules)]
    what = "rules" if changes else "puzzles"
    to_puzzles, grids = amend_puzzles(database, plan)
    changes += to_puzzles
    schedule = store_schedule(database, plan)
    what = what if changes else "times"
    changes += schedule.amendments
    if amend is None:
        _refuse(f"{folder} holds a run with other {what}", changes + grids)
    gradebook = plan.gradebook and json.dumps(asdict(plan.gradebook))
    database.execute(
        "UPDATE contest SET name = ?, rules = ?, gradebook = ?,"
        " salt_key = iif(salt_key = '', ?, salt_key)",
        (plan.name, schema.pack_rules(plan.rules), gradebook, secrets.token_hex()),
    )
    before = stored_competitors(database)
    entries = store_entries(database, plan, before)
    late = [f"{name} is new or has changed." for name in entries.arrived]
    late += [f"{name} is gone." for name in entries.withdrawn]
    if late and before and plan.has_closed and not any(one.final for one in plan.sequences):
        schedule.noted.append(f"Entries that changed after the close: {len(late):,}.")
    late = late if schedule.entries_are_fixed else []
    if amend is None:
        _refuse(f"the final in {folder} has begun, and its entries were others", late)
    done = Update(
        changes + grids, schedule.noted, late, entries, *store_rulings(database, plan, before)
    )
    if changes:
        Plays(database, plan.rules, plan.sequences).recount()
    _record(database, "schedule", "", schedule.noted)
    if amend:
        _record(database, "amendment", amend, [*changes, *done.lesser_changes()])
    return done


def has_puzzles(database: sqlite3.Connection) -> bool:
    return bool(database.execute("SELECT 1 FROM puzzles").fetchone())


def _store_contest(database: sqlite3.Connection, plan: Plan) -> None:
    database.execute("DELETE FROM contest")
    database.execute(
        "INSERT INTO contest (name, game, rules, closes) VALUES (?, ?, ?, ?)",
        (plan.name, plan.game, schema.pack_rules(plan.rules), packed_time(plan.closes)),
    )


def _refuse(heading: str, changes: list[str]) -> None:
    if changes:
        raise InputError("\n  ".join([f"{heading}:", *changes[:_MOST_SHOWN]]) + f"\n{_CURE}")


def _record(database: sqlite3.Connection, kind: str, reason: str, sentences: list[str]) -> None:
    if sentences:
        schema.insert(
            database, "amendments", None, schema.now(), reason, json.dumps(sentences), kind
        )
