"""Record a contest as it is played, so that it can be taken up again after any interruption."""

import contextlib
import json
import logging
import sqlite3
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from egglob.errors import InputError, JudgeError
from egglob.model import Attempt, Entry, Plan, PuzzleSequence, Setup, Verdict
from egglob.output.files import locked, staged
from egglob.results.row import facts_of
from egglob.results.store import schema
from egglob.results.store.connection import ResultsFile
from egglob.results.store.migrations import migrate
from egglob.results.store.plays import Plays
from egglob.results.store.schema import Places, insert, insert_all, now
from egglob.results.store.update import Update, start, update

log = logging.getLogger(__name__)

_READERS_PATIENCE_S = 3
_BATCH_S = 0.1  # a commit for each quick attempt would cost more than the attempt


@contextlib.contextmanager
def open_writer(
    folder: Path,
    plan: Plan,
    reason: str = "",
    amend: str | None = None,
    first_places: Places | None = None,
) -> Iterator["Writer"]:
    """Start a run in `folder`, or take up the one that is there.

    `reason` is the sitting's, and `amend` the amendment's. `first_places` are for a run that has
    not noted any yet.
    """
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
            version = schema.check_format(database, path)
            migrate(database, version)
            if first_places:
                _note_places(database, first_places)
            updated = update(database, plan, folder, amend)  # a refusal undoes the migration
            database.commit()  # so an amendment is made whole, or not at all
            if version < schema.VERSION:
                log.info("%s is now in format %d, which needs this egglob", path, schema.VERSION)
            # A commit survives a killed judge without an fsync, and readers never block it.
            database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON"
            )
            cleanup.callback(_leave_one_file, database)
            writer = Writer(database, plan, updated, reason)
            cleanup.callback(writer.save)
            yield writer
        except sqlite3.Error as error:
            advice = "What was stored is safe: mend that, and run the same command again"
            raise JudgeError(f"{path}: can't write the results: {error}. {advice}") from None


@contextlib.contextmanager
def open_copy(folder: Path, plan: Plan) -> Iterator["Writer"]:
    """As `open_writer` with an amendment, but on a copy that is then thrown away."""
    path = (folder / schema.FILE_NAME).absolute()
    with contextlib.closing(sqlite3.connect("")) as copy:  # a temporary file
        if path.exists():
            with ResultsFile(path).connection() as database:
                database.backup(copy)
        else:
            start(copy, plan)
        yield Writer(copy, plan, update(copy, plan, folder, amend=""), "")


