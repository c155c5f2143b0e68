"""Bring a results file of a released format, 1, 4 or 5, up to date."""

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
from egglob.results.store.entries import labels_after, stored_files, stored_sha256
from egglob.results.store.state import read_competitors

# Format 1 played one entry after another, so each gets a sitting, and a heat for each sequence.
_FROM_1_TO_4 = """
ALTER TABLE evidence RENAME TO old_evidence;
ALTER TABLE attempts RENAME TO old_attempts;
ALTER TABLE puzzles RENAME TO old_puzzles;
ALTER TABLE sources ADD COLUMN dialect TEXT NOT NULL DEFAULT '';
ALTER TABLE sources ADD COLUMN named_main TEXT NOT NULL DEFAULT '';
ALTER TABLE sources ADD COLUMN refusal TEXT NOT NULL DEFAULT '';
ALTER TABLE setups ADD COLUMN build_log TEXT NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN sha256 TEXT NOT NULL DEFAULT '';
CREATE TABLE puzzles (
    id INTEGER PRIMARY KEY, number INTEGER NOT NULL, in_contest INTEGER NOT NULL,
    sequence TEXT NOT NULL, digest TEXT NOT NULL, origin TEXT NOT NULL, grid TEXT NOT NULL,
    dimension INTEGER NOT NULL, word_list TEXT NOT NULL REFERENCES word_lists,
    sample_size INTEGER, sample_key TEXT, edition INTEGER NOT NULL DEFAULT 0);
CREATE UNIQUE INDEX puzzles_in_contest ON puzzles (number) WHERE in_contest;
CREATE TABLE sittings (
    id INTEGER PRIMARY KEY, started TEXT NOT NULL, rules TEXT NOT NULL, reason TEXT NOT NULL,
    details TEXT NOT NULL);
CREATE TABLE heats (id INTEGER PRIMARY KEY, sitting INTEGER NOT NULL REFERENCES sittings);
CREATE TABLE plays (
    entry INTEGER NOT NULL REFERENCES entries, heat INTEGER NOT NULL REFERENCES heats,
    sequence TEXT NOT NULL, counts INTEGER NOT NULL, PRIMARY KEY (entry, heat)) WITHOUT ROWID;
CREATE UNIQUE INDEX plays_that_count ON plays (entry, sequence) WHERE counts;
CREATE TABLE attempts (
    entry INTEGER NOT NULL, heat INTEGER NOT NULL, puzzle INTEGER NOT NULL REFERENCES puzzles,
    verdict TEXT NOT NULL, detail TEXT NOT NULL, final_grid TEXT, words INTEGER NOT NULL,
    word_points NUMERIC NOT NULL, cpu_ns INTEGER NOT NULL, wall_ns INTEGER NOT NULL,
    queued_ns INTEGER NOT NULL, peak_memory INTEGER NOT NULL, load_ns INTEGER NOT NULL,
    restarted INTEGER NOT NULL, setup INTEGER NOT NULL REFERENCES setups, calls INTEGER NOT NULL,
    probe_ns INTEGER, PRIMARY KEY (entry, heat, puzzle),
    FOREIGN KEY (entry, heat) REFERENCES plays ON DELETE CASCADE) WITHOUT ROWID;
CREATE TABLE evidence (
    entry INTEGER NOT NULL, heat INTEGER NOT NULL, puzzle INTEGER NOT NULL, answer BLOB,
    log TEXT NOT NULL, PRIMARY KEY (entry, heat, puzzle),
    FOREIGN KEY (entry, heat, puzzle) REFERENCES attempts ON DELETE CASCADE);
CREATE TABLE amendments (
    id INTEGER PRIMARY KEY, made TEXT NOT NULL, reason TEXT NOT NULL, changes TEXT NOT NULL);
CREATE TABLE competitors (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, label TEXT NOT NULL UNIQUE,
    roster_id TEXT NOT NULL, listed INTEGER NOT NULL, entry INTEGER REFERENCES entries);
CREATE TABLE rulings (
    id INTEGER PRIMARY KEY, made TEXT NOT NULL, withdrawn TEXT, kind TEXT NOT NULL,
    reason TEXT NOT NULL, puzzle INTEGER, grid TEXT, competitor INTEGER REFERENCES competitors,
    points REAL NOT NULL);
CREATE TABLE leaderboards (id INTEGER PRIMARY KEY, places TEXT NOT NULL);
INSERT INTO puzzles
    SELECT number, number, TRUE, sequence, digest, origin, grid, dimension,
        word_list, sample_size, sample_key, 0
    FROM old_puzzles;
INSERT INTO sittings
    SELECT entry, min(first_used), (SELECT rules FROM contest), '', '{}'
    FROM old_attempts JOIN setups ON setups.id = setup GROUP BY entry;
INSERT INTO plays
    SELECT entry, row_number() OVER (ORDER BY entry, min(puzzle)), sequence, TRUE
    FROM old_attempts JOIN old_puzzles ON number = puzzle GROUP BY entry, sequence;
INSERT INTO heats SELECT heat, entry FROM plays;
INSERT INTO attempts
    SELECT entry, heat, puzzle, verdict, detail, final_grid, words, word_points,
        cpu_ns, wall_ns, queued_ns, peak_memory, load_ns, restarted, setup, 1, NULL
    FROM old_attempts JOIN old_puzzles ON number = puzzle JOIN plays USING (entry, sequence)
    WHERE counts;
INSERT INTO evidence
    SELECT entry, heat, puzzle, answer, log FROM attempts JOIN old_evidence USING (entry, puzzle);
DROP TABLE old_evidence;
DROP TABLE old_attempts;
DROP TABLE old_puzzles"""

