"""Read what a contest stored."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import pandas as pd

from egglob.games.registry import nouns_of
from egglob.results.record import record_of
from egglob.results.standings import Prices, Standings, results_of
from egglob.results.store.reader import StoredRun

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
        from egglob.tools.replaying.launch import launch
        from egglob.tools.stored_attempt import StoredAttempt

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
