"""Give the people on a contest's roster their tokens."""

import sqlite3
from dataclasses import replace
from pathlib import Path

import pandas as pd

from egglob.errors import InputError
from egglob.inputs.suggestions import competitor_called
from egglob.lifecycle.intake import take_in
from egglob.lifecycle.running import plan_for
from egglob.lifecycle.transition import Transition
from egglob.model import Plan
from egglob.results.store.opening import writable
from egglob.results.store.state import read_state
from egglob.results.store.tokens import has_token, new_token
from egglob.stages import Stage


def live_plan_for(folder: Path, contest: Path) -> Plan:
    if not (plan := plan_for(folder, contest, is_live=True)).roster:
        cure = "add `roster: FILE`, a table with the columns id and name"
        raise InputError(f"{contest}: a live contest needs to know who may take part; {cure}")
    return plan


def store_roster(database: sqlite3.Connection, plan: Plan, folder: Path) -> None:
    """Give a run that has yet to begin its roster, so that its commands have that to show."""
    if not read_state(database).editions:
        roster_only = replace(plan, entries=(), sequences=(), rulings=(), file=None)
        take_in(database, roster_only, folder, Transition(Stage.WAITING), amend=None)


def invite(contest: Path, folder: Path, only: str | None) -> pd.DataFrame:
    """A row for each who had no token; or for the `only` one, whose old token ends."""
    plan = live_plan_for(folder, contest)
    people = list(plan.roster)
    if only is not None:
        people = [competitor_called(only, people, f"nobody on the roster has the id {only!r}")]
    with writable(folder) as database:
        store_roster(database, plan, folder)
        rows = [
            (person.id, person.name, new_token(database, person.key), person.email)
            for person in people
            if only is not None or not has_token(database, person.key)
        ]
    table = pd.DataFrame(rows, columns=["id", "name", "token", "email"])
    return table.drop(columns="email") if plan.roster[0].email is None else table
