"""Bring a results file of a released format, 1, 4 or 5, up to date.

A table that differs from today's is renamed to old_NAME, made anew, and filled from the columns of
the same names. So a new column that has a default needs nothing here.
"""

import contextlib
import json
import os
import re
import sqlite3
from collections import defaultdict

from egglob.competitor import id_key
from egglob.model import WITHHELD, Entry, Plan, Source, charged_ns, digest_of
from egglob.results.row import scored
from egglob.results.store import schema
from egglob.results.store.changes import mark_voids
from egglob.results.store.entries import next_labels, stored_files, stored_sha256
from egglob.results.store.state import read_competitors

# The tables that are filled from more than their old selves, in order. Format 1 played one entry
# after another, so each gets a sitting, and a heat for each sequence.
_ENTRIES = "SELECT e.*, c.id AS competitor FROM old_entries e JOIN competitors c USING (name)"
_FROM_1 = {
    "entries": _ENTRIES,
    "puzzles": "SELECT *, number AS id, TRUE AS in_contest FROM old_puzzles",
    "sittings": """
        SELECT entry AS id, min(first_used) AS started, rules
        FROM old_attempts JOIN old_setups ON old_setups.id = setup, old_contest GROUP BY entry""",
    "plays": """
        SELECT entry, sequence, row_number() OVER (ORDER BY entry, min(puzzle)) AS heat, 1 AS counts
        FROM old_attempts JOIN puzzles ON number = puzzle GROUP BY entry, sequence""",
    "heats": "SELECT heat AS id, entry AS sitting FROM plays",
    "attempts": """
        SELECT old_attempts.*, heat, 1 AS calls
        FROM old_attempts JOIN puzzles ON number = puzzle JOIN plays USING (entry, sequence)""",
    "evidence": "SELECT * FROM attempts JOIN old_evidence USING (entry, puzzle)",
}
_FROM_4 = {
    "competitors": "SELECT *, entry AS version, 'old:#' || id AS key FROM old_competitors",
    "entries": _ENTRIES,
}
_FROM_5 = _FROM_4 | {"tokens": "SELECT id_key(roster_id) AS key, sha256 FROM old_tokens GROUP BY 1"}

# Format 4 has a finding only as words, so its phase is read from them. Its cause stays unknown.
_UP_TO_4 = """
UPDATE attempts SET phase = CASE WHEN detail LIKE 'while loading:%' THEN 'loading'
    WHEN verdict = 'build_error' THEN 'building' ELSE 'playing' END WHERE final_grid IS NULL;
UPDATE attempts SET anonymous_detail = anonymous_detail_of(detail)
    WHERE verdict IN ('bad_output', 'crash', 'memory', 'build_error', 'judge_error');
UPDATE contest SET stage = 'open'"""

# Format 5 showed a final as soon as it was played, and every secret once it had closed. It never
# went back to a replaced upload, and a contest that has closed must keep its results.
_ONLY_5 = """
UPDATE contest SET stage = (SELECT iif(has_closed, 'over', 'open') FROM old_contest);
UPDATE puzzles SET disclosed = TRUE
    WHERE committed AND (NOT secret OR final AND id IN (SELECT puzzle FROM attempts));
UPDATE puzzles SET secret = FALSE, disclosed = TRUE, released = TRUE
    WHERE in_contest AND committed AND (SELECT has_closed FROM old_contest);
UPDATE uploads SET outcome = 'lapsed'
    WHERE state = 'superseded' AND (SELECT has_closed FROM old_contest);
UPDATE competitors SET upload = number, path = ''
    FROM uploads WHERE path = 'upload:' || uploads.id"""

_UP_TO_5 = """
UPDATE amendments SET is_personal = TRUE WHERE changes GLOB '??New or changed entries:*'
    OR changes GLOB '??Entries withdrawn:*' OR changes GLOB '??New rulings:*'
    OR changes GLOB '??Rulings taken out:*';
UPDATE OR IGNORE competitors SET key = id_key(roster_id) WHERE roster_id != '' AND listed;
UPDATE OR IGNORE competitors SET key = id_key(roster_id) WHERE roster_id != '';
UPDATE rulings SET name = competitors.name, written = iif(written = '', competitors.name, written),
    removed = kind = 'adjust' AND withdrawn IS NULL AND NOT listed
    FROM competitors WHERE competitors.id = competitor"""
