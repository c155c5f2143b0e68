"""Run a contest."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from egglob.api.runs import Run
from egglob.commands.demo import demo_plan
from egglob.contest.schema import clean_reason
from egglob.errors import InputError
from egglob.judging.contest import default_folder
from egglob.judging.executors import RunOptions
from egglob.lifecycle import running
from egglob.lifecycle.advance import advance
from egglob.lifecycle.dry_run import DryRun, preview_run
from egglob.lifecycle.status import Status as Status
from egglob.model import SandboxMode
from egglob.options import AnyPath
from egglob.results.standings import Standings


def run(
    contest: AnyPath,
    out: AnyPath | None = None,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    sandbox: SandboxMode | None = None,
    heat_size: int | None = None,
    replay: str | Sequence[str] = (),
    amend: str | None = None,
) -> Run:
    """Run a contest, or finish the one in `out`, by default under `runs` beside its file.

    The entries named in `replay` play again, in one heat. `amend` is the reason for accepting
    other puzzles or rules than the run has, or a close that has passed.
    """
    folder = Path(out or default_folder(Path(contest)))
    run_contest(
        contest, folder, RunOptions(sandbox, jobs, scheduler, heat_size, _as_list(replay), amend)
    )
    return Run(folder)


def run_contest(contest: AnyPath, folder: Path, options: RunOptions) -> Standings:
    """Run a contest as `run` does, and return its standings."""
    options = replace(options, amend=_checked_reason(options.amend))
    return running.run_contest(Path(contest), folder, options)


def dry_run(
    contest: AnyPath,
    out: AnyPath | None = None,
    *,
    replay: str | Sequence[str] = (),
    amend: str | None = None,
) -> DryRun:
    """What `run` would play, and why. Nothing is changed."""
    options = RunOptions(replay=_as_list(replay), amend=_checked_reason(amend))
    folder = Path(out or default_folder(Path(contest)))
    return preview_run(running.plan_for(folder, Path(contest)), folder, options)


def invite(contest: AnyPath, out: AnyPath | None = None, *, id: str | None = None) -> pd.DataFrame:
    """Issue tokens, and return the `id`, `name` and `token` of each person who had none.

    Each row has an `email` too if the roster does. With `id`, that person gets a new one.
    """
    return running.invite(Path(contest), Path(out or default_folder(Path(contest))), id)


def _as_list(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _checked_reason(amend: str | None) -> str | None:
    try:
        return None if amend is None else clean_reason(amend)
    except ValueError as error:
        raise InputError(f"--amend: {error}") from None


def demo(game: str, out: Path, sandbox: SandboxMode | None) -> Standings:
    return advance(demo_plan(game), out, RunOptions(sandbox))