class Writer:
    """Stores heats and their attempts. It is for one thread at a time."""

    def __init__(
        self, database: sqlite3.Connection, plan: Plan, updated: Update, reason: str
    ) -> None:
        self._database, self.updated = database, updated
        self._about_sitting = (schema.pack_rules(plan.rules), reason, "{}")
        self._sitting: int | None = None
        self._puzzles = dict(database.execute("SELECT number, id FROM puzzles WHERE in_contest"))
        self._setups: dict[Setup, int] = {}
        self._ids = updated.entry_changes.entries
        self._rules, self._plays = plan.rules, Plays(database, plan.rules, plan.sequences)
        self._unsaved: list[tuple[int, Entry, Attempt]] = []
        self._due = 0.0

    def why_to_play(self, entry: Entry, sequence: PuzzleSequence) -> str:
        """Why the entry must play this sequence, or "" if it had already finished it."""
        return self._plays.why_to_play(self._ids[entry.name], sequence)

    def note_places(self, places: Places) -> None:
        with self._database:
            _note_places(self._database, places)

    def start_heat(self, entries: Sequence[Entry], sequence: PuzzleSequence) -> int:
        """Store a heat, and return its number.

        A finished play counts until `end_heat` replaces it.
        """
        with self._database as database:
            if self._sitting is None:
                self._sitting = insert(database, "sittings", None, now(), *self._about_sitting)
            heat = insert(database, "heats", None, self._sitting)
            self._forget_failed_builds(entries, sequence)
            for entry in entries:
                insert(database, "plays", self._ids[entry.name], heat, sequence.name, False)
            Plays(database, self._rules, [sequence], heat).recount()
        return heat

    def add(self, heat: int, entry: Entry, attempt: Attempt) -> None:
        """Store an attempt.

        One that closely follows another waits for `save`, or for a later one.
        """
        self._unsaved.append((heat, entry, attempt))
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        attempts, self._unsaved = self._unsaved, []
        with self._database:
            self._insert_attempts(attempts)
        self._due = time.monotonic() + _BATCH_S

    def end_heat(
        self, heat: int, last: Sequence[tuple[Entry, Attempt]], sequence: PuzzleSequence
    ) -> list[Entry]:
        """Add each entry's last attempt and count the replays, all at once.

        Returns the entries whose replay fell short.
        """
        self.save()
        with self._database:
            self._insert_attempts([(heat, entry, attempt) for entry, attempt in last])
            counted = Plays(self._database, self._rules, [sequence], heat).recount()
        return [entry for entry, _ in last if counted[self._ids[entry.name]] != heat]

    def _insert_attempts(self, attempts: Sequence[tuple[int, Entry, Attempt]]) -> None:
        facts, evidence, build_errors = [], [], {}
        for heat, entry, attempt in attempts:
            key = (self._ids[entry.name], heat, self._puzzles[attempt.puzzle])
            row = facts_of(attempt)
            if attempt.finding.verdict is Verdict.BUILD_ERROR:
                build_errors[key[0]], row["detail"] = row["detail"], ""
            facts.append((*key, self._setup_id(attempt.setup), *row.values()))
            answer = attempt.answer
            evidence.append((*key, answer and schema.pack_answer(answer), attempt.log))
        if facts:
            columns = ", ".join(["entry", "heat", "puzzle", "setup", *row])
            insert_all(self._database, f"attempts ({columns})", facts)
        insert_all(self._database, "evidence", evidence)
        self._database.executemany(
            "UPDATE entries SET build_error = ?2 WHERE id = ?1", build_errors.items()
        )

    def _forget_failed_builds(self, entries: Sequence[Entry], sequence: PuzzleSequence) -> None:
        """Delete the plays that failed to build, since each run tries again and would add more."""
        failed = (
            "DELETE FROM plays WHERE entry = ? AND sequence = ? AND EXISTS (SELECT 1 FROM attempts"
            " WHERE (entry, heat) = (plays.entry, plays.heat) AND verdict = 'build_error')"
        )
        plays = [(self._ids[entry.name], sequence.name) for entry in entries]
        if self._database.executemany(failed, plays).rowcount:
            self._database.execute(
                "DELETE FROM heats WHERE sitting != ? AND id NOT IN (SELECT heat FROM plays)",
                [self._sitting],
            )
            self._database.execute(
                "DELETE FROM sittings WHERE id NOT IN (SELECT sitting FROM heats)"
            )

    def _setup_id(self, setup: Setup) -> int:
        if setup not in self._setups:
            database, fields = self._database, asdict(setup)
            same = " AND ".join(f"{column} = :{column}" for column in fields)
            found = database.execute(f"SELECT id FROM setups WHERE {same}", fields).fetchone()
            self._setups[setup] = (
                found[0] if found else insert(database, "setups", None, now(), *fields.values())
            )
        return self._setups[setup]


def _note_places(database: sqlite3.Connection, places: Places) -> None:
    text = json.dumps(places, sort_keys=True)
    [(final,)] = database.execute("SELECT in_final FROM contest")
    last = database.execute(
        "SELECT places, final FROM leaderboards ORDER BY id DESC LIMIT 1"
    ).fetchone()
    if last != (text, final):
        insert(database, "leaderboards", None, text, final)


def _create(path: Path, plan: Plan) -> None:
    for suffix in ("-wal", "-shm"):  # of a results file that was deleted
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    with staged(path) as draft, contextlib.closing(sqlite3.connect(draft)) as database:
        database.execute("PRAGMA page_size = 1024")  # each commit writes whole pages
        database.execute("PRAGMA journal_mode = OFF")
        start(database, plan)
        database.commit()


def _leave_one_file(database: sqlite3.Connection) -> None:
    """Leave WAL mode, so that the file can be copied alone, and read on a read-only disk."""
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
