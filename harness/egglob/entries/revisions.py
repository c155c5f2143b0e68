"""`PATH@REVISION`: a file or a folder as git has it. The work tree is never touched."""

import contextlib
import hashlib
import io
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from egglob.errors import InputError
from egglob.inputs import limits
from egglob.inputs.text import errors_at

#: What git holds in place of a file that is in Git LFS.
LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.*+\n)*+"
    rb"oid sha256:(?P<oid>[0-9a-f]{64})\r?\nsize (?P<size>\d{1,18})\s*"
)

_LINK = b"120000"
_FETCH_MORE = "run `git fetch --unshallow`, or in GitHub Actions set `fetch-depth: 0`"
# What `git log` prints must not depend on the user's settings.
_LOG = (
    *("-c", "log.follow=false", "log", "--root", "--encoding=UTF-8", "--no-show-signature"),
    *("--no-color", "-z", "--name-status", "--format=%x01%H%x00%P%x00%cs%x00%s"),
    "--first-parent",  # one line of descent, so that each commit is a step from the one before
)


@dataclass(frozen=True, slots=True)
class Commit:
    hash: str
    date: str
    subject: str
    name: str  # of the entry as that commit has it, as PATH@REVISION


def split_revision(written: Path) -> tuple[Path, str] | None:
    """Split PATH@REVISION. None if there is no revision, or a file has exactly that name."""
    text = written.as_posix()  # Windows would turn a revision's slash round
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


def without_revision(written: Path) -> Path:
    split = split_revision(written)
    return split[0] if split else written


@contextlib.contextmanager
def on_disk(written: Path) -> Iterator[Path]:
    """Yield a path that can be read: the path itself, or a temporary copy of its revision."""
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
    """The commits that changed a path, oldest first. A file is followed through renames."""
    with errors_at(path):
        top, inside = _repository_of(path)
        follow = ["--follow"] if not path.is_dir() else []
        printed = _git(top, *_LOG, *follow, _rev_parse(top, revision), "--", inside or ".")
    commits = []
    for record in printed.split(b"\x01")[1:]:
        full, parents, date, subject, *changes = record.removesuffix(b"\0").split(b"\0")
        if not parents and _is_shallow(top):  # every file looks new in its oldest commit
            raise InputError(f"{path}: this shallow clone lacks its history; {_FETCH_MORE}")
        path_then = os.fsdecode(changes[-1]) if follow and changes else inside
        if not _git(top, "ls-tree", full.decode(), "--", path_then or "."):
            continue  # this commit deleted it
        name = f"{os.path.relpath(top / path_then)}@{full.decode()[:12]}"
        commits.append(Commit(full.decode(), date.decode(), subject.decode(errors="replace"), name))
        if len(commits) == last:
            break
    if not commits:
        raise InputError(f"{path}: git has no commit of this")
    return commits[::-1]


def uncommitted_files(path: Path) -> set[Path]:
    """The files under a path that git shows as changed, deleted or new."""
    top, inside = _repository_of(path)
    status = ("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-uall")
    rows = _git(top, *status, "--", inside or ".").split(b"\0")[:-1]
    return {top / os.fsdecode(row[3:]) for row in rows}


def _check_out(path: Path, revision: str, copy: Path) -> None:
    """Write a file or folder, as it was at a revision, to `copy`."""
    top, inside = _repository_of(path)
    tree = _rev_parse(top, revision)
    # Not `git archive`, which would heed export-ignore and export-subst.
    listed = _git(top, "ls-tree", "-r", "-l", "-z", tree, "--", inside or ".").split(b"\0")[:-1]
    rows = [(*facts.split(), name) for facts, name in (row.split(b"\t", 1) for row in listed)]
    blobs = [row for row in rows if row[1] == b"blob"]  # a submodule's files are not here
    if not blobs:
        raise InputError(f"{inside or '.'} is not in git at {revision}")
    if (room := limits.ARCHIVE_BYTES - sum(int(row[3]) for row in blobs)) < 0:
        raise InputError(f"at {revision} it is over the limit of {limits.ARCHIVE_BYTES >> 20} MB")
    batch = io.BytesIO(_git(top, "cat-file", "--batch", stdin=b"\n".join(b[2] for b in blobs)))
    for mode, _, _, size, name in blobs:
        _, content, _ = batch.readline(), batch.read(int(size)), batch.readline()
        target = copy / PurePosixPath(os.fsdecode(name)).relative_to(inside)
        if not target.resolve().is_relative_to(copy.resolve()) or (mode, target) == (_LINK, copy):
            raise InputError(f"at {revision}, {os.fsdecode(name)} is a link or leads elsewhere")
        target.parent.mkdir(parents=True, exist_ok=True)
        if mode == _LINK:
            target.symlink_to(os.fsdecode(content))
            continue
        if (pointer := LFS_POINTER.fullmatch(content)) and int(pointer["size"]) <= room:
            content = _from_lfs(top, pointer["oid"].decode(), int(pointer["size"])) or content
            room -= len(content)
        target.write_bytes(content)


def _from_lfs(top: Path, oid: str, size: int) -> bytes | None:
    """A file's content from the clone's LFS store, or None. It fetches and filters nothing."""
    common = os.fsdecode(_git(top, "rev-parse", "--git-common-dir").removesuffix(b"\n"))
    store = os.fsdecode(_git(top, "config", "--default=lfs", "lfs.storage").removesuffix(b"\n"))
    path = top / common / store / "objects" / oid[:2] / oid[2:4] / oid
    content = path.read_bytes() if path.is_file() and path.stat().st_size == size else b""
    return content if hashlib.sha256(content).hexdigest() == oid else None


def _rev_parse(top: Path, revision: str) -> str:
    try:
        return _git(top, "rev-parse", "--verify", "--end-of-options", revision).decode().strip()
    except InputError:
        cure = f" in this shallow clone; {_FETCH_MORE}" if _is_shallow(top) else ""
        raise InputError(f"git knows no revision {revision!r}{cure}") from None


def _is_shallow(top: Path) -> bool:
    return _git(top, "rev-parse", "--is-shallow-repository").strip() == b"true"


def _repository_of(path: Path) -> tuple[Path, str]:
    """The top of the repository, and the path from there, which need not exist any more."""
    full = path.resolve()
    folder = next(target for target in (full, *full.parents) if target.is_dir())
    top = Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n")))
    if not full.is_relative_to(top):
        raise InputError(f"it lies outside git's work tree, {top}")
    return top, "/".join(full.relative_to(top).parts)


def _git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    command = ["git", "--literal-pathspecs", *arguments]
    # A hook inherits GIT_DIR and its like, which would lead git away from `folder`.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(("GIT_CONFIG_", "GIT_EXEC_PATH"))
    }
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, input=stdin, capture_output=True
        )
    except FileNotFoundError:
        raise InputError("git is not installed") from None
    if done.returncode:
        message = done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
        raise InputError(f"git says: {message}")
    return done.stdout
