"""Check, compare, score, try, tune and submit a solver."""

import importlib.util
import os
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from egglob.api.runs import AnyPath
from egglob.errors import InputError
from egglob.execution.sandbox.policy import SandboxMode
from egglob.judging.contest import RunOptions
from egglob.model import ClockKind
from egglob.tools.conformance import Check
from egglob.tools.entry_options import ClockChoice
from egglob.tools.history import History, play_history
from egglob.tools.regression import comparing, saving, wording
from egglob.tools.regression.difference import Difference
from egglob.tools.regression.gate import TOLERANCE_PERCENT, Gate
from egglob.tools.regression.pairing import Conditions, Pairing
from egglob.tools.regression.summary import summary
from egglob.tools.scoring.candidate import Score, score_entry
from egglob.tools.triage import Checker
from egglob.tools.trying.choice import Request
from egglob.tools.trying.tryout import Tryout, try_out
from egglob.tools.tuning.outcome import Tuning

Params = Mapping[str, object] | None


class Comparison(Difference):
    @property
    def summary(self) -> str:
        return summary(self)

    def __str__(self) -> str:
        return wording.as_text(self)


def check(
    entry: AnyPath,
    *,
    params: Params = None,
    game: str | None = None,
    time_limit_s: float | None = None,
    sandbox: SandboxMode | None = None,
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
    sandbox: SandboxMode | None = None,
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
    max_slowdown_percent: float | None = None,
    until_sure: bool = False,
    max_puzzles: int | None = None,
    fail_fast: bool = False,
    jobs: int = 1,
    time_limit_s: float | None = None,
    clock: ClockKind | None = None,
    mips: float | None = None,
    sandbox: SandboxMode | None = None,
    save_baseline: AnyPath | None = None,
) -> Comparison:
    """Tell whether an entry got worse. Each side is an entry, "DIR:ENTRY", or a baseline.

    The new side is written to `save_baseline`, unless it is worse or may be slower.
    """
    gate = Gate(tolerance_percent, max_slowdown_percent, until_sure, max_puzzles, fail_fast)
    timed_by = ClockChoice(clock, mips)
    pairing = Pairing(
        [(os.fspath(old), old_params or {}), (os.fspath(new), new_params or {})],
        Conditions(
            _path(contest),
            game,
            repeat,
            jobs,
            time_limit_s,
            sandbox,
            _path(save_baseline),
            timed_by,
        ),
    )
    difference = comparing.compare(pairing, gate)
    if save_baseline and difference.may_replace_old:
        saving.save_baseline(pairing.sides()[-1], Path(save_baseline))
    return Comparison(**{its.name: getattr(difference, its.name) for its in fields(difference)})


def save_baseline(
    entry: AnyPath,
    path: AnyPath,
    *,
    contest: AnyPath | None = None,
    game: str | None = None,
    params: Params = None,
    repeat: int = 1,
    jobs: int = 1,
    time_limit_s: float | None = None,
    clock: ClockKind | None = None,
    mips: float | None = None,
    sandbox: SandboxMode | None = None,
) -> None:
    """Play an entry, and write it as a side for `compare`: a small file, and its source."""
    timed_by = ClockChoice(clock, mips)
    asked = Conditions(
        _path(contest), game, repeat, jobs, time_limit_s, sandbox, Path(path), timed_by
    )
    [side] = comparing.played_whole(Pairing([(os.fspath(entry), params or {})], asked))
    saving.save_baseline(side, Path(path))


def score(
    entry: AnyPath,
    *,
    contest: AnyPath | None = None,
    game: str | None = None,
    params: Params = None,
    seed: int = 1,
    time_limit_s: float | None = None,
    clock: ClockKind | None = None,
    mips: float | None = None,
    sandbox: SandboxMode | None = None,
) -> Score:
    """Play a set of puzzles, for one number. A bad candidate scores low, and raises nothing."""
    timed_by = ClockChoice(clock, mips)
    return score_entry(
        os.fspath(entry), _path(contest), game, params or {}, seed, time_limit_s, sandbox, timed_by
    )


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
    clock: ClockKind | None = None,
    mips: float | None = None,
    sandbox: SandboxMode | None = None,
) -> Tryout:
    """Play one puzzle, a rolled one by default, and keep all that the entry prints."""
    asked = Request(
        os.fspath(entry),
        params or {},
        game,
        time_limit_s,
        sandbox,
        ClockChoice(clock, mips),
        puzzle=_text(puzzle),
        dictionary=os.fspath(dictionary) if dictionary else None,
        settings=settings or {},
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
    clock: ClockKind | None = None,
    mips: float | None = None,
    sandbox: SandboxMode | None = None,
) -> History:
    """Play the commits that changed an entry, unless they have been played already.

    The chart goes to `chart`, or by default to history.png in the run's folder.
    """
    from egglob_reports import history_chart

    if chart:
        history_chart.check_replaceable(Path(chart))
    options, timed_by = RunOptions(sandbox, jobs), ClockChoice(clock, mips)
    found = play_history(Path(entry), last, _path(contest), game, params or {}, options, timed_by)
    found = replace(found, chart=Path(chart or found.chart))
    history_chart.write_chart(found.commits, Path(entry).absolute().name, found.chart)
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
    clock: ClockKind | None = None,
    mips: float | None = None,
    sandbox: SandboxMode | None = None,
) -> Tuning:
    """Search params, each a pair of bounds, a list of choices, or text as the command takes it."""
    if not importlib.util.find_spec("optuna"):
        raise InputError("tuning needs Optuna: in a clone, pip install '.[tune]'")
    from egglob.tools.tuning import tuning

    options, timed_by = RunOptions(sandbox, jobs, scheduler), ClockChoice(clock, mips)
    return tuning.tune(
        os.fspath(entry), params, trials, _path(contest), game, options, clock=timed_by
    )


def submit(
    entry: AnyPath, *, server: str | None = None, token: str | None = None, wait: bool = False
) -> dict[str, Any]:
    """Send an entry to a live contest, and return the submission as the server gives it."""
    from egglob.tools import submitting

    return submitting.submit(Path(entry), server, token, wait)


def _path(given: AnyPath | None) -> Path | None:
    return Path(given) if given else None


def _text(given: object) -> str | None:
    return None if given is None else str(given)
