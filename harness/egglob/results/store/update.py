"""Bring a whole results file in line with a plan, or refuse to."""

import json
import os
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
from egglob.results.store.stage import Transition, add_to_record, store_secrecy, store_stage
from egglob.stages import Stage, as_written

_ELSEWHERE = "choose another folder with --out"
_CURE = (
    "Accept that with `egglob run` and --amend REASON (--dry-run shows what it would play),"
    f" or {_ELSEWHERE}."
)
_MOST_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Update:
    changes: list[str]  # to the puzzles, the rules and the close, which only an amendment may make
    schedule_changes: list[str]
    late_changes: list[str]  # to entries once they are fixed, which need an amendment too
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


def update(
    database: sqlite3.Connection, plan: Plan, folder: Path, move: Transition, amend: str | None
) -> Update:
    """Store the plan, in a transaction that the caller must undo on a refusal.

    `amend` is the reason for an amendment.
    """
    if not has_puzzles(database):
        _store_contest(database, plan)
        store_first_edition(database, plan)
    [(game, rules, had_roster)] = database.execute(
        "SELECT game, rules, gradebook NOT NULL FROM contest"
    )
    if game != plan.game:
        raise InputError(f"{folder} holds a run of {game}, not of {plan.game}; {_ELSEWHERE}")
    to_rules = [*rule_changes.described(schema.unpack_rules(rules), plan.rules)]
    if had_roster and not plan.roster:
        to_rules.append("The roster is gone, so entries go by their files' names, with any ids.")
    to_puzzles, grids = amend_puzzles(database, plan)
    changes = [*to_rules, *to_puzzles, *move.amendments]
    if amend is None:
        what = "rules" if to_rules else "puzzles" if to_puzzles else "times"
        _refuse(f"{folder} holds a run with other {what}", changes + grids)
    _store_terms(database, plan, folder)
    store_stage(database, move.stage)
    notes = [*move.notes, *store_secrecy(database, plan.sequences)]

    before = stored_competitors(database)
    entries = store_entries(database, plan, before)
    late = [f"{name} is new or has changed." for name in entries.arrived]
    late += [f"{name} is gone." for name in entries.withdrawn]
    if late and (move.is_released or (move.stage is Stage.OVER and not move.in_final)):
        event = "puzzles were released" if move.is_released else "close"
        notes.append(f"Entries that changed after the {event}: {len(late):,}.")
    late = late if move.in_final or move.is_released else []
    if amend is None:
        cause = "its puzzles are public" if move.is_released else "its final has begun"
        _refuse(f"the entries in {folder} are fixed, since {cause}", late)
    made, withdrawn = store_rulings(database, plan, before)
    notes += _idle_voids(plan, made + withdrawn) if move.in_final else []
    done = Update(changes + grids, notes, late, entries, made, withdrawn)
    if rule_changes.why_outdated(schema.unpack_rules(rules), plan.rules):
        database.execute("UPDATE plays SET counts = FALSE")
    if changes:
        Plays(database, plan.rules, plan.sequences).recount()
    add_to_record(database, "schedule", notes)
    if amend:
        sentences, is_personal = [*changes, *done.lesser_changes()], bool(late or not changes)
        add_to_record(database, "amendment", sentences, amend, is_personal)
    return done


def has_puzzles(database: sqlite3.Connection) -> bool:
    return bool(database.execute("SELECT 1 FROM puzzles").fetchone())


def _store_contest(database: sqlite3.Connection, plan: Plan) -> None:
    database.execute("DELETE FROM contest")
    database.execute(
        "INSERT INTO contest (name, game, rules) VALUES (?, ?, ?)",
        (plan.name, plan.game, schema.pack_rules(plan.rules)),
    )


def _store_terms(database: sqlite3.Connection, plan: Plan, folder: Path) -> None:
    # A relative path still holds when the contest's folder is moved or copied whole.
    file = plan.file and os.path.relpath(os.path.realpath(plan.file.path), folder.resolve())
    terms = {
        "name": plan.name,
        "rules": schema.pack_rules(plan.rules),
        "gradebook": plan.gradebook and json.dumps(asdict(plan.gradebook)),
        "opens": as_written(plan.schedule.opens),
        "closes": as_written(plan.schedule.closes),
        "submissions_per_day": plan.submissions_per_day,
        "file": file and os.fsencode(file),
        "file_digest": plan.file and plan.file.digest,
    }
    database.execute(f"UPDATE contest SET {', '.join(f'{key} = :{key}' for key in terms)}", terms)
    database.execute("UPDATE contest SET salt_key = ? WHERE salt_key = ''", [secrets.token_hex()])


def _idle_voids(plan: Plan, rulings: list[Ruling]) -> list[str]:
    """A sentence for each of these that comes too late to change a provisional puzzle."""
    finals = {puzzle.number for sequence in plan.deciding for puzzle in sequence.puzzles}
    late = {ruling.puzzle for ruling in rulings if ruling.puzzle} - finals
    fixed = "The final has fixed the provisional results"
    return [f"{fixed}, so a ruling on puzzle {number} changes nothing." for number in sorted(late)]


def _refuse(heading: str, changes: list[str]) -> None:
    if changes:
        raise InputError("\n  ".join([f"{heading}:", *changes[:_MOST_SHOWN]]) + f"\n{_CURE}")
