"""Record a contest as it is played, so that it can be taken up again after any interruption."""

import contextlib
import json
import os
import re
import sqlite3
import time
import zlib
from collections.abc import Iterator
from dataclasses import asdict, astuple
from datetime import UTC, datetime
from pathlib import Path

from egglob.errors import InputError, JudgeError
from egglob.model import UNSCORED, Attachment, Attempt, Entry, Plan, Puzzle, PuzzleSequence, Setup
from egglob.output.files import locked, staged
from egglob.results.store import schema

_UNPRINTABLE = re.compile("[^!-~]")
_READERS_PATIENCE_S = 3
_ELSEWHERE = "their scores can't be mixed, so choose another folder with --out"


@contextlib.contextmanager
def open_writer(folder: Path, plan: Plan) -> Iterator["Writer"]:
    """Start a run in `folder`, or take up the one that is there."""
    path = folder / schema.FILE_NAME
    with contextlib.ExitStack() as cleanup:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            cleanup.enter_context(locked(folder))
        except BlockingIOError:
            raise InputError(f"{folder}: another judge is running in this folder") from None
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"{folder}: can't use this as a folder: {error.strerror}") from None
        try:
            if not path.exists():
                _create(path, plan)
            database = cleanup.enter_context(
                contextlib.closing(sqlite3.connect(path, check_same_thread=False))
            )
            schema.check_format(database, path)
            _require_same_contest(database, plan, folder)
            # A commit survives a killed judge without an fsync, and readers never block it.
            database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON"
            )
            cleanup.callback(_leave_one_file, database)
            yield Writer(database, plan)
        except sqlite3.Error as error:
            advice = "What was stored is safe: mend that, and run the same command again"
            raise JudgeError(f"{path}: can't write the results: {error}. {advice}") from None


class Writer:
    """For one thread at a time."""

    def __init__(self, database: sqlite3.Connection, plan: Plan) -> None:
        self._database = database
        self._setups: dict[Setup, int | None] = {}
        with database:
            database.execute("UPDATE contest SET name = ?", [plan.name])
            before = database.execute("SELECT name FROM entries WHERE in_contest").fetchall()
            database.execute("UPDATE entries SET in_contest = FALSE")
            self._ids = {entry.name: self._enrol(entry) for entry in plan.entries}
        self.withdrawn: list[str] = [name for (name,) in before if name not in self._ids]

    def has_finished(self, entry: Entry, sequence: PuzzleSequence) -> bool:
        verdicts = self._database.execute(
            "SELECT verdict FROM attempts WHERE entry = ? AND puzzle BETWEEN ? AND ?",
            self._span(entry, sequence),
        )
        return sum(verdict not in UNSCORED for (verdict,) in verdicts) == len(sequence.puzzles)

    def discard(self, entry: Entry, sequence: PuzzleSequence) -> None:
        with self._database:
            self._database.execute(
                "DELETE FROM attempts WHERE entry = ? AND puzzle BETWEEN ? AND ?",
                self._span(entry, sequence),
            )

    def add(self, entry: Entry, attempt: Attempt) -> None:
        key = (self._ids[entry.name], attempt.puzzle)
        finding, timing, answer = attempt.finding, attempt.timing, attempt.answer
        with self._database as database:
            _insert(
                database,
                "attempts",
                *key,
                *(finding.verdict, finding.detail, answer and _UNPRINTABLE.sub("?", answer.grid)),
                *(finding.words, finding.word_points),
                *(timing.cpu_ns, timing.wall_ns, timing.queued_ns),
                *(
                    attempt.peak_memory,
                    attempt.load_ns,
                    attempt.restarted,
                    self._setup_id(attempt.setup),
                ),
            )
            _insert(database, "evidence", *key, answer and schema.pack_answer(answer), attempt.log)

    def _span(self, entry: Entry, sequence: PuzzleSequence) -> tuple[int, int, int]:
        return self._ids[entry.name], sequence.puzzles[0].number, sequence.puzzles[-1].number

    def _setup_id(self, setup: Setup) -> int | None:
        if setup not in self._setups:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            self._setups[setup] = _insert(self._database, "setups", None, now, *astuple(setup))
        return self._setups[setup]

    def _enrol(self, entry: Entry) -> int:
        database, source = self._database, entry.source
        if not database.execute(
            "SELECT 1 FROM sources WHERE digest = ?", [source.digest]
        ).fetchone():
            flags = json.dumps(source.flags)
            _insert(database, "sources", source.digest, source.language, source.main, flags)
            for path, content in source.files.items():
                _insert(database, "source_files", source.digest, os.fsencode(path), content)
        database.execute(
            "INSERT INTO entries VALUES (NULL, ?, ?, TRUE, ?, ?, ?) ON CONFLICT (name, digest)"
            " DO UPDATE SET in_contest = TRUE, author = excluded.author",
            (entry.name, entry.digest, entry.author, json.dumps(entry.params), source.digest),
        )
        found = database.execute(
            "SELECT id FROM entries WHERE name = ? AND digest = ?", (entry.name, entry.digest)
        )
        return int(found.fetchone()[0])


