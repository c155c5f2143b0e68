"""Open, lock and copy a run's results file."""

import contextlib
import logging
import math
import shutil
import sqlite3
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from egglob.errors import InputError, JudgeError
from egglob.model import Entry, Plan, PuzzleSequence
from egglob.output.files import is_locked, locked, staged, write_atomically
from egglob.results.store import schema
from egglob.results.store.connection import ResultsFile
from egglob.results.store.migrations import migrate
from egglob.results.store.plays import Plays
from egglob.results.store.reader import stored_run
from egglob.results.store.writer import Writer

log = logging.getLogger(__name__)

# Folders in a run that serve as locks.
SERVING = ".serving"  # held for as long as a server lives
JUDGING = ".judging"  # held by the server or a command while it may change the run
_NEXT = ".next"  # held by whoever waits for JUDGING

_READER_WAIT_S = 3
_WRITER_WAIT_S = 30


class OpenRun:
    """A results file to which a plan has been applied, open for storing attempts."""

    def __init__(self, database: sqlite3.Connection, plan: Plan, reason: str = "") -> None:
        self.database = database
        self.writer = Writer(database, plan.rules, reason)
        self.plays = Plays(database, plan.rules, plan.sequences)

    def must_play(self, entry: Entry, sequence: PuzzleSequence, rebuild: bool) -> bool:
        """Whether an entry has this sequence to play. A failed build counts only if `rebuild`."""
        is_due = bool(self.plays.why_to_play(entry, sequence))
        return is_due and (rebuild or not self.plays.is_unbuilt(entry, sequence))


@contextlib.contextmanager
def open_run(folder: Path, plan: Plan, reason: str = "") -> Iterator[OpenRun]:
    """Open a run for play, once this plan is applied. `reason` is stored with the sitting."""
    with explain_write_errors(folder), contextlib.ExitStack() as cleanup:
        database = cleanup.enter_context(contextlib.closing(connect(folder)))
        # A commit survives a killed judge without an fsync, and readers never block it.
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON"
        )
        cleanup.callback(leave_wal_mode, database, folder)
        run = OpenRun(database, plan, reason)
        cleanup.callback(run.writer.save)
        yield run


@contextlib.contextmanager
def scratch_copy(folder: Path) -> Iterator[sqlite3.Connection]:
    """Open a temporary copy of the results file, or an empty run if there is none."""
    path = (folder / schema.FILE_NAME).absolute()
    with contextlib.closing(sqlite3.connect("")) as copy:  # a temporary file
        if path.exists():
            with ResultsFile(path).connection() as database:
                database.backup(copy)
        else:
            _create_tables(copy)
        yield copy


@contextlib.contextmanager
def lock_folder(
    folder: Path, if_taken: str = "another judge is running in this folder", timeout_s: float = 0
) -> Iterator[None]:
    """Make a folder and lock it, or raise InputError."""
    with contextlib.ExitStack() as cleanup:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            cleanup.enter_context(locked(folder, timeout_s))
        except BlockingIOError:
            raise InputError(f"{folder}: {if_taken}") from None
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"{folder}: can't use this as a folder: {error.strerror}") from None
        yield


@contextlib.contextmanager
def lock_for_judging(folder: Path) -> Iterator[None]:
    """Wait for the JUDGING lock. Whoever releases it can't retake it ahead of a waiter."""
    with contextlib.ExitStack() as cleanup:
        with lock_folder(folder / _NEXT, timeout_s=math.inf):
            cleanup.enter_context(lock_folder(folder / JUDGING, timeout_s=math.inf))
        yield


def is_judge_waiting(folder: Path) -> bool:
    """Whether another judge is waiting for the run."""
    return is_locked(folder / _NEXT)


@contextlib.contextmanager
def pause_server(folder: Path) -> Iterator[None]:
    """Keep any server from judging during the block, and make it reload the run afterwards."""
    if not (
        is_locked(folder / SERVING) or ((run := stored_run(folder)) and run.events.has_tokens())
    ):
        yield
        return
    with lock_for_judging(folder):
        (folder / JUDGING).touch()
        yield


