"""Bring a results file's competitors and entries in line with a plan."""

import hashlib
import json
import os
import random
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from egglob.model import Entry, Plan, Source, sha256_of_files
from egglob.results.store.schema import insert

_LABEL = "Entry "


@dataclass(frozen=True, slots=True)
class Enrolment:
    competitors: dict[str, int]  # ids, by name
    entries: dict[str, int]  # likewise
    arrived: list[str]  # new or changed
    withdrawn: list[str]


def enrol(database: sqlite3.Connection, plan: Plan) -> Enrolment:
    competitors = _list_competitors(database, plan)
    before = dict(database.execute("SELECT name, id FROM entries WHERE in_contest"))
    database.execute("UPDATE entries SET in_contest = FALSE")
    entries = {entry.name: _store_entry(database, entry) for entry in plan.entries}
    database.executemany("UPDATE competitors SET entry = ?2 WHERE name = ?1", entries.items())
    arrived = [name for name in entries if entries[name] != before.get(name)]
    return Enrolment(
        competitors, entries, arrived, [name for name in before if name not in plan.competitors]
    )


def labels_after(given: Sequence[str], count: int) -> list[str]:
    """They are padded as the first ones were, since a label never changes."""
    width = min(map(len, given)) - len(_LABEL) if given else len(str(count))
    return [f"{_LABEL}{len(given) + number:0{width}}" for number in range(1, count + 1)]


def stored_sha256(database: sqlite3.Connection, source: str) -> str:
    """For an entry whose submission is not at hand."""
    files = database.execute("SELECT content FROM source_files WHERE source = ?", [source])
    return sha256_of_files(hashlib.sha256(content).hexdigest() for (content,) in files)


def _list_competitors(database: sqlite3.Connection, plan: Plan) -> dict[str, int]:
    stored = dict(database.execute("SELECT id, name FROM competitors"))
    known = _recognise(database, plan)
    names, wanted = {number: name for name, number in known.items()}, plan.competitors
    for number, name in stored.items():
        if number not in names:  # one who has left gives up a name that another now has
            names[number] = f"{name} (former, {number})" if name in wanted else name
    renamed = {number: name for number, name in names.items() if name != stored[number]}
    # In two steps, since two may swap names. No real name has a control character.
    steps = [(stored[n], f"\t{n}") for n in renamed] + [(f"\t{n}", renamed[n]) for n in renamed]
    for table in ("competitors", "entries"):
        database.executemany(f"UPDATE {table} SET name = ?2 WHERE name = ?1", steps)

    newcomers = [name for name in wanted if name not in known]
    given = [label for (label,) in database.execute("SELECT label FROM competitors")]
    labels = labels_after(given, len(newcomers))
    random.SystemRandom().shuffle(labels)  # any order that could be worked out would tell names
    for name, label in zip(newcomers, labels, strict=True):
        known[name] = insert(database, "competitors", None, name, label, "", True, None)
    database.execute("UPDATE competitors SET listed = FALSE")
    database.executemany(
        "UPDATE competitors SET roster_id = ?2, listed = TRUE WHERE name = ?1",
        wanted.items(),
    )
    # One that is disqualified stays on the leaderboard, even if it has been removed.
    barred = [(ruling.entry,) for ruling in plan.rulings if ruling.kind == "disqualify"]
    database.executemany("UPDATE competitors SET listed = TRUE WHERE name = ?", barred)
    return dict(database.execute("SELECT name, id FROM competitors"))


def _recognise(database: sqlite3.Connection, plan: Plan) -> dict[str, int]:
    """Who is here already, by the surest clue first.

    So neither a corrected name nor a roster that comes late costs any play, or changes a label.
    """
    people = {entry.name: entry for entry in plan.entries if entry.name in plan.roster}
    clues = {
        "roster_id = ?": plan.roster,
        # Under another id, one who has sent anything is a namesake.
        "name = ? AND (roster_id = '' OR entry IS NULL)": {name: name for name in plan.roster},
        "name = ?": {name: name for name in plan.competitors if name not in plan.roster},
        "roster_id = '' AND name = ?": {name: its.file_name for name, its in people.items()},
        "roster_id = '' AND entry IN (SELECT id FROM entries WHERE in_contest AND digest = ?)": {
            name: its.digest for name, its in people.items()
        },
    }
    known: dict[str, int] = {}
    for condition, values in clues.items():
        query = f"SELECT id FROM competitors WHERE {condition} ORDER BY listed DESC, id"
        for name, value in values.items():
            for (number,) in database.execute(query, [value]):
                if number not in known.values():
                    known.setdefault(name, number)
    return known


def _store_entry(database: sqlite3.Connection, entry: Entry) -> int:
    source = entry.source.digest
    _store_source(database, entry.source)
    sha256 = entry.sha256 or stored_sha256(database, source)
    database.execute(
        "INSERT INTO entries VALUES (NULL, ?, ?, TRUE, ?, ?, ?, ?) ON CONFLICT (name, digest)"
        " DO UPDATE SET in_contest = TRUE, author = excluded.author, sha256 = excluded.sha256",
        (entry.name, entry.digest, entry.author, json.dumps(entry.params), source, sha256),
    )
    found = database.execute(
        "SELECT id FROM entries WHERE name = ? AND digest = ?", (entry.name, entry.digest)
    )
    return int(found.fetchone()[0])


def _store_source(database: sqlite3.Connection, source: Source) -> None:
    if not database.execute("SELECT 1 FROM sources WHERE digest = ?", [source.digest]).fetchone():
        how = (json.dumps(source.flags), source.dialect, "", source.refusal)
        insert(database, "sources", source.digest, source.language, source.main, *how)
        for path, content in source.files.items():
            insert(database, "source_files", source.digest, os.fsencode(path), content)
    if source.named_main:  # which may come later, since the digest leaves it out
        database.execute(
            "UPDATE sources SET named_main = ? WHERE digest = ?", (source.named_main, source.digest)
        )
