"""Bring a results file of an earlier format up to date."""

import sqlite3

from egglob.model import digest_of
from egglob.results.store import schema
from egglob.results.store.enrolment import labels_after, stored_sha256

# Format 1 played one entry after another, so each has a sitting, and a heat for each sequence.
_FROM_1 = f"""
ALTER TABLE evidence RENAME TO old_evidence;
ALTER TABLE attempts RENAME TO old_attempts;
ALTER TABLE puzzles RENAME TO old_puzzles;
{schema.PLAY_TABLES}
INSERT INTO puzzles
    SELECT number, number, TRUE, sequence, digest, origin, grid, dimension,
        word_list, sample_size, sample_key
    FROM old_puzzles;
INSERT INTO sittings
    SELECT entry, min(first_used), (SELECT rules FROM contest), '', '{{}}'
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
DROP TABLE old_puzzles;
PRAGMA user_version = 2;
"""
_STEPS = {
    1: _FROM_1,
    2: f"{schema.BUILD_COLUMNS} PRAGMA user_version = 3;",
    3: f"{schema.RECORD_TABLES} PRAGMA user_version = 4;",
    4: f"{schema.LASTING_COLUMNS} PRAGMA user_version = 5;",
}


def migrate(database: sqlite3.Connection, version: int) -> None:
    """In one transaction, which is left open for the caller to commit."""
    steps = "".join(_STEPS[step] for step in range(version, schema.VERSION))
    database.executescript(f"BEGIN; {steps}")
    if version < 4:
        _add_competitors(database)


def _add_competitors(database: sqlite3.Connection) -> None:
    """With the labels that an anonymous report gave them before labels were stored."""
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
            entry = latest[name][0]
            schema.insert(database, "competitors", None, name, label, "", listed, entry, "")
            labels.append(label)
