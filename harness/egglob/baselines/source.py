"""The archive beside a baseline. It is an ordinary entry, with an entry.yaml."""

import contextlib
import hashlib
import re
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import yaml

from egglob.baselines.file import MARK, Baseline
from egglob.entries.file_tree import BASELINE_SOURCE, SETTINGS
from egglob.entries.reader import read_entry
from egglob.entries.revisions import on_disk, split_revision
from egglob.entries.settings import build_keys, runnable
from egglob.errors import InputError
from egglob.execution.build.cures import add_line
from egglob.games.registry import load_game
from egglob.inputs import limits
from egglob.inputs.text import read_bytes
from egglob.model import Entry, Plan, own_files
from egglob.output.files import require_replaceable, zipped


def archive_beside(baseline: Path) -> Path:
    path, revision = split_revision(baseline) or (baseline, "")
    archive = path.with_suffix(".source.zip")
    return Path(f"{archive}@{revision}") if revision else archive


def check_replaceable(path: Path) -> None:
    """Refuse a path that holds anything but a baseline, such as a solver named by a slip."""
    if path.suffix.lower() != ".json":
        raise InputError(f"{path}: the name of a baseline must end in .json")
    require_replaceable(path, MARK, "a baseline")
    require_replaceable(archive_beside(path), re.compile(BASELINE_SOURCE), "a baseline's source")


def source_archive(entry: Entry, plan: Plan) -> bytes:
    """The entry as a zip file. It refuses one that holds any of the plan's secrets."""
    game = load_game(plan.game)
    source = runnable(entry, game.signature.name).source
    # A baseline in the entry's own folder would hold the one before it.
    files = {
        name: content
        for name, content in source.files.items()
        if not (name.lower().endswith(".json") and MARK.search(content))
    }
    if revealing := _files_with_secrets(files, plan):
        problem = f"{entry.name} holds what is secret, which its baseline would give away"
        raise InputError(f"{problem}; {add_line('exclude', revealing)}")
    archive = zipped(
        {**files, SETTINGS: yaml.safe_dump(build_keys(source)).encode()}, BASELINE_SOURCE
    )
    with tempfile.NamedTemporaryFile(suffix=".zip", buffering=0) as trial:
        trial.write(archive)
        try:
            is_same = read_entry(Path(trial.name), game).source == replace(source, files=files)
        except InputError:
            is_same = False
    if not is_same:
        raise InputError(f"{entry.name} is not the same entry in an archive; give it plainer names")
    return archive


def _files_with_secrets(files: Mapping[str, bytes], plan: Plan) -> list[str]:
    """The files that are the contest's own, or that hold a secret puzzle or its seed."""
    game, public = load_game(plan.game), {part.name for part in plan.public}
    secret = [
        puzzle for part in plan.sequences if part.name not in public for puzzle in part.puzzles
    ]
    if not secret:
        return []
    contests = {path.read_bytes() for path in map(Path, plan.private_paths) if path.is_file()}
    contests |= {content for puzzle in secret for content in own_files([puzzle]).values()}
    for part in plan.public:
        contests -= {*own_files(part.puzzles).values()}
    contests -= {*plan.game.files.values()}
    texts = {text for puzzle in secret for text in (puzzle.grid, game.as_written(puzzle.grid))}
    texts |= {seed for puzzle in secret for seed in re.findall(r"\d{16,}", puzzle.origin)}
    marks = [text.strip().encode() for text in texts]
    return sorted(
        name
        for name, content in files.items()
        if content in contests or any(mark in content for mark in marks)
    )


def entry_beside(path: Path, baseline: Baseline) -> Entry | None:
    """The entry that the baseline was saved from, if its archive is there."""
    archive = archive_beside(path)
    if not (baseline.source_sha256 and _exists(archive)):
        return None
    with on_disk(archive) as copy:
        sha256 = hashlib.sha256(read_bytes(copy, limits.ARCHIVE_BYTES)).hexdigest()
    if sha256 != baseline.source_sha256:
        cure = "restore that one, or save the baseline again"
        raise InputError(f"{archive} is not the archive that {path} was saved with; {cure}")
    entry = read_entry(archive, load_game(baseline.game_ref))
    return replace(entry, name=baseline.entry, params=baseline.params)


def _exists(archive: Path) -> bool:
    with contextlib.suppress(InputError), on_disk(archive) as copy:
        return copy.exists()
    return False
