"""Give the people on a contest's roster their tokens."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from egglob.errors import InputError
from egglob.inputs.suggestions import competitor_called
from egglob.lifecycle.running import plan_for
from egglob.model import Plan
from egglob.results.store.opening import writable
from egglob.results.store.stage import Transition
from egglob.results.store.tokens import has_token, new_token
from egglob.results.store.update import has_puzzles, update
from egglob.stages import Stage


def live_plan_for(folder: Path, contest: Path) -> Plan:
    if not (plan := plan_for(folder, contest, is_live=True)).roster:
        cure = "add `roster: FILE`, a table with the columns id and name"
        raise InputError(f"{contest}: a live contest needs to know who may take part; {cure}")
    return plan


def invite(contest: Path, folder: Path, only: str | None) -> pd.DataFrame:
    """A row for each who had no token; or for the `only` one, whose old token ends."""
    plan = live_plan_for(folder, contest)
    ids = plan.roster
    if only is not None:
        name = competitor_called(only, ids, f"nobody on the roster has the id {only!r}")
        ids = {name: ids[name]}
    with writable(folder, plan) as database:
        if not has_puzzles(database):  # so that the run's commands have the roster to show
            roster_only = replace(plan, entries=(), sequences=(), rulings=(), file=None)
            update(database, roster_only, folder, Transition(Stage.WAITING), amend=None)
        rows = [
            (its_id, name, new_token(database, its_id))
            for name, its_id in ids.items()
            if only is not None or not has_token(database, its_id)
        ]
        database.commit()
    return pd.DataFrame(rows, columns=["id", "name", "token"])
