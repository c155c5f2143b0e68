"""Store a run's stage, its times and its secrecy. `lifecycle/` decides them."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from egglob.model import PuzzleSequence
from egglob.results.store import schema
from egglob.stages import Schedule, Stage


@dataclass(frozen=True, slots=True)
class Secrecy:
    """What a run has recorded of its secrets, in every edition of its sequences."""

    public_grids: frozenset[str]  # of the contest as it now is
    secret_grids: frozenset[str]  # but for any that are also among those
    disclosed_grids: frozenset[str]  # whose secrecy has ended at some time
    released_grids: frozenset[str]  # whose secrecy has ended for good
    released_digests: frozenset[str]


def read_stage(database: sqlite3.Connection) -> tuple[Stage, Schedule]:
    [(stage, *times)] = database.execute("SELECT stage, opens, closes, extended FROM contest")
    return Stage(stage), Schedule(*(time and datetime.fromisoformat(time) for time in times))


def read_secrecy(database: sqlite3.Connection) -> Secrecy:
    public = "SELECT grid FROM puzzles WHERE in_contest AND NOT secret"
    queries = (
        public,
        f"SELECT grid FROM puzzles WHERE secret EXCEPT {public}",
        "SELECT grid FROM puzzles WHERE disclosed",
        "SELECT grid FROM puzzles WHERE released",
        "SELECT digest FROM puzzles WHERE released",
    )
    return Secrecy(*(frozenset(text for (text,) in database.execute(query)) for query in queries))


def store_stage(database: sqlite3.Connection, stage: Stage) -> None:
    database.execute("UPDATE contest SET stage = ?", [stage])


def store_secrecy(database: sqlite3.Connection, changed: Iterable[PuzzleSequence]) -> None:
    database.executemany(
        "UPDATE puzzles SET secret = ?2, committed = TRUE, disclosed = disclosed OR NOT ?2"
        " WHERE in_contest AND sequence = ?1",
        ((sequence.name, sequence.secret) for sequence in changed),
    )


def store_release(database: sqlite3.Connection) -> None:
    database.execute(
        "UPDATE puzzles SET secret = FALSE, disclosed = TRUE, released = TRUE"
        " WHERE in_contest AND committed"
    )


def add_to_record(
    database: sqlite3.Connection,
    kind: str,
    sentences: Sequence[str],
    reason: str = "",
    is_personal: bool = False,
) -> None:
    if sentences:
        row = {"made": schema.now(), "kind": kind, "reason": reason, "is_personal": is_personal}
        schema.insert(database, "amendments", changes=json.dumps(sentences), **row)
