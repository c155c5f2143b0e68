"""The organiser's steps with a run: invite people, run the contest, and release its secrets."""

import contextlib
import shlex
import sqlite3
from dataclasses import replace
from pathlib import Path

import pandas as pd

from egglob.contest.planner import Planner
from egglob.errors import InputError
from egglob.figures import moment
from egglob.inputs.suggestions import find_competitor
from egglob.judging.executors import RunOptions
from egglob.lifecycle.advance import advance
from egglob.lifecycle.intake import apply_plan
from egglob.lifecycle.queue import QueueRunner
from egglob.lifecycle.transition import Transition
from egglob.model import Plan
from egglob.output.escaping import listed
from egglob.output.files import is_locked
from egglob.results.standings import Standings
from egglob.results.store import turns
from egglob.results.store.changes import add_to_record, store_release
from egglob.results.store.opening import (
    SERVING,
    connect,
    explain_write_errors,
    lock_folder,
    pause_server,
    writable,
)
from egglob.results.store.reader import StoredRun, stored_run
from egglob.results.store.state import read_run_state
from egglob.results.store.tokens import has_token, new_token
from egglob.results.store.uploads import UploadOutcome, Uploads
from egglob.stages import Stage


def plan_for(folder: Path, contest: Path, is_live: bool = False) -> Plan:
    """Read a contest file, with its run's uploads. A run that has issued a token is live."""
    if (run := stored_run(folder)) and (is_live or run.events.has_tokens()):
        return Planner(contest).plan(with_entries=True, uploads=run.uploaded)
    return Planner(contest).plan(with_entries=True, uploads=(lambda _: {}) if is_live else None)


def run_contest(contest: Path, folder: Path, options: RunOptions) -> Standings:
    """Advance the run until nothing is left to do. A server plays the queue until the close."""
    is_served = is_locked(folder / SERVING)
    with pause_server(folder):
        standings = advance(plan := plan_for(folder, contest, is_served), folder, options)
        with explain_write_errors(folder), contextlib.closing(connect(folder)) as database:
            turns.requeue(database, UploadOutcome.JUDGE_ERROR, ignore_tries=True)
            is_left_to_server = is_served and not standings.runs[0].stage.has_closed
            if is_left_to_server or not Uploads(database).waiting():
                return standings
            QueueRunner(folder, database, options, plan.private_paths).play()
        options = replace(options, replay=(), amend=None)
        return advance(plan_for(folder, contest, is_served), folder, options)


def read_live_plan(folder: Path, contest: Path) -> Plan:
    """Read a contest file for a server, which requires a roster."""
    if not (plan := plan_for(folder, contest, is_live=True)).roster:
        cure = "add `roster: FILE`, a table with the columns id and name"
        raise InputError(f"{contest}: a live contest needs to know who may take part; {cure}")
    return plan


def store_roster(database: sqlite3.Connection, plan: Plan, folder: Path) -> None:
    """Store the roster in a run that has no puzzles yet, so that commands can show it."""
    if not read_run_state(database).editions:
        roster_only = replace(plan, entries=(), sequences=(), rulings=(), file=None)
        apply_plan(database, roster_only, folder, Transition(Stage.WAITING), amend=None)


def invite(contest: Path, folder: Path, only: str | None) -> pd.DataFrame:
    """Issue a token to each person who has none, or replace the token of the id `only`."""
    plan = read_live_plan(folder, contest)
    people = list(plan.roster)
    if only is not None:
        people = [find_competitor(only, people, f"nobody on the roster has the id {only!r}")]
    with writable(folder) as database:
        store_roster(database, plan, folder)
        rows = [
            (person.id, person.name, new_token(database, person.key), person.email)
            for person in people
            if only is not None or not has_token(database, person.key)
        ]
    table = pd.DataFrame(rows, columns=["id", "name", "token", "email"])
    return table.drop(columns="email") if plan.roster[0].email is None else table


def release(folder: Path) -> list[str]:
    """Make the secret sequences public, and return their names."""
    _require_over(StoredRun(folder))  # before any wait for a server
    with pause_server(folder), lock_folder(folder):
        _require_over(run := StoredRun(folder))
        names = run.secret_names
        with writable(folder) as database:
            store_release(database)
            add_to_record(database, "release", [f"The sequence {n!r} is public." for n in names])
    return names


def release_advice(run: StoredRun) -> str:
    """How to release a finished contest's secrets, or "" if there is nothing to release."""
    if run.stage is not Stage.OVER or not (names := run.secret_names):
        return ""
    command = shlex.join(["egglob", "release", str(run.folder)])
    return (
        f"The contest is over, and the puzzles of {listed(names)} are still secret."
        f" To make them public, for good: {command}"
    )


def _require_over(run: StoredRun) -> None:
    if run.stage is Stage.OVER:
        run.require_up_to_date("the contest may not be over")
        return
    if run.stage.has_closed:
        cure = (
            "It has closed, but not everything has been played; `egglob run` finishes it. If the"
            " judge keeps failing, make that puzzle void, or remove that entry"
        )
    elif closes := run.schedule.last_close:
        cure = f"It ends with the first `egglob run` after {moment(closes)}"
    else:
        cure = "It has no `closes`; to publish a sequence, write `secret: false` for it, and run"
    raise InputError(f"{run.folder}: the contest is not over, so nothing was released. {cure}")
