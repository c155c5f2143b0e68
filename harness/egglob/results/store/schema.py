"""The format of the results file."""

import contextlib
import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from egglob.errors import InputError
from egglob.model import Answer, GameRef, Rules
from egglob.stages import Schedule, Stage

FILE_NAME = "results.sqlite"
APPLICATION_ID = int.from_bytes(b"EggL", "big")
VERSION = 6
NO_ATTACHMENT = ""  # the digest that stands for none

_SHORT = 200  # characters of an answer

Row = Mapping[str, object]  # by column
Ranks = dict[str, list[float | None]]  # a leaderboard: [rank, score] by label

# An attempt's detail, where `attempts` is joined to `entries`. A build error is stored only once.
DETAIL = "CASE WHEN verdict = 'build_error' AND detail = '' THEN build_error ELSE detail END"

# Conditions that several queries share. The second needs `attempts` joined to `puzzles`.
IN_FINAL = """(SELECT iif(stage IN ('final', 'over'),
    EXISTS (SELECT 1 FROM puzzles WHERE in_contest AND final), FALSE) FROM contest)"""
SETTLED = "(verdict != 'build_error' AND (verdict != 'judge_error' OR void_reason NOT NULL))"

TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE contest (  -- one row
    name TEXT NOT NULL, game TEXT NOT NULL, rules TEXT NOT NULL,
    opens TEXT, closes TEXT, extended TEXT,  -- to the last of the people's own deadlines
    submissions_per_day INTEGER, stage TEXT NOT NULL DEFAULT 'waiting',
    salt_key TEXT NOT NULL DEFAULT '',  -- from which each commitment's salt is made; never shown
    gradebook TEXT,  -- a JSON object, if there is a roster
    file BLOB, file_digest TEXT,  -- the contest file as last taken in; the path is from this folder
    practice_per_day INTEGER NOT NULL DEFAULT 0,
    statement TEXT NOT NULL DEFAULT ''  -- in place of the game's own
);
CREATE TABLE announcements (at TEXT NOT NULL, text TEXT NOT NULL);
-- The game's own files, unless it is an installed one.
CREATE TABLE game_files (path TEXT PRIMARY KEY, content BLOB NOT NULL);
-- The attachments of any game.
CREATE TABLE word_lists (
    digest TEXT PRIMARY KEY, name TEXT NOT NULL, size INTEGER NOT NULL,
    words BLOB NOT NULL  -- the content, by zlib
);
-- A row for each version of a puzzle. Only those in the contest count.
CREATE TABLE puzzles (
    id INTEGER PRIMARY KEY, number INTEGER NOT NULL, in_contest INTEGER NOT NULL,
    sequence TEXT NOT NULL, digest TEXT NOT NULL, origin TEXT NOT NULL,
    grid TEXT NOT NULL, dimension INTEGER NOT NULL,
    word_list TEXT NOT NULL REFERENCES word_lists, sample_size INTEGER, sample_key TEXT,
    edition INTEGER NOT NULL DEFAULT 0,  -- shared by a sequence's puzzles that came in together
    final INTEGER NOT NULL DEFAULT FALSE, secret INTEGER NOT NULL DEFAULT FALSE,
    committed INTEGER NOT NULL DEFAULT FALSE,  -- it is or was secret
    disclosed INTEGER NOT NULL DEFAULT FALSE,  -- its secrecy has ended at some time
    released INTEGER NOT NULL DEFAULT FALSE,  -- it is public for good, by `egglob release`
    void_reason TEXT,  -- null unless it is void
    puzzle_name TEXT NOT NULL DEFAULT '', best_known REAL
);
CREATE UNIQUE INDEX puzzles_in_contest ON puzzles (number) WHERE in_contest;
CREATE TABLE sources (
    digest TEXT PRIMARY KEY, language TEXT NOT NULL, main TEXT NOT NULL, flags TEXT NOT NULL,
    dialect TEXT NOT NULL DEFAULT '', refusal TEXT NOT NULL DEFAULT ''
);
CREATE TABLE source_files (
    source TEXT NOT NULL REFERENCES sources, path BLOB NOT NULL, content BLOB NOT NULL,
    PRIMARY KEY (source, path)
);
-- A row for each version of an entry. Only those in the contest count.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY, competitor INTEGER NOT NULL REFERENCES competitors,
    digest TEXT NOT NULL, in_contest INTEGER NOT NULL DEFAULT FALSE,
    author TEXT NOT NULL DEFAULT '', params TEXT NOT NULL, source TEXT NOT NULL REFERENCES sources,
    sha256 TEXT NOT NULL DEFAULT '', build_error TEXT NOT NULL DEFAULT '',  -- the last one
    UNIQUE (competitor, digest)
);
-- Everyone who has had an entry or a place on the roster.
CREATE TABLE competitors (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,
    key TEXT NOT NULL UNIQUE,  -- it never changes if it is an id, or has been ruled on
    label TEXT NOT NULL UNIQUE,  -- in place of the name, where that is hidden
    public_name TEXT,  -- a person's name without any id; empty if they have no other
    roster_id TEXT NOT NULL, listed INTEGER NOT NULL,
    version INTEGER REFERENCES entries,  -- the one that was last in the contest for them
    path TEXT NOT NULL DEFAULT '', upload INTEGER REFERENCES uploads,  -- whence that came
    overrides_uploads INTEGER NOT NULL DEFAULT FALSE  -- the organiser named that one as theirs
);
CREATE TABLE setups (
    id INTEGER PRIMARY KEY, first_used TEXT NOT NULL, host TEXT NOT NULL, machine TEXT NOT NULL,
    sandbox TEXT NOT NULL, not_enforced TEXT NOT NULL, toolchain TEXT NOT NULL,
    egglob_version TEXT NOT NULL, build_log TEXT NOT NULL DEFAULT '',
    left_out TEXT NOT NULL DEFAULT '',
    reads_real_time INTEGER NOT NULL DEFAULT TRUE  -- or may, for all that is known
);
CREATE TABLE sittings (
    id INTEGER PRIMARY KEY, started TEXT NOT NULL, rules TEXT NOT NULL,
    reason TEXT NOT NULL DEFAULT ''  -- why it did more than fill in what was missing
);
CREATE TABLE heats (id INTEGER PRIMARY KEY, sitting INTEGER NOT NULL REFERENCES sittings);
-- plays.py decides which of them `counts`.
CREATE TABLE plays (
    entry INTEGER NOT NULL REFERENCES entries, heat INTEGER NOT NULL REFERENCES heats,
    sequence TEXT NOT NULL, counts INTEGER NOT NULL,
    PRIMARY KEY (entry, heat)
) WITHOUT ROWID;
CREATE UNIQUE INDEX plays_that_count ON plays (entry, sequence) WHERE counts;
CREATE TABLE attempts (
    entry INTEGER NOT NULL, heat INTEGER NOT NULL, puzzle INTEGER NOT NULL REFERENCES puzzles,
    verdict TEXT NOT NULL, detail TEXT NOT NULL, final_grid TEXT,
    words INTEGER NOT NULL, word_points NUMERIC NOT NULL,
    cpu_ns INTEGER NOT NULL, wall_ns INTEGER NOT NULL, queued_ns INTEGER NOT NULL,
    peak_memory INTEGER NOT NULL, load_ns INTEGER NOT NULL, restarted INTEGER NOT NULL,
    setup INTEGER NOT NULL REFERENCES setups, calls INTEGER NOT NULL, probe_ns INTEGER,
    phase TEXT NOT NULL DEFAULT 'judging', cause TEXT NOT NULL DEFAULT '',
    anonymous_detail TEXT,  -- null if `detail` itself names nobody
    instructions INTEGER,  -- under the counted clock
    PRIMARY KEY (entry, heat, puzzle),
    FOREIGN KEY (entry, heat) REFERENCES plays ON DELETE CASCADE
) WITHOUT ROWID;
-- The bulky part of each attempt, which a leaderboard never reads.
CREATE TABLE evidence (
    entry INTEGER NOT NULL, heat INTEGER NOT NULL, puzzle INTEGER NOT NULL,
    answer BLOB,  -- zlib, of the JSON array [grid, count, claims, defect]
    log TEXT NOT NULL,
    PRIMARY KEY (entry, heat, puzzle),
    FOREIGN KEY (entry, heat, puzzle) REFERENCES attempts ON DELETE CASCADE
);
CREATE TABLE amendments (
    id INTEGER PRIMARY KEY, made TEXT NOT NULL, reason TEXT NOT NULL,
    changes TEXT NOT NULL,  -- a JSON array of sentences
    kind TEXT NOT NULL DEFAULT 'amendment',  -- or 'schedule' or 'release', which need none
    is_personal INTEGER NOT NULL DEFAULT FALSE  -- it is about entries, so its reason is private
);
-- Only `withdrawn` and `written` are ever changed.
CREATE TABLE rulings (
    id INTEGER PRIMARY KEY, made TEXT NOT NULL, withdrawn TEXT,
    kind TEXT NOT NULL, reason TEXT NOT NULL, puzzle INTEGER, grid TEXT,  -- as numbered then
    points REAL NOT NULL, percent REAL NOT NULL DEFAULT 0,
    competitor INTEGER REFERENCES competitors, name TEXT,  -- theirs, when it was made
    upload TEXT, until TEXT,  -- the id of one that is rejected; the end of an extension
    written TEXT NOT NULL DEFAULT '',  -- what the contest file calls them
    removed INTEGER NOT NULL DEFAULT FALSE  -- it is an adjustment for one who has left
);
-- Each leaderboard that differed from the one before. The last before a final has its provisional
-- ranks, and nothing else is scored from these.
CREATE TABLE leaderboards (
    id INTEGER PRIMARY KEY,
    places TEXT NOT NULL,  -- a JSON object: [rank, score] by label
    final INTEGER NOT NULL DEFAULT FALSE
);
-- What a server takes in. A token goes by its competitor's key.
CREATE TABLE tokens (key TEXT PRIMARY KEY, sha256 TEXT NOT NULL UNIQUE);
CREATE TABLE uploads (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
    competitor INTEGER NOT NULL REFERENCES competitors, received TEXT NOT NULL,
    file TEXT NOT NULL, sha256 TEXT NOT NULL,
    size INTEGER NOT NULL,  -- in bytes, with its files once they are unpacked
    request_key TEXT NOT NULL,  -- by which a request that is sent twice is known
    state TEXT NOT NULL,
    turn INTEGER, began TEXT,  -- of its last turn; the number rises as turns begin
    tries INTEGER NOT NULL DEFAULT 0,  -- the turn under way, and those at which the judge failed
    outcome TEXT, entry INTEGER REFERENCES entries,  -- once done; 'lapsed' is never to play
    finished INTEGER NOT NULL DEFAULT 0,  -- it rises as uploads are done
    reason TEXT NOT NULL DEFAULT '',  -- why it was stopped
    practice INTEGER NOT NULL DEFAULT FALSE  -- it has a version of its own, which never counts
);
CREATE INDEX uploads_by_sender ON uploads (competitor, turn);
CREATE INDEX uploads_by_finish ON uploads (finished);
CREATE INDEX practice_uploads ON uploads (entry) WHERE practice;
CREATE INDEX uploads_by_state ON uploads (state, turn);
-- Each as it was sent, until `source_files` has its entry.
CREATE TABLE upload_files (upload INTEGER PRIMARY KEY REFERENCES uploads, content BLOB NOT NULL);"""


def check_format(database: sqlite3.Connection, path: Path) -> int:
    """Return the file's format, or raise InputError if this egglob can't read it."""
    try:
        application = database.execute("PRAGMA application_id").fetchone()[0]
        version = database.execute("PRAGMA user_version").fetchone()[0]
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: this is not an egglob results file ({error})") from None
    if version > VERSION:
        formats = f"results format {version}, and this egglob reads up to {VERSION}"
        raise InputError(f"{path}: a newer egglob wrote this, in {formats}; upgrade egglob")
    if application != APPLICATION_ID:
        raise InputError(f"{path}: this is not an egglob results file")
    if version not in (1, 4, 5, VERSION):
        raise InputError(f"{path}: no release of egglob wrote results format {version}")
    return int(version)


@contextlib.contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    """Run the block in a transaction, or as part of the one that is already open."""
    if database.in_transaction:
        yield database
        return
    with database:
        database.execute("BEGIN IMMEDIATE")  # a server may be writing too
        yield database


def insert(database: sqlite3.Connection, table: str, **row: object) -> int:
    return database.execute(_insertion(table, row), [*row.values()]).lastrowid or 0


def insert_all(database: sqlite3.Connection, table: str, rows: Sequence[Row]) -> None:
    """Insert rows that all have the same columns, in the same order."""
    if rows:
        database.executemany(_insertion(table, rows[0]), ([*row.values()] for row in rows))


def update(database: sqlite3.Connection, table: str, where: Row, **row: object) -> None:
    columns = ", ".join(f"{column} = ?" for column in row)
    condition = " AND ".join(f"{column} = ?" for column in where) or "TRUE"
    statement = f"UPDATE {table} SET {columns} WHERE {condition}"
    database.execute(statement, [*row.values(), *where.values()])


def _insertion(table: str, row: Row) -> str:
    return f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def pack_rules(rules: Rules) -> str:
    return json.dumps(asdict(rules))


def unpack_rules(packed: str) -> Rules:
    return Rules(**json.loads(packed))


def pack_answer(answer: Answer) -> bytes:
    text = json.dumps([answer.grid, answer.count, answer.claims, answer.defect])
    # Clearing the usual tables takes as long as a quick call. A short text needs only small ones.
    window, memory = (9, 1) if len(text) < _SHORT else (zlib.MAX_WBITS, zlib.DEF_MEM_LEVEL)
    packer = zlib.compressobj(level=1, wbits=window, memLevel=memory)
    return packer.compress(text.encode()) + packer.flush()


def unpack_answer(packed: bytes) -> Answer:
    grid, count, claims, defect = json.loads(zlib.decompress(packed))
    return Answer(grid, count, tuple(claims), defect)


def read_game(database: sqlite3.Connection) -> GameRef:
    [(name,)] = database.execute("SELECT game FROM contest")
    return GameRef(name, dict(database.execute("SELECT path, content FROM game_files")))


def read_stage(database: sqlite3.Connection) -> tuple[Stage, Schedule]:
    [(stage, *times)] = database.execute("SELECT stage, opens, closes, extended FROM contest")
    return Stage(stage), Schedule(*(time and datetime.fromisoformat(time) for time in times))
