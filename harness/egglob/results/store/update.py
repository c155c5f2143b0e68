"""Bring a whole results file in line with a plan, or refuse to."""

import json
import sqlite3
from collections.abc import Iterator, Sized
from dataclasses import dataclass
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

_ELSEWHERE = "choose another folder with --out"
_CURE = f"Accept that with --amend REASON (--dry-run shows what it would play), or {_ELSEWHERE}."
_MOST_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Update:
    changes: list[str]  # to the puzzles and the rules, which only an amendment may make
    entry_changes: EntryChanges
    rulings_made: list[Ruling]
    rulings_withdrawn: list[Ruling]

    def lesser_changes(self) -> Iterator[str]:
        """Count the changes that need no amendment.

        They are not named, as the record is published.
        """
        counted: dict[str, Sized] = {
            "New or changed entries": self.entry_changes.arrived,
            "Entries withdrawn": self.entry_changes.withdrawn,
            "New rulings": self.rulings_made,
            "Rulings taken out": self.rulings_withdrawn,
        }
        return (f"{title}: {len(items):,}." for title, items in counted.items() if items)


def start(database: sqlite3.Connection, plan: Plan) -> None:
    """Fill an empty database, in a transaction that is left open."""
    database.executescript(f"BEGIN; {schema.TABLES}")
    schema.insert(database, "contest", plan.name, plan.game, schema.pack_rules(plan.rules))
    store_first_edition(database, plan)


def update(database: sqlite3.Connection, plan: Plan, folder: Path, amend: str | None) -> Update:
    """Store the plan, in a transaction that the caller must undo on a refusal.

    `amend` is the reason for an amendment.
    """
    game, rules = database.execute("SELECT game, rules FROM contest").fetchone()
    if game != plan.game:
        raise InputError(f"{folder} holds a run of {game}, not of {plan.game}; {_ELSEWHERE}")
    changes = [*rule_changes.described(schema.unpack_rules(rules), plan.rules)]
    what = "rules" if changes else "puzzles"
    changes += amend_puzzles(database, plan)
    if changes and amend is None:
        lines = [f"{folder} holds a run with other {what}:", *changes[:_MOST_SHOWN]]
        raise InputError("\n  ".join(lines) + f"\n{_CURE}")
    database.execute(
        "UPDATE contest SET name = ?, rules = ?", (plan.name, schema.pack_rules(plan.rules))
    )
    before = stored_competitors(database)
    done = Update(
        changes, store_entries(database, plan, before), *store_rulings(database, plan, before)
    )
    if changes:
        Plays(database, plan.rules, plan.sequences).recount()
    if amend and (sentences := [*changes, *done.lesser_changes()]):
        schema.insert(database, "amendments", None, schema.now(), amend, json.dumps(sentences))
    return done
