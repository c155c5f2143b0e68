"""Hold a contest, and read what it stored."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import pandas as pd

from egglob.contest.planner import read_contest
from egglob.contest.schema import clean_reason
from egglob.errors import InputError
from egglob.execution.sandbox.policy import SandboxMode
from egglob.games.registry import nouns_of
from egglob.judging.contest import RunOptions, default_folder, hold_contest
from egglob.judging.dry_run import DryRun, foresee
from egglob.model import Plan
from egglob.results.record import record_of
from egglob.results.standings import Prices, Standings, results_of
from egglob.results.store.reader import StoredRun
from egglob.results.store.schema import FILE_NAME
from egglob.tools.demo import demo_plan
from egglob.tools.replaying.launch import launch
from egglob.tools.stored_attempt import StoredAttempt

AnyPath = str | os.PathLike[str]


class Run:
    """A stored contest. Get one from `run()` or `load()`.

    The prices that its methods take score the same facts anew, and change nothing that is stored.
    """

    def __init__(self, folder: AnyPath) -> None:
        self._folder = StoredRun(Path(folder)).folder
        self._place = self._folder.absolute()

    def __repr__(self) -> str:
        return f"egglob.load({str(self.folder)!r})"

    @property
    def folder(self) -> Path:
        return self._folder

    @property
    def _stored(self) -> StoredRun:
        """Read anew each time, since the run may have been amended."""
        return StoredRun(self._folder if self._folder.absolute() == self._place else self._place)

    def leaderboard(
        self,
        *,
        ms_per_point: float | None = None,
        penalty: float | None = None,
        time_rounding: Literal["exact", "floor"] | None = None,
        relative: bool = False,
        anonymous: bool = False,
    ) -> pd.DataFrame:
        """A row for each entry, best first."""
        found = _standings([self._stored], Prices(ms_per_point, penalty, time_rounding), anonymous)
        return found.with_relative(found.leaderboard) if relative else found.leaderboard

    def results(self, *, entry: str | None = None) -> pd.DataFrame:
        """A row for each entry and puzzle, or for each puzzle of one entry."""
        if entry is None:
            return _standings([self._stored]).results()
        return results_of(self._stored, entry)

    def record(self) -> pd.DataFrame:
        """Each amendment and ruling, with its time and its reason."""
        stored = self._stored
        return record_of(stored, _standings([stored]).competitors)

    def feedback(self, out: AnyPath, *, anonymous: bool = False) -> dict[str, Path]:
        """Write a private page for each entry, and return them by name."""
        from egglob_reports.feedback import write_feedback

        return write_feedback(_standings([self._stored], anonymous=anonymous), Path(out))

    def replay(
        self,
        entry: str,
        puzzle: int,
        *,
        heat: int | None = None,
        source: AnyPath | None = None,
        unoptimised: bool = False,
        pdb: bool = False,
        step: bool = False,
    ) -> str:
        """Play its sequence again up to a puzzle, unconfined, and return the last verdict."""
        attempt = StoredAttempt(self._stored, entry, puzzle, heat)
        return launch(attempt, os.fspath(source) if source else None, unoptimised, pdb, step).value

    def key(self) -> pd.DataFrame:
        """Who is behind each anonymous label."""
        return _standings([self._stored]).competitors.key()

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

        prices = Prices(ms_per_point, penalty, time_rounding)
        return write_report(
            _standings([self._stored], prices, anonymous), Path(out) if out else None
        )


def run(
    contest: AnyPath,
    out: AnyPath | None = None,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    sandbox: SandboxMode = "auto",
    heat_size: int | None = None,
    replay: str | Sequence[str] = (),
    amend: str | None = None,
) -> Run:
    """Hold a contest, or finish the one in `out`, by default under `runs` beside its file.

    The entries named in `replay` play again, in one heat. `amend` is the reason for accepting
    other puzzles or rules than the run has.
    """
    options = RunOptions(sandbox, jobs, scheduler, heat_size, _listed(replay), _reason(amend))
    folder = Path(out or default_folder(Path(contest)))
    hold_contest(_plan_for(folder, contest), folder, options)
    return Run(folder)


def dry_run(
    contest: AnyPath,
    out: AnyPath | None = None,
    *,
    replay: str | Sequence[str] = (),
    amend: str | None = None,
) -> DryRun:
    """What `run` would play, and why. Nothing is changed."""
    options = RunOptions(replay=_listed(replay), amend=_reason(amend))
    folder = Path(out or default_folder(Path(contest)))
    return foresee(_plan_for(folder, contest), folder, options)


def _plan_for(folder: Path, contest: AnyPath) -> Plan:
    def former() -> dict[str, str]:
        return StoredRun(folder).history.ids() if (folder / FILE_NAME).is_file() else {}

    return read_contest(Path(contest), former=former)


def _listed(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _reason(amend: str | None) -> str | None:
    try:
        return None if amend is None else clean_reason(amend)
    except ValueError as error:
        raise InputError(f"--amend: {error}") from None


def demo(game: str, out: Path, sandbox: SandboxMode) -> Run:
    hold_contest(demo_plan(game), out, RunOptions(sandbox))
    return Run(out)


def standings(
    folders: Sequence[Path], prices: Prices | None = None, anonymous: bool = False
) -> Standings:
    """Of one run, or of a season."""
    return _standings([StoredRun(folder) for folder in folders], prices, anonymous)


def _standings(
    runs: list[StoredRun], prices: Prices | None = None, anonymous: bool = False
) -> Standings:
    return Standings(runs, prices or Prices(), anonymous, nouns_of(runs[0].game))


def load(folder: AnyPath) -> Run:
    """Open a stored run, finished or not."""
    return Run(folder)
