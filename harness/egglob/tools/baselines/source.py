"""The archive beside a baseline. It is an ordinary entry, with an entry.yaml."""

import hashlib
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import yaml

from egglob.contest import limits
from egglob.contest.entries import read_entry
from egglob.contest.file_tree import BASELINE_SOURCE, SETTINGS
from egglob.contest.writing_out import build_keys, runnable
from egglob.errors import InputError
from egglob.games.registry import game_named
from egglob.inputs.text import read_bytes
from egglob.model import Entry
from egglob.output.files import require_ours, zipped
from egglob.tools.baselines.file import MARK, Baseline


def archive_beside(baseline: Path) -> Path:
    return baseline.with_suffix(".source.zip")


def check_replaceable(path: Path) -> None:
    """Refuse a path that holds anything but a baseline, such as a solver named by a slip."""
    if path.suffix.lower() != ".json":
        raise InputError(f"{path}: the name of a baseline must end in .json")
    require_ours(path, MARK, "a baseline")
    require_ours(archive_beside(path), re.compile(BASELINE_SOURCE), "a baseline's source")


def packed(entry: Entry, game_name: str) -> bytes:
    game = game_named(game_name)
    source = runnable(entry, game.signature.name).source
    # A baseline in the entry's own folder would hold the one before it.
    files = {
        name: content
        for name, content in source.files.items()
        if not (name.lower().endswith(".json") and MARK.search(content))
    }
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


def entry_beside(path: Path, baseline: Baseline) -> Entry | None:
    """The entry that the baseline was saved from, if its archive is there."""
    archive = archive_beside(path)
    if not (baseline.source_sha256 and archive.exists()):
        return None
    sha256 = hashlib.sha256(read_bytes(archive, limits.ARCHIVE_BYTES)).hexdigest()
    if sha256 != baseline.source_sha256:
        cure = "restore that one, or save the baseline again"
        raise InputError(f"{archive} is not the archive that {path} was saved with; {cure}")
    entry = read_entry(archive, game_named(baseline.game))
    return replace(entry, name=baseline.entry, params=baseline.params)