# Format 4 has a finding only as words, so its phase is read from them. Its cause stays unknown.
_FROM_4_TO_5 = """
ALTER TABLE contest ADD COLUMN closes TEXT;
ALTER TABLE contest ADD COLUMN in_final INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE contest ADD COLUMN salt_key TEXT NOT NULL DEFAULT '';
ALTER TABLE contest ADD COLUMN gradebook TEXT;
ALTER TABLE contest ADD COLUMN opens TEXT;
ALTER TABLE contest ADD COLUMN submissions_per_day INTEGER;
ALTER TABLE contest ADD COLUMN has_closed INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE puzzles ADD COLUMN final INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE puzzles ADD COLUMN secret INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE puzzles ADD COLUMN committed INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE amendments ADD COLUMN kind TEXT NOT NULL DEFAULT 'amendment';
ALTER TABLE leaderboards ADD COLUMN final INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE competitors ADD COLUMN path TEXT NOT NULL DEFAULT '';
ALTER TABLE rulings ADD COLUMN written TEXT NOT NULL DEFAULT '';
ALTER TABLE rulings ADD COLUMN percent REAL NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN build_error TEXT NOT NULL DEFAULT '';
ALTER TABLE setups ADD COLUMN left_out TEXT NOT NULL DEFAULT '';
ALTER TABLE attempts ADD COLUMN address_space INTEGER;
ALTER TABLE attempts ADD COLUMN phase TEXT NOT NULL DEFAULT 'judging';
ALTER TABLE attempts ADD COLUMN cause TEXT NOT NULL DEFAULT '';
ALTER TABLE attempts ADD COLUMN anonymous_detail TEXT;
ALTER TABLE attempts ADD COLUMN instructions INTEGER;
UPDATE attempts SET phase = CASE WHEN detail LIKE 'while loading:%' THEN 'loading'
    WHEN verdict = 'build_error' THEN 'building' ELSE 'playing' END WHERE final_grid IS NULL;
UPDATE attempts SET anonymous_detail = judges_own(detail)
    WHERE verdict IN ('bad_output', 'crash', 'memory', 'build_error', 'judge_error')"""

