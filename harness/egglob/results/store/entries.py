"""Bring a results file's competitors and entries in line with a plan."""

import hashlib
import json
import os
import random
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from egglob.model import Entry, Plan, Source, sha256_of_files
from egglob.results.store.recognition import Competitor, recognise
from egglob.results.store.schema import insert

_LABEL = "Entry "


@dataclass(frozen=True, slots=True)
class EntryChanges:
    entries: dict[str, int]  # ids, by name
    arrived: list[str]  # new or changed
    withdrawn: list[str]


def store_entries(
    database: sqlite3.Connection, plan: Plan, competitors: Sequence[Competitor]
) -> EntryChanges:
    """Store the plan's entries and competitors. `competitors` are those that the run has so far."""
    _list_competitors(database, plan, competitors)
    before = dict(database.execute("SELECT name, id FROM entries WHERE in_contest"))
    database.execute("UPDATE entries SET in_contest = FALSE WHERE in_contest")
    entries = {entry.name: store_version(database, entry) for entry in plan.entries}
    for entry in plan.entries:
        put_in_contest(database, entry, entries[entry.name])
    arrived = [name for name in entries if entries[name] != before.get(name)]
    return EntryChanges(entries, arrived, [name for name in before if name not in entries])


def store_version(database: sqlite3.Connection, entry: Entry) -> int:
    """Store an entry unless the run has it, and return its id. It does not count yet."""
    _store_source(database, entry.source)
    database.execute(
        "INSERT OR IGNORE INTO entries VALUES (NULL, ?, ?, FALSE, '', ?, ?, '', '')",
        (entry.name, entry.digest, json.dumps(entry.params), entry.source.digest),
    )
    return version_of(database, entry)


def version_of(database: sqlite3.Connection, entry: Entry) -> int:
    """Its id, or 0 if the run does not have it."""
    query = "SELECT id FROM entries WHERE name = ? AND digest = ?"
    return int(next(database.execute(query, (entry.name, entry.digest)), [0])[0])


def put_in_contest(database: sqlite3.Connection, entry: Entry, version: int) -> None:
    """Make a stored version the one that counts for its competitor."""
    sha256 = entry.sha256 or stored_sha256(database, entry.source.digest)
    database.execute(
        "UPDATE entries SET in_contest = (id = ?) WHERE name = ?", (version, entry.name)
    )
    database.execute(
        "UPDATE entries SET author = ?, sha256 = ? WHERE id = ?", (entry.author, sha256, version)
    )
    database.execute(
        "UPDATE competitors SET entry = ?, path = ? WHERE name = ?",
        (version, entry.path, entry.name),
    )


def labels_after(given: Sequence[str], count: int) -> list[str]:
    """The next anonymous labels, padded as the first ones were, since a label never changes."""
    width = min(map(len, given)) - len(_LABEL) if given else len(str(count))
    return [f"{_LABEL}{len(given) + number:0{width}}" for number in range(1, count + 1)]


def stored_sha256(database: sqlite3.Connection, source: str) -> str:
    """The hash of an entry's stored files, for when its submission is not at hand."""
    files = stored_files(database, source).values()
    return sha256_of_files(hashlib.sha256(content).hexdigest() for content in files)


def stored_files(database: sqlite3.Connection, source: str) -> dict[str, bytes]:
    rows = database.execute("SELECT path, content FROM source_files WHERE source = ?", [source])
    return {os.fsdecode(path): content for path, content in rows}


def _list_competitors(
    database: sqlite3.Connection, plan: Plan, competitors: Sequence[Competitor]
) -> None:
    """Store the plan's competitors. A known one keeps their label, results and rulings."""
    stored, known = {one.number: one.name for one in competitors}, recognise(competitors, plan)
    ids = set(map(str.casefold, plan.roster.values()))
    names, wanted = {number: name for name, number in known.items()}, plan.competitors
    for number, name in stored.items():
        if number not in names:  # one who has left gives up what is now another's name or id
            is_taken = name in wanted or name.casefold() in ids
            names[number] = f"{name} (former, {number})" if is_taken else name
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
        insert(database, "competitors", None, name, label, "", True, None, "", None)
    database.execute("UPDATE competitors SET listed = FALSE")
    database.executemany(
        "UPDATE competitors SET roster_id = ?, public_name = ?, listed = TRUE WHERE name = ?",
        ((its_id, plan.public_names.get(name), name) for name, its_id in wanted.items()),
    )


def _store_source(database: sqlite3.Connection, source: Source) -> None:
    if not database.execute("SELECT 1 FROM sources WHERE digest = ?", [source.digest]).fetchone():
        how = (json.dumps(source.flags), source.dialect, source.refusal)
        insert(database, "sources", source.digest, source.language, source.main, *how)
        for path, content in source.files.items():
            insert(database, "source_files", source.digest, os.fsencode(path), content)
