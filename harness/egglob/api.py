"""All that the commands call. What `import egglob` offers of it is in docs/python.md."""

import importlib.util
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import pandas as pd

from egglob.contest.planner import read_contest
from egglob.contest.schema import clean_reason
from egglob.errors import InputError
from egglob.execution.sandbox.policy import SandboxMode
from egglob.games.registry import nouns_of
from egglob.judging.contest import RunOptions, default_folder, hold_contest
from egglob.judging.dry_run import DryRun as DryRun
from egglob.judging.dry_run import foresee
from egglob.model import Plan
from egglob.results.record import record_of
from egglob.results.standings import Prices, Standings, results_of
from egglob.results.store.reader import StoredRun
from egglob.results.store.schema import FILE_NAME
from egglob.tools.conformance import Check as Check
from egglob.tools.demo import demo_plan
from egglob.tools.history import History as History
from egglob.tools.history import play_history
from egglob.tools.regression import baseline, wording
from egglob.tools.regression.difference import (
    TOLERANCE_PERCENT,
    Difference,
    check_tolerance,
    compare_records,
)
from egglob.tools.regression.sides import Side, record_sides
from egglob.tools.replaying.launch import launch
from egglob.tools.stored_attempt import StoredAttempt
from egglob.tools.triage import Checker
from egglob.tools.trying.choice import Request
from egglob.tools.trying.tryout import Tryout as Tryout
from egglob.tools.trying.tryout import try_out
from egglob.tools.tuning.outcome import Tuning as Tuning

AnyPath = str | os.PathLike[str]
Params = Mapping[str, object] | None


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


class Comparison(Difference):
    def __str__(self) -> str:
        return wording.as_text(self)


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


def check(
    entry: AnyPath,
    *,
    params: Params = None,
    game: str | None = None,
    time_limit_s: float | None = None,
    sandbox: SandboxMode = "auto",
    contest: AnyPath | None = None,
    sanitize: bool = False,
) -> Check:
    """Play the conformance suite. The game is by default the one whose function the entry has.

    A `contest` adds its limits, its dictionaries and what it says of the entry.
    """
    checker = Checker(params or {}, game, _path(contest), time_limit_s, sandbox, sanitize)
    return checker.check(os.fspath(entry))


def check_all(
    *entries: AnyPath,
    params: Params = None,
    game: str | None = None,
    time_limit_s: float | None = None,
    sandbox: SandboxMode = "auto",
    contest: AnyPath | None = None,
    sanitize: bool = False,
) -> list[Check]:
    """As `check`, for paths and patterns. One that can't be read gets a `build_error`."""
    checker = Checker(params or {}, game, _path(contest), time_limit_s, sandbox, sanitize)
    return list(checker.check_each([os.fspath(entry) for entry in entries]))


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
    save_baseline: AnyPath | None = None,
) -> Comparison:
    """Did it get worse? Each side is an entry, "DIR:ENTRY" of a stored run, or a baseline.

    The new side is written to `save_baseline`, unless it is worse or may be slower.
    """
    check_tolerance(tolerance_percent)
    if save_baseline:
        baseline.check_replaceable(Path(save_baseline))
    sides = [Side(os.fspath(old), old_params or {}), Side(os.fspath(new), new_params or {})]
    before, after = record_sides(sides, _path(contest), game, repeat, sandbox)
    found = Comparison(**vars(compare_records(before, after, tolerance_percent)))
    if save_baseline and found.may_replace_old:
        baseline.save_baseline(after, Path(save_baseline))
    return found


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
    [played] = record_sides([side], _path(contest), game, repeat, sandbox)
    baseline.save_baseline(played, Path(path))


def try_entry(
    entry: AnyPath,
    puzzle: AnyPath | None = None,
    *,
    dictionary: AnyPath | None = None,
    settings: Mapping[str, str] | None = None,
    size: int | None = None,
    roll: int | None = None,
    contest: AnyPath | None = None,
    puzzles: int | str | None = None,
    cases: int | str | None = None,
    params: Params = None,
    game: str | None = None,
    seed: int = 1,
    time_limit_s: float | None = None,
    sanitize: bool = False,
    profile: bool = False,
    sandbox: SandboxMode = "auto",
) -> Tryout:
    """Play one puzzle, a rolled one by default, and keep all that the entry prints."""
    given = {**(settings or {}), **({"dictionary": os.fspath(dictionary)} if dictionary else {})}
    asked = Request(
        os.fspath(entry),
        params or {},
        game,
        time_limit_s,
        sandbox,
        puzzle=_text(puzzle),
        settings=given,
        size=size,
        roll=roll,
        contest=_path(contest),
        puzzles=_text(puzzles),
        cases=_text(cases),
    )
    return try_out(asked, seed, sanitize, profile)


def history(
    entry: AnyPath,
    *,
    last: int | None = None,
    contest: AnyPath | None = None,
    game: str | None = None,
    params: Params = None,
    chart: AnyPath | None = None,
    jobs: int = 1,
    sandbox: SandboxMode = "auto",
) -> History:
    """Play the commits that changed an entry, unless they have been played already.

    The chart goes to `chart`, or by default to history.png in the run's folder.
    """
    from egglob_reports.history_chart import check_replaceable, write_chart

    if chart:
        check_replaceable(Path(chart))
    options = RunOptions(sandbox, jobs)
    found = play_history(Path(entry), last, _path(contest), game, params or {}, options)
    found = replace(found, chart=Path(chart or found.chart))
    write_chart(found.commits, Path(entry).resolve().name, found.chart)
    return found


def tune(
    entry: AnyPath,
    params: Mapping[str, object],
    *,
    trials: int = 40,
    contest: AnyPath | None = None,
    game: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    sandbox: SandboxMode = "auto",
) -> Tuning:
    """Search params, each a pair of bounds, a list of choices, or text as the command takes it."""
    if not importlib.util.find_spec("optuna"):
        raise InputError("tuning needs Optuna: in a clone, pip install '.[tune]'")
    from egglob.tools.tuning import tuning

    options = RunOptions(sandbox, jobs, scheduler)
    return tuning.tune(os.fspath(entry), params, trials, _path(contest), game, options)


def _path(given: AnyPath | None) -> Path | None:
    return Path(given) if given else None


def _text(given: object) -> str | None:
    return None if given is None else str(given)