# Format 5 showed a final as soon as it was played, and every secret once it had closed.
_FROM_5_TO_6 = """
ALTER TABLE contest ADD COLUMN stage TEXT NOT NULL DEFAULT 'waiting';
ALTER TABLE contest ADD COLUMN file BLOB;
ALTER TABLE contest ADD COLUMN file_digest TEXT;
ALTER TABLE puzzles ADD COLUMN disclosed INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE puzzles ADD COLUMN released INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE puzzles ADD COLUMN void_reason TEXT;
ALTER TABLE competitors ADD COLUMN public_name TEXT;
ALTER TABLE amendments ADD COLUMN is_personal INTEGER NOT NULL DEFAULT FALSE;
UPDATE amendments SET is_personal = TRUE WHERE changes GLOB '??New or changed entries:*'
    OR changes GLOB '??Entries withdrawn:*' OR changes GLOB '??New rulings:*'
    OR changes GLOB '??Rulings taken out:*';
UPDATE contest SET stage = iif(has_closed, 'over', 'open');
UPDATE puzzles SET disclosed = TRUE
    WHERE committed AND (NOT secret OR final AND id IN (SELECT puzzle FROM attempts));
UPDATE puzzles SET secret = FALSE, disclosed = TRUE, released = TRUE
    WHERE in_contest AND committed AND (SELECT has_closed FROM contest);
ALTER TABLE attempts DROP COLUMN address_space;
ALTER TABLE competitors RENAME COLUMN entry TO version;
ALTER TABLE competitors ADD COLUMN key TEXT NOT NULL DEFAULT '';
ALTER TABLE competitors ADD COLUMN upload INTEGER REFERENCES uploads;
UPDATE competitors SET key = 'old:' || id,
    upload = (SELECT number FROM uploads WHERE 'upload:' || uploads.id = path);
UPDATE competitors SET path = '' WHERE upload NOT NULL;
CREATE UNIQUE INDEX competitors_by_key ON competitors (key);
UPDATE OR IGNORE competitors SET key = id_key(roster_id) WHERE roster_id != '' AND listed;
UPDATE OR IGNORE competitors SET key = id_key(roster_id) WHERE roster_id != '';
ALTER TABLE rulings ADD COLUMN name TEXT;
ALTER TABLE rulings ADD COLUMN removed INTEGER NOT NULL DEFAULT FALSE;
UPDATE rulings SET name = competitors.name, written = iif(written = '', competitors.name, written),
    removed = kind = 'adjust' AND withdrawn IS NULL AND NOT listed
    FROM competitors WHERE competitors.id = competitor;
CREATE TABLE new_entries (
    id INTEGER PRIMARY KEY, competitor INTEGER NOT NULL REFERENCES competitors,
    digest TEXT NOT NULL, in_contest INTEGER NOT NULL DEFAULT FALSE,
    author TEXT NOT NULL DEFAULT '', params TEXT NOT NULL, source TEXT NOT NULL REFERENCES sources,
    sha256 TEXT NOT NULL DEFAULT '', build_error TEXT NOT NULL DEFAULT '',
    UNIQUE (competitor, digest));
INSERT INTO new_entries
    SELECT entries.id, competitors.id, digest, in_contest, author, params, source, sha256,
        build_error
    FROM entries JOIN competitors USING (name);
DROP TABLE entries;
ALTER TABLE new_entries RENAME TO entries;
ALTER TABLE contest DROP COLUMN in_final;
ALTER TABLE contest DROP COLUMN has_closed;
PRAGMA user_version = 6"""
_JUDGES_OWN = re.compile(
    r"(while loading: |in call \d+: |an allocation was refused, then: )*"
    r"(killed by SIG(SEGV|ABRT|FPE|BUS|ILL|KILL)|exited with status \d+|used more than \d+ MB)"
)
_C_FAMILY = re.compile(r"(?i).+\.(c|cc|cp|cpp|cxx)")


def migrate(database: sqlite3.Connection, version: int) -> None:
    """In one transaction, which is left open for the caller to commit."""
    database.execute("BEGIN IMMEDIATE")
    if version == 1:
        _execute(database, _FROM_1_TO_4)
        _add_competitors(database)
    if version <= 4:
        database.create_function("judges_own", 1, _judges_own)
        _execute(database, _FROM_4_TO_5)
        _execute(database, schema.UPLOAD_TABLES)
        _renew_digests(database)
        _execute(database, "ALTER TABLE sources DROP COLUMN named_main")
    database.create_function("id_key", 1, id_key)
    if version == 5:
        database.execute("ALTER TABLE tokens RENAME COLUMN roster_id TO key")
        database.execute("UPDATE OR IGNORE tokens SET key = id_key(key)")
    if version <= 5:
        _execute(database, _FROM_5_TO_6)
        mark_voids(database, "TRUE")
        _add_public_names(database)
        # Format 1 stored no leaderboard, and format 5 no provisional ranks.
        if version == 1 or database.execute(f"SELECT {schema.IN_FINAL}").fetchone()[0]:
            places = json.dumps(_provisional_places(database), sort_keys=True)
            schema.insert(database, "leaderboards", places=places, final=False)


