"""Find out what a side's name stands for: an entry, a run's scores, or a baseline."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from egglob.entries.revisions import without_revision
from egglob.errors import InputError
from egglob.inputs import bundled
from egglob.model import Entry
from egglob.results.store.reader import StoredRun
from egglob.results.store.schema import FILE_NAME
from egglob.tools.baselines.file import read_baseline
from egglob.tools.baselines.source import archive_beside, entry_beside
from egglob.tools.regression.side import Side
from egglob.tools.regression.stored_sides import baseline_side, run_side, under_time_limit


@dataclass(frozen=True, slots=True)
class NamedSide:
    name: str
    params: Mapping[str, object] = field(default_factory=dict)  # as given with the name
    scores: Side | None = None  # that are stored
    code: Entry | None = None  # a baseline's, to be played again
    puzzles_in: Path | None = None
    has_secrets: bool = False  # that a baseline leaves out

    @property
    def stored(self) -> Side | None:
        """Its scores, if they are to stand in for playing it."""
        return None if self.code else self.scores


def side_named(name: str, params: Mapping[str, object], time_limit_s: float | None) -> NamedSide:
    if in_run := _run_in(name):
        run, entry = in_run
        named = NamedSide(name, params, run_side(run, _entry_in(name, run, entry)))
        named = replace(named, puzzles_in=run.folder)
    elif without_revision(Path(name)).suffix.lower() == ".json":
        named = _baseline_named(name, params)
    else:
        folder, colon, _ = name.rpartition(":")
        if colon and f"{folder}:" != bundled.PREFIX and not Path(name).exists():
            raise InputError(f"{name}: no such file, and no run in {folder}")
        return NamedSide(name, params)
    if named.stored and params:
        raise InputError(f"{name} has been played already, so it can't take params")
    return replace(named, scores=named.scores and under_time_limit(named.scores, time_limit_s))


def _baseline_named(name: str, params: Mapping[str, object]) -> NamedSide:
    baseline = read_baseline(path := Path(name))
    code = entry_beside(path, baseline)
    if not (code or baseline.attempts):
        cure = f"it needs {archive_beside(path)}"
        raise InputError(f"{path} holds no scores, since its puzzles were secret; {cure}")
    scores = replace(baseline_side(baseline), plan=None if code else baseline.plan())
    puzzles_in = None if baseline.has_only_scores else path
    return NamedSide(name, params, scores, code, puzzles_in, bool(baseline.secret_puzzles))


def _run_in(name: str) -> tuple[StoredRun, str] | None:
    """The run and the entry that `DIR:ENTRY` names. Either name may hold a colon."""
    for end in [len(name), *(place for place, mark in enumerate(name) if mark == ":")]:
        if end and Path(name[:end], FILE_NAME).is_file():
            return StoredRun(Path(name[:end])), name[end + 1 :]
    return None


def _entry_in(written: str, run: StoredRun, name: str) -> str:
    names = [its.entry for its in run.entries()]
    if not name and len(names) > 1:
        raise InputError(f"{written} has several entries; name one, as in {written}:{names[0]}")
    return run.entry_called(name or names[0])
