"""Whether a run has taken in all that its contest file says."""

import contextlib
import shlex
from pathlib import Path

from egglob.errors import InputError
from egglob.inputs.yaml_file import YamlFile
from egglob.results.store.reader import StoredRun


def require_taken_in(run: StoredRun, consequence: str) -> None:
    """Refuse if the file has changed since. A run that was moved away from it stands alone."""
    taken_in = run.contest_file()
    if taken_in is None or not (path := Path(taken_in.path)).exists():
        return
    with contextlib.suppress(InputError):  # the run will name the mistake
        if YamlFile(path).digest() == taken_in.digest:
            return
    command = shlex.join(["egglob", "run", str(path), "--out", str(run.folder)])
    raise InputError(
        f"{path} has changes that the run has not taken in, so {consequence}. First: {command}"
    )