def give_keys(database: sqlite3.Connection, plan: Plan) -> None:
    """Give the plan's keys to those whom an earlier format stored with no id, and so with no key.

    They need the same name, and the same path or code. Formats 1 and 4 stored no paths, so there
    the name will do, unless a ruling hangs on it.
    """
    keyless = {
        old.name: old for old in read_competitors(database).values() if old.key.startswith("old:")
    }
    for entry in (entry for entry in plan.entries if entry.name in keyless):
        old = keyless[entry.name]
        if (
            entry.path == old.path
            or entry.digest == old.digest
            or not (old.path or old.is_ruled_on)
        ):
            rekey = "UPDATE OR IGNORE competitors SET key = ? WHERE key = ?"
            database.execute(rekey, (entry.key, old.key))


def _execute(database: sqlite3.Connection, script: str) -> None:
    for statement in script.split(";"):  # executescript() would commit
        database.execute(statement)


def _judges_own(detail: str) -> str:
    found = _JUDGES_OWN.match(detail)
    return found[0] if found else f"(the reason is {WITHHELD})"


def _add_competitors(database: sqlite3.Connection) -> None:
    """Each keeps the label that an anonymous report of format 1 gave it."""
    versions = database.execute(
        "SELECT name, id, in_contest, source FROM entries ORDER BY in_contest, id"
    ).fetchall()
    for _, entry, _, source in versions:
        sha256 = stored_sha256(database, source)
        database.execute("UPDATE entries SET sha256 = ? WHERE id = ?", (sha256, entry))
    latest = {name: (entry, listed, source) for name, entry, listed, source in versions}
    labels: list[str] = []
    for listed in (True, False):
        names = [name for name in latest if latest[name][1] == listed]
        names.sort(key=lambda name: digest_of([name, latest[name][2]]))
        for name, label in zip(names, labels_after(labels, len(names)), strict=True):
            row = {"name": name, "label": label, "listed": listed, "entry": latest[name][0]}
            schema.insert(database, "competitors", roster_id="", **row)
            labels.append(label)


def _add_public_names(database: sqlite3.Connection) -> None:
    """Take the id off each namesake, and find those whose roster gave an id for a name."""
    [(packed,)] = database.execute("SELECT gradebook FROM contest")
    book = json.loads(packed) if packed else {"headings": [], "rows": {}}
    headings = [heading.lower() for heading in book["headings"]]
    people = database.execute("SELECT id, name, roster_id FROM competitors WHERE roster_id != ''")
    for number, name, its_id in people.fetchall():
        row = dict(zip(headings, book["rows"].get(its_id, ()), strict=False))
        name = re.sub(rf"( \({re.escape(its_id)}\))?( \(former, \d+\))?$", "", name)
        public = "" if name in (its_id, row.get("identifier")) else name
        database.execute("UPDATE competitors SET public_name = ? WHERE id = ?", (public, number))


def _provisional_places(database: sqlite3.Connection) -> schema.Places:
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
    totals = {label: sum(its) for label, its in scores.items()}
    ranked = {label for label, its in scores.items() if len(its) == puzzles}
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


def _renew_digests(database: sqlite3.Connection) -> None:
    """Give each entry the digest that it gets when read today, so that it is not played again."""
    sources = database.execute(
        "SELECT digest, language, main, flags, dialect, named_main, refusal FROM sources"
    ).fetchall()
    for old, language, main, flags, dialect, named, refusal in sources:
        files = stored_files(database, old)
        if named.endswith(".C") and [main] == list(files):  # a lone file had lost its capital
            rename = "UPDATE source_files SET path = ? WHERE source = ?"
            database.execute(rename, (os.fsencode(named), old))
            files, main = {named: files[main]}, named
        in_c = sorted(filter(_C_FAMILY.fullmatch, files))
        if not named and main in in_c and len(in_c) > 1 and _came_first(main, in_c):
            main = ""
        source = Source(language, files, main, tuple(json.loads(flags)), dialect, refusal)
        new = source.digest
        database.execute(
            "UPDATE sources SET digest = ?, main = ? WHERE digest = ?", (new, main, old)
        )
        database.execute("UPDATE source_files SET source = ? WHERE source = ?", (new, old))
        entries = database.execute("SELECT id, params FROM entries WHERE source = ?", [old])
        for number, params in entries.fetchall():
            digest = Entry("", source, json.loads(params)).digest
            update = "UPDATE entries SET source = ?, digest = ? WHERE id = ?"
            database.execute(update, (new, digest, number))


def _came_first(main: str, files: list[str]) -> bool:
    """Unless someone named it, the main file of C or C++ was the first of its ending."""
    return main == next(
        file for file in files if file.rpartition(".")[2] == main.rpartition(".")[2]
    )