@contextlib.contextmanager
def writable(folder: Path) -> Iterator[sqlite3.Connection]:
    """Open the results file for one transaction, creating or migrating it as needed.

    An error undoes all of it, and so any migration too.
    """
    path, version = folder / schema.FILE_NAME, schema.VERSION
    with explain_write_errors(folder), contextlib.ExitStack() as cleanup:
        if path.exists():
            database = cleanup.enter_context(contextlib.closing(connect(folder)))
            migrate(database, version := schema.check_format(database, path))
        else:
            for suffix in ("-wal", "-shm"):  # of a results file that was deleted
                Path(f"{path}{suffix}").unlink(missing_ok=True)
            draft = cleanup.enter_context(staged(path))
            database = cleanup.enter_context(contextlib.closing(sqlite3.connect(draft)))
            _create_tables(database)
        yield database
        database.commit()
    if version < schema.VERSION:
        log.info("%s is now in format %d, which needs this egglob", path, schema.VERSION)


def connect(folder: Path, timeout_s: float = _WRITER_WAIT_S) -> sqlite3.Connection:
    """A connection to a results file that exists. It is for one thread at a time."""
    address = f"{(folder / schema.FILE_NAME).absolute().as_uri()}?mode=rw"
    return sqlite3.connect(address, timeout_s, uri=True, check_same_thread=False)


@contextlib.contextmanager
def explain_write_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        advice = "What was stored is safe: mend that, and run the same command again"
        problem = f"{folder / schema.FILE_NAME}: can't write the results: {error}"
        raise JudgeError(f"{problem}. {advice}") from None


def leave_wal_mode(database: sqlite3.Connection, folder: Path) -> None:
    """Leave WAL mode, so that the file can be copied alone, and read on a read-only disk."""
    deadline = time.monotonic() + _READER_WAIT_S
    while not is_locked(folder / SERVING):
        try:
            database.execute("PRAGMA journal_mode = DELETE")
            return
        except sqlite3.Error as error:
            # Any reader stands in the way, and SQLite does not wait for it.
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                return
            time.sleep(0.02)


def checkpoint_wal(folder: Path) -> None:
    """Move the WAL's content into the file, so that a plain copy is whole. It never waits."""
    with contextlib.suppress(OSError, sqlite3.Error):
        if (folder / f"{schema.FILE_NAME}-wal").stat().st_size:
            with contextlib.closing(connect(folder, timeout_s=0)) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _create_tables(database: sqlite3.Connection) -> None:
    """Make an empty run, in a transaction that is left open."""
    database.execute("PRAGMA page_size = 1024")  # each commit writes whole pages
    database.executescript(f"BEGIN; {schema.TABLES}")
    schema.insert(database, "contest", name="", game="", rules="{}")


def back_up(folder: Path, out: Path, extra_files: Mapping[str, bytes]) -> None:
    """Copy a run to `out` in its own format, even while a judge writes to it.

    The results file appears last, after the `extra_files`.
    """
    if out.exists() and not (out.is_dir() and next(out.iterdir(), None) is None):
        raise InputError(f"{out} is in use; give a new or empty folder")
    try:
        with staged(out / schema.FILE_NAME) as draft:
            with (
                contextlib.closing(connect(folder)) as run,
                contextlib.closing(sqlite3.connect(draft)) as copy,
            ):
                run.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
                if copy.execute("PRAGMA user_version").fetchone()[0] == schema.VERSION:
                    with copy:  # it stands alone, whatever becomes of the contest file
                        schema.update(copy, "contest", {}, file=None)
            shutil.copymode(folder / schema.FILE_NAME, draft)  # it holds the secret puzzles
            for name, content in extra_files.items():
                write_atomically(out / name, content)
    except (sqlite3.Error, OSError) as error:
        raise JudgeError(f"can't copy {folder} to {out}: {error}") from None
