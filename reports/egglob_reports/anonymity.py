"""Once a run has been published without names, it stays so until `--named` ends that."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path

import pydantic

from egglob.errors import InputError
from egglob.output.files import write_together
from egglob_reports.folder import OFFICIAL, PAGE, RESCORED, holds_anonymous_report

log = logging.getLogger("egglob.report")

FILE_NAME = "anonymity.json"  # in the run's folder; publishing never writes to the results
VERSION = 1


class _Choice(pydantic.BaseModel):
    version: int
    anonymous: bool = True


@contextlib.contextmanager
def publishing(
    run: Path, out: Path | None = None, anonymous: bool = False, named: bool = False
) -> Iterator[bool]:
    """Yield whether to hide the names, and store that choice. A failure never ends anonymity."""
    if anonymous and named:
        raise InputError("give --anonymous or --named, but not both")
    stored, was_anonymous = _stored_choice(run), is_anonymous(run, out)
    hidden = anonymous or (was_anonymous and not named)
    if hidden and not stored:
        _store(run, anonymous=True)
    yield hidden
    if was_anonymous and named:
        _store(run, anonymous=False)
        log.info("%s is no longer anonymous", run)
    elif hidden:
        log.info("names are hidden until `egglob report --named` ends that")
        for folder in (run / OFFICIAL, run / RESCORED):
            if (folder / PAGE).exists() and not holds_anonymous_report(folder):
                log.warning("%s was written earlier, and still has names", folder)


def is_anonymous(run: Path, out: Path | None = None) -> bool:
    stored, folders = _stored_choice(run), filter(None, [run / OFFICIAL, out])
    return any(map(holds_anonymous_report, folders)) if stored is None else stored


def _stored_choice(run: Path) -> bool | None:
    path = run / FILE_NAME
    try:
        choice = _Choice.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except pydantic.ValidationError:
        return True  # damage must not show the names
    if choice.version > VERSION:
        raise InputError(f"{path}: a newer egglob wrote this; upgrade egglob")
    return choice.anonymous


def files_for(anonymous: bool) -> dict[str, bytes]:
    """The file that records this choice in a run's folder, by its name."""
    text = _Choice(version=VERSION, anonymous=anonymous).model_dump_json()
    return {FILE_NAME: f"{text}\n".encode()}


def _store(run: Path, anonymous: bool) -> None:
    write_together(run, files_for(anonymous).items())
