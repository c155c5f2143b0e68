"""Read a results file of any format, even on a read-only disk, without changing it."""

import contextlib
import shutil
import sqlite3
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from egglob.errors import InputError
from egglob.results.store import schema
from egglob.results.store.migrations import migrate


class ResultsFile:
    def __init__(self, path: Path) -> None:
        self._path = self._readable = path

    @contextlib.contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """Open a connection. Close it soon, since it keeps a judge from leaving WAL mode."""
        try:
            with contextlib.closing(self._connect()) as database:
                yield database
        except (sqlite3.Error, pd.errors.DatabaseError, zlib.error, OSError) as error:
            cause = error.__cause__ or error
            raise InputError(f"{self._path}: can't read the results: {cause}") from None

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.connection() as database:
            return database.execute(query, values).fetchall()

    def frame(self, query: str, *values: str | int | None) -> pd.DataFrame:
        with self.connection() as database:
            return pd.read_sql_query(query, database, params=values)

    def _connect(self) -> sqlite3.Connection:
        # On a full disk there is no room for the WAL's index. EXCLUSIVE keeps it in memory.
        for locking in ("NORMAL", "EXCLUSIVE"):
            with contextlib.suppress(sqlite3.OperationalError):
                database, version = self._open(self._readable, locking)
                if version == schema.VERSION:
                    return database
                database.close()
                break
        # It is of an earlier format, or was left in WAL mode where nothing can be written.
        copy = self._copy()
        database, version = self._open(copy, "NORMAL")
        migrate(database, version)
        database.commit()
        self._readable = copy
        return database

    def _open(self, path: Path, locking: str) -> tuple[sqlite3.Connection, int]:
        """Open the file, writable if possible, since SQLite may have a journal to roll back."""
        with contextlib.ExitStack() as on_failure:
            database = sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)
            on_failure.callback(database.close)
            database.execute(f"PRAGMA locking_mode = {locking}")
            version = schema.check_format(database, self._path)
            on_failure.pop_all()
            return database, version

    def _copy(self) -> Path:
        folder = tempfile.mkdtemp(prefix="egglob-results-")
        weakref.finalize(self, shutil.rmtree, folder)
        for ending in ("", "-wal", "-journal"):
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(f"{self._path}{ending}", Path(folder, self._path.name + ending))
        return Path(folder, self._path.name)
