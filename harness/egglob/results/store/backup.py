"""Copy a run whole, even while a judge writes to it."""

import contextlib
import shutil
import sqlite3
from collections.abc import Mapping
from pathlib import Path

from egglob.errors import InputError, JudgeError
from egglob.output.files import staged, write_whole
from egglob.results.store.opening import connect
from egglob.results.store.schema import FILE_NAME, VERSION, update


def back_up(folder: Path, out: Path, beside: Mapping[str, bytes]) -> None:
    """The copy keeps the file's format. It appears last, after the files to lie `beside` it."""
    if out.exists() and not (out.is_dir() and next(out.iterdir(), None) is None):
        raise InputError(f"{out} is in use; give a new or empty folder")
    try:
        with staged(out / FILE_NAME) as draft:
            with (
                contextlib.closing(connect(folder)) as run,
                contextlib.closing(sqlite3.connect(draft)) as copy,
            ):
                run.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
                if copy.execute("PRAGMA user_version").fetchone()[0] == VERSION:
                    with copy:  # it stands alone, whatever becomes of the contest file
                        update(copy, "contest", {}, file=None)
            shutil.copymode(folder / FILE_NAME, draft)  # it holds the secret puzzles
            for name, content in beside.items():
                write_whole(out / name, content)
    except (sqlite3.Error, OSError) as error:
        raise JudgeError(f"can't copy {folder} to {out}: {error}") from None
