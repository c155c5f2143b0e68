"""Store competitors, and the versions of their entries."""

import hashlib
import json
import os
import random
import sqlite3
from collections.abc import Sequence

from egglob.model import Entry, Plan, Source, sha256_of_files
from egglob.results.store.schema import insert, update
from egglob.results.store.state import Changes

_LABEL = "Entry "


def store_entries(database: sqlite3.Connection, plan: Plan, changes: Changes) -> None:
    _store_competitors(database, plan, changes)
    update(database, "entries", {"in_contest": True}, in_contest=False)
    for entry in plan.entries:
        if old := changes.inherited.get(entry.key):
            _inherit_results(database, entry, old)
        put_in_contest(database, entry, store_version(database, entry))


def competitor_number(database: sqlite3.Connection, key: str) -> int:
    return int(database.execute("SELECT id FROM competitors WHERE key = ?", [key]).fetchone()[0])


def store_version(database: sqlite3.Connection, entry: Entry) -> int:
    """Store an entry unless the run has it, and return its id. It does not count yet."""
    _store_source(database, entry.source)
    if version := version_of(database, entry):
        return version
    row = {"competitor": competitor_number(database, entry.key), "params": json.dumps(entry.params)}
    return insert(database, "entries", digest=entry.digest, source=entry.source.digest, **row)


def version_of(database: sqlite3.Connection, entry: Entry) -> int:
    """The id of an entry's stored version, or 0 if there is none."""
    query = "SELECT entries.id FROM competitors JOIN entries ON competitor = competitors.id"
    found = database.execute(f"{query} WHERE key = ? AND digest = ?", (entry.key, entry.digest))
    return int(next(found, [0])[0])


def put_in_contest(database: sqlite3.Connection, entry: Entry, version: int) -> None:
    """Make a stored version the one that counts for its competitor."""
    number = competitor_number(database, entry.key)
    sha256 = entry.sha256 or stored_sha256(database, entry.source.digest)
    update(database, "entries", {"competitor": number}, in_contest=False)
    facts = {"author": entry.author, "sha256": sha256}
    update(database, "entries", {"id": version}, in_contest=True, **facts)
    origin = {"path": entry.path, "upload": entry.upload}
    origin["overrides_uploads"] = entry.overrides_uploads
    update(database, "competitors", {"id": number}, version=version, **origin)


def next_labels(given: Sequence[str], count: int) -> list[str]:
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


def _store_competitors(database: sqlite3.Connection, plan: Plan, changes: Changes) -> None:
    for new, old in changes.rekeyed.items():
        update(database, "competitors", {"key": old}, key=new)
    # Two may swap names, and no real name has a tab.
    database.execute("UPDATE competitors SET listed = FALSE, name = char(9) || id")
    for key, name in changes.former.items():
        update(database, "competitors", {"key": key}, name=name)
    given = dict(database.execute("SELECT key, label FROM competitors"))
    competitors = plan.competitors
    labels = next_labels([*given.values()], len(competitors.keys() - given.keys()))
    random.SystemRandom().shuffle(labels)  # any order that could be worked out would reveal names
    for key, competitor in competitors.items():
        row = {"name": competitor.name, "roster_id": competitor.id, "listed": True}
        row["public_name"] = competitor.public_name
        if key in given:
            update(database, "competitors", {"key": key}, **row)
        else:
            insert(database, "competitors", key=key, label=labels.pop(), **row)


def _inherit_results(database: sqlite3.Connection, entry: Entry, old_key: str) -> None:
    """Move the results of this code, and its earlier ranks, from an old key to the entry's."""
    query = "SELECT id, json_quote(label) FROM competitors WHERE key = ?"
    old, new = (database.execute(query, [key]).fetchone() for key in (old_key, entry.key))
    move = "UPDATE OR IGNORE entries SET competitor = ? WHERE competitor = ? AND digest = ?"
    if database.execute(move, (new[0], old[0], entry.digest)).rowcount:
        database.execute("UPDATE leaderboards SET places = replace(places, ?, ?)", (old[1], new[1]))


def _store_source(database: sqlite3.Connection, source: Source) -> None:
    digest = source.digest
    if database.execute("SELECT 1 FROM sources WHERE digest = ?", [digest]).fetchone():
        return
    row = {key: getattr(source, key) for key in ("language", "main", "dialect", "refusal")}
    insert(database, "sources", digest=digest, flags=json.dumps(source.flags), **row)
    for path, content in source.files.items():
        insert(database, "source_files", source=digest, path=os.fsencode(path), content=content)