def _create(path: Path, plan: Plan) -> None:
    for suffix in ("-wal", "-shm"):  # of a results file that was deleted
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    with staged(path) as draft, contextlib.closing(sqlite3.connect(draft)) as database:
        database.execute("PRAGMA page_size = 1024")  # each attempt's commit writes whole pages
        database.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {schema.TABLES}")
        _insert(database, "contest", plan.name, plan.game, json.dumps(asdict(plan.rules)))
        for digest, shared in {_attached(p): p.attachment for p in plan.puzzles}.items():
            shared = shared or Attachment("", 0, b"")
            packed = zlib.compress(shared.content, level=1)
            _insert(database, "word_lists", digest, shared.name, shared.size, packed)
        for sequence in plan.sequences:
            for puzzle in sequence.puzzles:
                _insert(
                    database,
                    "puzzles",
                    *(puzzle.number, sequence.name, puzzle.digest, puzzle.origin),
                    *(puzzle.grid, puzzle.size, _attached(puzzle)),
                    *(astuple(puzzle.sample) if puzzle.sample else (None, None)),
                )
        database.commit()


def _attached(puzzle: Puzzle) -> str:
    return puzzle.attachment.digest if puzzle.attachment else schema.NO_ATTACHMENT


def _require_same_contest(database: sqlite3.Connection, plan: Plan, folder: Path) -> None:
    [game] = database.execute("SELECT game FROM contest").fetchone()
    if game != plan.game:
        raise InputError(f"{folder} holds a run of {game}, not of {plan.game}; {_ELSEWHERE}")
    if difference := _rules_difference(database, plan) or _puzzle_difference(database, plan):
        raise InputError(f"{folder} holds a run with other {difference}; {_ELSEWHERE}")


def _rules_difference(database: sqlite3.Connection, plan: Plan) -> str:
    stored = json.loads(database.execute("SELECT rules FROM contest").fetchone()[0])
    for rule, value in asdict(plan.rules).items():
        if stored[rule] != value:
            was, now = (
                str(v).removesuffix(".0").replace("None", "unset") for v in (stored[rule], value)
            )
            return f"rules: {rule} was {was} and is now {now}"
    return ""


def _puzzle_difference(database: sqlite3.Connection, plan: Plan) -> str:
    stored = database.execute(
        "SELECT sequence, grid, digest FROM puzzles ORDER BY number"
    ).fetchall()
    planned = [
        (sequence.name, puzzle) for sequence in plan.sequences for puzzle in sequence.puzzles
    ]
    if len(stored) != len(planned):
        return f"puzzles: there were {len(stored):,} and are now {len(planned):,}"
    for (sequence, grid, digest), (new_sequence, puzzle) in zip(stored, planned, strict=True):
        if grid != puzzle.grid:
            return f"puzzles: puzzle {puzzle.number} was {grid} and is now {puzzle.grid}"
        if digest != puzzle.digest:
            return f"puzzles: puzzle {puzzle.number} now has another {plan.nouns.attachment}"
        if sequence != new_sequence:
            return f"puzzles: puzzle {puzzle.number} was in the sequence {sequence!r}"
    return ""


def _leave_one_file(database: sqlite3.Connection) -> None:
    """Out of WAL mode, the file can be copied alone, and read on a full or read-only disk."""
    deadline = time.monotonic() + _READERS_PATIENCE_S
    while True:
        try:
            database.execute("PRAGMA journal_mode = DELETE")
            return
        except sqlite3.Error as error:
            # Any reader stands in the way, and SQLite does not wait for it.
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                return
            time.sleep(0.02)


def _insert(database: sqlite3.Connection, table: str, *values: object) -> int | None:
    marks = ", ".join("?" * len(values))
    return database.execute(f"INSERT INTO {table} VALUES ({marks})", values).lastrowid