_SAFE_DETAIL = re.compile(
    r"(while loading: |in call \d+: |an allocation was refused, then: )*"
    r"(killed by SIG(SEGV|ABRT|FPE|BUS|ILL|KILL)|exited with status \d+|used more than \d+ MB)"
)
_C_FAMILY = re.compile(r"(?i).+\.(c|cc|cp|cpp|cxx)")


def migrate(database: sqlite3.Connection, version: int) -> None:
    """Upgrade the file to the current format, in a transaction that the caller commits."""
    database.execute("BEGIN IMMEDIATE")
    if version == schema.VERSION:
        return
    database.create_function("anonymous_detail_of", 1, _anonymous_detail)
    database.create_function("id_key", 1, id_key)
    replaced, indexes = _make_tables(database)
    if version == 1:
        _add_competitors(database)
    queries = {1: _FROM_1, 4: _FROM_4, 5: _FROM_5}[version]
    plain = {table: f"SELECT * FROM old_{table}" for table in replaced if table not in queries}
    for table, query in (queries | plain).items():
        _fill(database, table, query)
    _execute_script(database, f"{_UP_TO_4 if version <= 4 else _ONLY_5}; {_UP_TO_5}")
    if version <= 4:
        _renew_digests(database, version)
    drops = [f"DROP TABLE old_{table}" for table in replaced]
    _execute_script(
        database, ";".join([*drops, *indexes, f"PRAGMA user_version = {schema.VERSION}"])
    )
    mark_voids(database, "TRUE")
    _add_public_names(database)
    # Format 1 stored no leaderboard, and format 5 no provisional ranks.
    if version == 1 or database.execute(f"SELECT {schema.IN_FINAL}").fetchone()[0]:
        places = json.dumps(_provisional_places(database), sort_keys=True)
        schema.insert(database, "leaderboards", places=places)


def assign_keys(database: sqlite3.Connection, plan: Plan) -> None:
    """Give the plan's keys to competitors whom an earlier format stored without one.

    They need the same name, and the same path or code. Formats 1 and 4 stored no paths, so there
    the name will do, unless a ruling hangs on it.
    """
    stored = {old.key: old for old in read_competitors(database)}
    keyless = {old.name: old for key, old in stored.items() if key.startswith("old:")}
    for entry, old in ((e, keyless[e.name]) for e in plan.entries if e.name in keyless):
        is_same = entry.path == old.path or entry.digest == old.digest
        if entry.key not in stored and (is_same or not (old.path or old.is_ruled_on)):
            schema.update(database, "competitors", {"key": old.key}, key=entry.key)


def _make_tables(database: sqlite3.Connection) -> tuple[list[str], list[str]]:
    """Create the current tables. Returns those that replace old ones, and the indexes to make."""
    database.execute("PRAGMA legacy_alter_table = ON")  # or references would follow a rename
    with contextlib.closing(sqlite3.connect(":memory:")) as today:
        today.executescript(schema.TABLES)
        made = "SELECT name, sql FROM sqlite_master WHERE type = ? AND sql NOT NULL"
        replaced = []
        for table, statement in today.execute(made, ["table"]).fetchall():
            old, new = ([*db.execute(f"PRAGMA table_info({table})")] for db in (database, today))
            if old and old != new:
                database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
                replaced.append(table)
            if old != new:
                database.execute(statement)
        indexes = today.execute(made, ["index"])
        return replaced, [sql.replace("INDEX", "INDEX IF NOT EXISTS") for _, sql in indexes]


def _fill(database: sqlite3.Connection, table: str, query: str) -> None:
    given, wanted = (
        {column[0] for column in database.execute(f"SELECT * FROM {rows} LIMIT 0").description}
        for rows in (f"({query})", table)
    )
    columns = ", ".join(given & wanted)
    database.execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM ({query})")


def _execute_script(database: sqlite3.Connection, script: str) -> None:
    for statement in script.split(";"):  # executescript() would commit
        database.execute(statement)


def _anonymous_detail(detail: str) -> str:
    found = _SAFE_DETAIL.match(detail)
    return found[0] if found else f"(the reason is {WITHHELD})"


def _add_competitors(database: sqlite3.Connection) -> None:
    """Create format 1's competitors, with the labels that its anonymous reports gave them."""
    versions = "SELECT name, id, in_contest, source FROM old_entries ORDER BY in_contest, id"
    latest = {name: facts for name, *facts in database.execute(versions)}
    labels: list[str] = []
    for listed in (True, False):
        names = [name for name in latest if latest[name][1] == listed]
        names.sort(key=lambda name: digest_of([name, latest[name][2]]))
        for name, label in zip(names, next_labels(labels, len(names)), strict=True):
            row = {"name": name, "label": label, "listed": listed, "version": latest[name][0]}
            schema.insert(database, "competitors", key=f"old:{label}", roster_id="", **row)
            labels.append(label)


