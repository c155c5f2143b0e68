"""`PATH@REVISION`: a file or a folder as git has it. The work tree is never touched."""

import contextlib
import io
import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from egglob.contest import limits
from egglob.errors import InputError

_LINK = b"120000"


@dataclass(frozen=True, slots=True)
class Commit:
    hash: str
    date: str
    subject: str
    name: str  # of the entry as that commit has it, as PATH@REVISION


def split_revision(written: Path) -> tuple[Path, str] | None:
    """None if it names no revision. A file of that very name comes first."""
    text = str(written)
    if os.path.lexists(written):
        return None
    # A name may hold an @, and so may a revision, which may also hold a slash.
    for part in (*reversed(written.parents), written):
        if "@" in part.name and not os.path.lexists(part):
            start = len(str(part)) - len(part.name)
            marks = [at for at, mark in enumerate(part.name, start) if mark == "@"]
            at = max((at for at in marks if os.path.lexists(text[:at])), default=marks[0])
            return Path(text[:at]), text[at + 1 :]
    return None


@contextlib.contextmanager
def on_disk(written: Path) -> Iterator[Path]:
    """The path itself; or for a revision, a passing copy under the file's own name."""
    if not (split := split_revision(written)):
        yield written
        return
    with tempfile.TemporaryDirectory(prefix="egglob-revision-") as folder:
        copy = Path(folder, split[0].resolve().name)
        try:
            _check_out(*split, copy)
        except InputError as error:
            raise InputError(f"{written}: no such file, and {error}") from None
        try:
            yield copy
        except InputError as error:
            raise InputError(str(error).replace(str(copy), str(written))) from None


def commits_of(path: Path, revision: str, last: int | None) -> list[Commit]:
    """Those that changed it, oldest first. A file is followed through renames."""
    try:
        top, inside = _repository_of(path)
        how = ["--follow"] if not path.is_dir() else []
        # Along one line of descent, so that each is a step from the one before.
        log = ["log", "--first-parent", "--no-show-signature", "-z", "--name-status", *how]
        printed = _git(
            top, *log, "--format=%x01%H%x00%cs%x00%s", _resolved(top, revision), "--", inside or "."
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    commits = []
    for record in printed.split(b"\x01")[1:]:
        full, date, subject, *changes = record.removesuffix(b"\0").split(b"\0")
        then = os.fsdecode(changes[-1]) if how and changes else inside
        if not _git(top, "ls-tree", full.decode(), "--", then or "."):  # this one deleted it
            continue
        name = f"{os.path.relpath(top / then)}@{full.decode()[:12]}"
        commits.append(Commit(full.decode(), date.decode(), subject.decode(errors="replace"), name))
        if len(commits) == last:
            break
    if not commits:
        raise InputError(f"{path}: git has no commit of this")
    return commits[::-1]


def _check_out(path: Path, revision: str, copy: Path) -> None:
    top, inside = _repository_of(path)
    tree = _resolved(top, revision)
    # Not `git archive`, which would heed export-ignore and export-subst.
    listed = _git(top, "ls-tree", "-r", "-l", "-z", tree, "--", inside or ".").split(b"\0")[:-1]
    rows = [(*facts.split(), name) for facts, name in (row.split(b"\t", 1) for row in listed)]
    blobs = [row for row in rows if row[1] == b"blob"]  # a submodule's files are not here
    if not blobs:
        raise InputError(f"{inside or '.'} is not in git at {revision}")
    if sum(int(row[3]) for row in blobs) > limits.ARCHIVE_BYTES:
        raise InputError(f"at {revision} it is over the limit of {limits.ARCHIVE_BYTES >> 20} MB")
    batch = io.BytesIO(_git(top, "cat-file", "--batch", given=b"\n".join(b[2] for b in blobs)))
    for mode, _, _, size, name in blobs:
        _, content, _ = batch.readline(), batch.read(int(size)), batch.readline()
        place = copy / PurePosixPath(os.fsdecode(name)).relative_to(inside)
        if not place.resolve().is_relative_to(copy.resolve()) or (mode, place) == (_LINK, copy):
            raise InputError(f"at {revision}, {os.fsdecode(name)} is a link or leads elsewhere")
        place.parent.mkdir(parents=True, exist_ok=True)
        if mode == _LINK:
            place.symlink_to(os.fsdecode(content))
        else:
            place.write_bytes(content)


def _resolved(top: Path, revision: str) -> str:
    try:
        return _git(top, "rev-parse", "--verify", "--end-of-options", revision).decode().strip()
    except InputError:
        raise InputError(f"git knows no revision {revision!r}") from None


def _repository_of(path: Path) -> tuple[Path, str]:
    """Its top, and the path from there. The path need no longer be in the work tree."""
    full = path.resolve()
    folder = next(place for place in (full, *full.parents) if place.is_dir())
    top = Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n")))
    if not full.is_relative_to(top):
        raise InputError(f"it lies outside git's work tree, {top}")
    return top, "/".join(full.relative_to(top).parts)


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    command = ["git", "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, input=given, capture_output=True)
    except FileNotFoundError:
        raise InputError("git is not installed") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
        raise InputError(f"git says: {said}")
    return done.stdout
