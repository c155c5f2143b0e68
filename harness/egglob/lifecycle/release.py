"""End a contest's secrecy, for good."""

import shlex
from pathlib import Path

from egglob.errors import InputError
from egglob.figures import moment
from egglob.output.escaping import listed
from egglob.results.store.opening import lock_folder, taking_over, writable
from egglob.results.store.reader import StoredRun
from egglob.results.store.stage import add_to_record, store_release
from egglob.stages import Stage


def release(folder: Path) -> list[str]:
    """Make the secret sequences public, and return their names."""
    _require_over(StoredRun(folder))  # before any wait for a server
    with taking_over(folder), lock_folder(folder):
        _require_over(run := StoredRun(folder))
        names = run.secret_names
        with writable(folder) as database:
            store_release(database)
            add_to_record(database, "release", [f"The sequence {n!r} is public." for n in names])
    return names


def how_to_release(run: StoredRun) -> str:
    """What to tell the organiser of a contest that is over and has secrets; or else ""."""
    if run.stage is not Stage.OVER or not (names := run.secret_names):
        return ""
    command = shlex.join(["egglob", "release", str(run.folder)])
    return (
        f"The contest is over, and the puzzles of {listed(names)} are still secret."
        f" To make them public, for good: {command}"
    )


def _require_over(run: StoredRun) -> None:
    if run.stage is Stage.OVER:
        run.require_taken_in("the contest may not be over")
        return
    if run.stage.has_closed:
        cure = (
            "It has closed, but not everything has been played; `egglob run` finishes it. If the"
            " judge keeps failing, make that puzzle void, or remove that entry"
        )
    elif closes := run.schedule.last_close:
        cure = f"It ends with the first `egglob run` after {moment(closes)}"
    else:
        cure = "It has no `closes`; to publish a sequence, write `secret: false` for it, and run"
    raise InputError(f"{run.folder}: the contest is not over, so nothing was released. {cure}")
