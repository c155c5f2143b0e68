"""What `import egglob` offers. See docs/python.md."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import pandas as pd

from egglob.contest.planner import read_contest
from egglob.contest.submissions import entry_named, game_of, with_params
from egglob.execution.sandbox.policy import Sandbox, SandboxMode
from egglob.games.registry import game_named
from egglob.judging.contest import RunOptions, default_folder, hold_contest
from egglob.judging.recorder import Observer
from egglob.results.standings import Prices, Standings
from egglob.results.store.reader import StoredRun
from egglob.tools import conformance
from egglob.tools.conformance import Check as Check
from egglob.tools.regression import baseline
from egglob.tools.regression.compare import TOLERANCE_PERCENT, check_tolerance, compare_records
from egglob.tools.regression.compare import Comparison as Comparison
from egglob.tools.regression.sides import Side, record_sides

AnyPath = str | os.PathLike[str]
Params = Mapping[str, object] | None


class Run:
    """A stored contest. Get one from `run()` or `load()`.

    The prices that its methods take score the same facts anew, and change nothing that is stored.
    """

    def __init__(self, folder: AnyPath) -> None:
        self._stored = StoredRun(Path(folder))

    def __repr__(self) -> str:
        return f"egglob.load({str(self.folder)!r})"

    @property
    def folder(self) -> Path:
        return self._stored.folder

    def leaderboard(
        self,
        *,
        ms_per_point: float | None = None,
        penalty: float | None = None,
        time_rounding: Literal["exact", "floor"] | None = None,
    ) -> pd.DataFrame:
        """A row for each entry, best first."""
        return Standings([self._stored], Prices(ms_per_point, penalty, time_rounding)).leaderboard

    def results(self) -> pd.DataFrame:
        """A row for each entry and puzzle."""
        return Standings([self._stored]).results()

    def report(
        self,
        out: AnyPath | None = None,
        *,
        anonymous: bool = False,
        ms_per_point: float | None = None,
        penalty: float | None = None,
        time_rounding: Literal["exact", "floor"] | None = None,
    ) -> Path:
        """Write the report, by default in the run's `report` folder, and return its page."""
        from egglob_reports.report import write_report

        standings = Standings(
            [self._stored], Prices(ms_per_point, penalty, time_rounding), anonymous
        )
        return write_report(standings, Path(out) if out else None)


def run(
    contest: AnyPath,
    out: AnyPath | None = None,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    sandbox: SandboxMode = "auto",
) -> Run:
    """Hold a contest, or finish the one in `out`, by default under `runs` beside its file."""
    folder = Path(out or default_folder(Path(contest)))
    hold_contest(
        read_contest(Path(contest)), folder, RunOptions(sandbox, jobs, scheduler), Observer()
    )
    return Run(folder)


def load(folder: AnyPath) -> Run:
    """Open a stored run, finished or not."""
    return Run(folder)


def check(
    entry: AnyPath,
    *,
    params: Params = None,
    game: str | None = None,
    time_limit_s: float = conformance.TIME_LIMIT_S,
    sandbox: SandboxMode = "auto",
) -> Check:
    """Play the conformance suite. The game is by default the one whose function the entry has."""
    name = os.fspath(entry)
    played = game_named(game) if game else game_of(name)
    solver = with_params(entry_named(name, played), params or {})
    return conformance.check_entry(solver, played, Sandbox.choose(sandbox), time_limit_s)


def compare(
    old: AnyPath,
    new: AnyPath,
    *,
    contest: AnyPath | None = None,
    game: str | None = None,
    old_params: Params = None,
    new_params: Params = None,
    repeat: int = 1,
    tolerance_percent: float = TOLERANCE_PERCENT,
    sandbox: SandboxMode = "auto",
) -> Comparison:
    """Did it get worse? Each side is an entry, "DIR:ENTRY" of a stored run, or a baseline."""
    check_tolerance(tolerance_percent)
    sides = [Side(os.fspath(old), old_params or {}), Side(os.fspath(new), new_params or {})]
    before, after = record_sides(
        sides, Path(contest) if contest else None, game, repeat, sandbox, Observer()
    )
    return compare_records(before, after, tolerance_percent)


def save_baseline(
    entry: AnyPath,
    path: AnyPath,
    *,
    contest: AnyPath | None = None,
    game: str | None = None,
    params: Params = None,
    repeat: int = 1,
    sandbox: SandboxMode = "auto",
) -> None:
    """Play an entry, and write a small file that `compare` can take as its old side."""
    baseline.check_replaceable(Path(path))
    side = Side(os.fspath(entry), params or {})
    [played] = record_sides(
        [side], Path(contest) if contest else None, game, repeat, sandbox, Observer()
    )
    baseline.save_baseline(played, Path(path))
