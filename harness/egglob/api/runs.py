"""Read what a contest stored."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pandas as pd

from egglob.games.registry import nouns_of
from egglob.model import SandboxMode
from egglob.options import AnyPath
from egglob.results.gradebook import gradebook_table
from egglob.results.record import record_table
from egglob.results.standings import Prices, Standings, entry_results
from egglob.results.store.reader import StoredRun
from egglob.results.submissions import submissions_table

if TYPE_CHECKING:
    from egglob.lifecycle.status import Status


class Run:
    """A stored contest. Get one from `run()` or `load()`.

    The prices that its methods take score the same facts anew, and change nothing that is stored.
    """

    def __init__(self, folder: AnyPath) -> None:
        self._folder = StoredRun(Path(folder)).folder
        self._absolute = self._folder.absolute()

    def __repr__(self) -> str:
        return f"egglob.load({str(self.folder)!r})"

    @property
    def folder(self) -> Path:
        return self._folder

    @property
    def stage(self) -> str:
        """As recorded: `waiting`, `open`, `closing`, `final` or `over`."""
        return self._stored.stage.value

    @property
    def _stored(self) -> StoredRun:
        """The run, read anew each time since it may have been amended."""
        return StoredRun(
            self._folder if self._folder.absolute() == self._absolute else self._absolute
        )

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
        return entry_results(self._stored, entry)

    def record(self) -> pd.DataFrame:
        """Each amendment and ruling, with its time and its reason."""
        stored = self._stored
        return record_table(stored, _standings([stored]).competitors)

    def status(self) -> "Status":
        """The stage, the queue, unjudged uploads, and any mistake that a server is waiting on."""
        from egglob.lifecycle.status import read_status

        return read_status(self._stored)

    def submissions(self) -> pd.DataFrame:
        """A row for each upload to a server, the oldest first."""
        return submissions_table(self._stored)

    def backup(self, out: AnyPath) -> "Run":
        """Copy the run to a new folder, even while a server has it, and return the copy."""
        from egglob.results.store.opening import back_up
        from egglob_reports import anonymity

        folder = self._stored.folder
        back_up(folder, Path(out), anonymity.files_for(anonymity.is_anonymous(folder)))
        return Run(out)

    def feedback(
        self, out: AnyPath, *, anonymous: bool = False, named: bool = False
    ) -> dict[str, Path]:
        """Write a private page for each entry, and return them by name."""
        from egglob_reports.anonymity import publishing
        from egglob_reports.feedback import write_feedback
        from egglob_reports.private_view import PrivateView

        stored = self._stored
        with publishing(stored.folder, None, anonymous, named) as hidden:
            view = PrivateView(_standings([stored], anonymous=hidden))
            return write_feedback(view, stored.folder, Path(out))

    def export(self, out: AnyPath, *, entry: str | None = None, with_code: bool = False) -> Path:
        """Write a contest that anyone can run again, without what is secret. Returns its file.

        An anonymous run's has no code, but for that of `entry`, or all of it `with_code`.
        """
        from egglob_reports.anonymity import publishing
        from egglob_reports.export import write_export
        from egglob_reports.view import View

        stored = self._stored
        with publishing(stored.folder) as hidden:
            view = View(_standings([stored], anonymous=hidden))
            return write_export(view, Path(out), entry, with_code)

    def release(self) -> list[str]:
        """Make the secret puzzles public, for good, and return their sequences' names.

        It is refused until the contest is over.
        """
        from egglob.lifecycle.running import release

        return release(self._stored.folder)

    def gradebook(self, *, relative: bool = False) -> pd.DataFrame:
        """The roster's identifying columns, and each person's score."""
        return gradebook_table(_standings([self._stored]), relative)

    def replay(
        self,
        entry: str,
        puzzle: int | str,
        *,
        heat: int | None = None,
        source: AnyPath | None = None,
        unoptimised: bool = False,
        pdb: bool = False,
        step: bool = False,
        sandbox: SandboxMode | None = None,
    ) -> str:
        """Play its sequence again up to a puzzle, and return the last verdict.

        `pdb` and `step` need `sandbox="off"`.
        """
        from egglob.commands.replay import entry_to_replay, replay
        from egglob.commands.stored_attempt import StoredAttempt

        stored = StoredAttempt(self._stored.folder, entry, puzzle, heat)
        playing = entry_to_replay(stored, os.fspath(source) if source else None, unoptimised)
        return replay(stored, playing, sandbox, pdb, step).value

    def key(self) -> pd.DataFrame:
        """Who is behind each anonymous label."""
        return _standings([self._stored]).competitors.key()

    def report(
        self,
        out: AnyPath | None = None,
        *,
        anonymous: bool = False,
        named: bool = False,
        ms_per_point: float | None = None,
        penalty: float | None = None,
        time_rounding: Literal["exact", "floor"] | None = None,
    ) -> Path:
        """Write the report, by default in the run's `report` folder, and return its page.

        Once a run is `anonymous`, its reports and feedback stay so until one is `named`.
        """
        from egglob_reports.anonymity import publishing
        from egglob_reports.report import report_folder, write_report
        from egglob_reports.view import View

        prices = Prices(ms_per_point, penalty, time_rounding)
        stored, folder = self._stored, Path(out) if out else None
        with publishing(stored.folder, folder, anonymous, named) as hidden:
            view = View(_standings([stored], prices, hidden))
            return write_report(view, report_folder(stored.folder, folder, view.rescored))


def standings(
    folders: Sequence[Path], prices: Prices | None = None, anonymous: bool = False
) -> Standings:
    """The standings of one run, or of several as a season."""
    return _standings([StoredRun(folder) for folder in folders], prices, anonymous)


def _standings(
    runs: list[StoredRun], prices: Prices | None = None, anonymous: bool = False
) -> Standings:
    return Standings(runs, prices or Prices(), anonymous, nouns_of(runs[0].game))


def load(folder: AnyPath) -> Run:
    """Open a stored run, finished or not."""
    return Run(folder)