def _add_public_names(database: sqlite3.Connection) -> None:
    """Store each person's name without their id, or "" if the roster gave only an id."""
    [(packed,)] = database.execute("SELECT gradebook FROM contest")
    book = json.loads(packed) if packed else {"headings": [], "rows": {}}
    headings = [heading.lower() for heading in book["headings"]]
    people = database.execute("SELECT id, name, roster_id FROM competitors WHERE roster_id != ''")
    for number, name, roster_id in people.fetchall():
        row = dict(zip(headings, book["rows"].get(roster_id, ()), strict=False))
        name = re.sub(rf"( \({re.escape(roster_id)}\))?( \(former, \d+\))?$", "", name)
        public = "" if name in (roster_id, row.get("identifier")) else name
        schema.update(database, "competitors", {"id": number}, public_name=public)


def _provisional_places(database: sqlite3.Connection) -> schema.Ranks:
    """The ranks and scores by all but the final, as the release that wrote the file gave them."""
    rules = schema.unpack_rules(database.execute("SELECT rules FROM contest").fetchone()[0])
    counted = "puzzles.in_contest AND NOT final AND void_reason IS NULL"
    [(puzzles,)] = database.execute(f"SELECT count(*) FROM puzzles WHERE {counted}")
    scores = defaultdict(list)
    for label, verdict, points, *times in database.execute(
        f"""
        SELECT label, verdict, word_points, cpu_ns, wall_ns, queued_ns
        FROM competitors JOIN entries ON entries.id = version AND entries.in_contest
        JOIN plays ON plays.entry = entries.id AND counts
        JOIN attempts ON (attempts.entry, attempts.heat) = (plays.entry, plays.heat)
        JOIN puzzles ON puzzles.id = puzzle WHERE {counted}"""
    ):
        if (score := scored(verdict, points, charged_ns(*times) / 1e6, rules)["score"]) is not None:
            scores[label].append(score)
    totals = {label: sum(own) for label, own in scores.items()}
    ranked = {label for label, own in scores.items() if len(own) == puzzles}
    for label, kind, points, percent in database.execute(
        "SELECT label, kind, points, percent FROM rulings"
        " JOIN competitors ON competitors.id = competitor WHERE withdrawn IS NULL"
    ):
        if kind == "disqualify":
            ranked.discard(label)
        elif label in totals:
            totals[label] += points + abs(sum(scores[label])) * percent / 100
    order = sorted((round(totals[label], 9) for label in ranked), reverse=True)
    return {
        label: [order.index(round(total, 9)) + 1 if label in ranked else None, round(total, 6)]
        for label, total in totals.items()
    }


def _renew_digests(database: sqlite3.Connection, version: int) -> None:
    """Give each entry the digest that it gets when read today, so that it is not played again."""
    query = "SELECT digest, named_main FROM old_sources"
    named_mains = dict(database.execute(query)) if version == 4 else {}
    sources = "SELECT digest, language, main, flags, dialect, refusal FROM sources"
    for old, language, main, flags, dialect, refusal in database.execute(sources).fetchall():
        if version == 1:
            schema.update(database, "entries", {"source": old}, sha256=stored_sha256(database, old))
        files, named = stored_files(database, old), named_mains.get(old, "")
        if named.endswith(".C") and [main] == list(files):  # a lone file had lost its capital
            schema.update(database, "source_files", {"source": old}, path=os.fsencode(named))
            files, main = {named: files[main]}, named
        in_c = sorted(filter(_C_FAMILY.fullmatch, files))
        if not named and main in in_c and len(in_c) > 1 and _was_default_main(main, in_c):
            main = ""
        source = Source(language, files, main, tuple(json.loads(flags)), dialect, refusal)
        schema.update(database, "sources", {"digest": old}, digest=source.digest, main=main)
        schema.update(database, "source_files", {"source": old}, source=source.digest)
        entries = database.execute("SELECT id, params FROM entries WHERE source = ?", [old])
        for number, params in entries.fetchall():
            digest = Entry("", source, json.loads(params)).digest
            schema.update(database, "entries", {"id": number}, source=source.digest, digest=digest)


def _was_default_main(main: str, files: list[str]) -> bool:
    """Whether `main` is the first file with its ending, which old formats chose by default."""
    return main == next(file for file in files if file.endswith(main[main.rindex(".") :]))
