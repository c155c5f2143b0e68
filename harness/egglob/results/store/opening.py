"""Open a results file for writing."""

import contextlib
import logging
import math
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from egglob.errors import InputError, JudgeError
from egglob.model import Entry, Plan, PuzzleSequence
from egglob.output.files import is_locked, locked, staged
from egglob.results.store import schema
from egglob.results.store.connection import ResultsFile
from egglob.results.store.migrations import migrate
from egglob.results.store.plays import Plays
from egglob.results.store.reader import stored_run
from egglob.results.store.writer import Writer

log = logging.getLogger(__name__)

SERVING = ".serving"  # a folder in the run's, which its server keeps locked
JUDGING = ".judging"  # another, which the server and the organiser's commands lock by turns
_NEXT = ".next"  # and one that is locked by whoever waits for that

_READERS_PATIENCE_S = 3
_WRITERS_PATIENCE_S = 30


class OpenRun:
    """A results file that has just been brought in line with a plan."""

    def __init__(self, database: sqlite3.Connection, plan: Plan, reason: str = "") -> None:
        self.database = database
        self.writer = Writer(database, plan.rules, reason)
        self.plays = Plays(database, plan.rules, plan.sequences)

    def must_play(self, entry: Entry, sequence: PuzzleSequence, rebuild: bool) -> bool:
        """Without `rebuild`, one that did not build is not tried again."""
        is_due = bool(self.plays.why_to_play(entry, sequence))
        return is_due and (rebuild or not self.plays.is_unbuilt(entry, sequence))


@contextlib.contextmanager
def open_run(folder: Path, plan: Plan, reason: str = "") -> Iterator[OpenRun]:
    """Open a run that has taken in this plan, to play. `reason` is the sitting's."""
    with naming_the_file(folder), contextlib.ExitStack() as cleanup:
        database = cleanup.enter_context(contextlib.closing(connect(folder)))
        # A commit survives a killed judge without an fsync, and readers never block it.
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON"
        )
        cleanup.callback(leave_one_file, database, folder)
        run = OpenRun(database, plan, reason)
        cleanup.callback(run.writer.save)
        yield run


@contextlib.contextmanager
def scratch_copy(folder: Path) -> Iterator[sqlite3.Connection]:
    """As `writable`, but on a copy that is then thrown away."""
    path = (folder / schema.FILE_NAME).absolute()
    with contextlib.closing(sqlite3.connect("")) as copy:  # a temporary file
        if path.exists():
            with ResultsFile(path).connection() as database:
                database.backup(copy)
        else:
            _start(copy)
        yield copy


@contextlib.contextmanager
def lock_folder(
    folder: Path, if_taken: str = "another judge is running in this folder", patience_s: float = 0
) -> Iterator[None]:
    """Make a folder and lock it, or raise InputError."""
    with contextlib.ExitStack() as cleanup:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            cleanup.enter_context(locked(folder, patience_s))
        except BlockingIOError:
            raise InputError(f"{folder}: {if_taken}") from None
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"{folder}: can't use this as a folder: {error.strerror}") from None
        yield


@contextlib.contextmanager
def sole_judge(folder: Path) -> Iterator[None]:
    """Wait for the run. One who lets go of it can't take it back before another who is waiting."""
    with contextlib.ExitStack() as held:
        with lock_folder(folder / _NEXT, patience_s=math.inf):
            held.enter_context(lock_folder(folder / JUDGING, patience_s=math.inf))
        yield


def is_wanted(folder: Path) -> bool:
    """Whether another judge is waiting for the run."""
    return is_locked(folder / _NEXT)


@contextlib.contextmanager
def taking_over(folder: Path) -> Iterator[None]:
    """Keep any server from the run meanwhile, and have it look at the run again afterwards."""
    if not (
        is_locked(folder / SERVING) or ((run := stored_run(folder)) and run.events.has_tokens())
    ):
        yield
        return
    with sole_judge(folder):
        (folder / JUDGING).touch()
        yield


@contextlib.contextmanager
def writable(folder: Path) -> Iterator[sqlite3.Connection]:
    """The results file in today's format, made if need be, in one transaction.

    An error undoes all of it, and so any migration too.
    """
    path, version = folder / schema.FILE_NAME, schema.VERSION
    with naming_the_file(folder), contextlib.ExitStack() as cleanup:
        if path.exists():
            database = cleanup.enter_context(contextlib.closing(connect(folder)))
            migrate(database, version := schema.check_format(database, path))
        else:
            for suffix in ("-wal", "-shm"):  # of a results file that was deleted
                Path(f"{path}{suffix}").unlink(missing_ok=True)
            draft = cleanup.enter_context(staged(path))
            _start(database := cleanup.enter_context(contextlib.closing(sqlite3.connect(draft))))
        yield database
        database.commit()
    if version < schema.VERSION:
        log.info("%s is now in format %d, which needs this egglob", path, schema.VERSION)


def connect(folder: Path, patience_s: float = _WRITERS_PATIENCE_S) -> sqlite3.Connection:
    """A connection to a results file that exists. It is for one thread at a time."""
    address = f"{(folder / schema.FILE_NAME).absolute().as_uri()}?mode=rw"
    return sqlite3.connect(address, patience_s, uri=True, check_same_thread=False)


@contextlib.contextmanager
def naming_the_file(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        advice = "What was stored is safe: mend that, and run the same command again"
        problem = f"{folder / schema.FILE_NAME}: can't write the results: {error}"
        raise JudgeError(f"{problem}. {advice}") from None


def leave_one_file(database: sqlite3.Connection, folder: Path) -> None:
    """Leave WAL mode, so that the file can be copied alone, and read on a read-only disk."""
    deadline = time.monotonic() + _READERS_PATIENCE_S
    while not is_locked(folder / SERVING):
        try:
            database.execute("PRAGMA journal_mode = DELETE")
            return
        except sqlite3.Error as error:
            # Any reader stands in the way, and SQLite does not wait for it.
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                return
            time.sleep(0.02)


def empty_journal(folder: Path) -> None:
    """Move what is in the WAL into the file, so that a plain copy is whole. It waits for nobody."""
    with contextlib.suppress(OSError, sqlite3.Error):
        if (folder / f"{schema.FILE_NAME}-wal").stat().st_size:
            with contextlib.closing(connect(folder, patience_s=0)) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _start(database: sqlite3.Connection) -> None:
    """Make an empty run, in a transaction that is left open."""
    database.execute("PRAGMA page_size = 1024")  # each commit writes whole pages
    database.executescript(f"BEGIN; {schema.TABLES}")
    schema.insert(database, "contest", name="", game="", rules="{}")
