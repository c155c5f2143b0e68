"""What `import egglob` offers for holding a contest and reading its results."""

import os
from pathlib import Path
from typing import Literal

import pandas as pd

from egglob.contest import read_contest
from egglob.dispatch import Observer, hold_contest
from egglob.store.reader import StoredRun
from egglob_reports.scoresheet import Prices, Scoresheet

AnyPath = str | os.PathLike[str]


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
        return Scoresheet([self._stored], Prices(ms_per_point, penalty, time_rounding)).leaderboard

    def results(self) -> pd.DataFrame:
        """A row for each entry and puzzle."""
        return Scoresheet([self._stored]).results()

    def report(self, out: AnyPath | None = None, *, anonymous: bool = False) -> Path:
        """Write the report, by default in the run's `report` folder, and return its page."""
        from egglob_reports.report import write_report

        sheet = Scoresheet([self._stored], anonymous=anonymous)
        return write_report(sheet, Path(out or self.folder / "report"))


def run(
    contest: AnyPath,
    out: AnyPath | None = None,
    *,
    sandbox: Literal["auto", "required", "off"] = "auto",
) -> Run:
    """Hold a contest, or finish the one in `out`, which is `runs/<the file's name>` by default."""
    folder = Path(out or Path("runs", Path(contest).stem))
    hold_contest(read_contest(Path(contest)), folder, sandbox, Observer())
    return Run(folder)


def load(folder: AnyPath) -> Run:
    """Open a stored run, finished or not."""
    return Run(folder)
