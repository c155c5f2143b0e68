"""Give the people on a contest's roster their tokens."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from egglob.inputs.suggestions import competitor_called
from egglob.model import Plan
from egglob.results.store.opening import writable
from egglob.results.store.tokens import has_token, new_token
from egglob.results.store.update import has_puzzles, update
from egglob.serve.holding import live_plan_for


def invite(contest: Path, folder: Path, only: str | None) -> pd.DataFrame:
    """A row for each who had no token; or for the `only` one, whose old token ends."""
    plan = live_plan_for(folder, contest)
    ids = plan.roster
    if only is not None:
        name = competitor_called(only, ids, f"nobody on the roster has the id {only!r}")
        ids = {name: ids[name]}
    with writable(folder, plan) as database:
        if not has_puzzles(database):  # so that the run's commands have the roster to show
            empty = Plan(plan.name, plan.game, plan.rules, entries=(), sequences=())
            listed = replace(empty, roster=plan.roster, gradebook=plan.gradebook)
            update(database, listed, folder, amend=None)
        rows = [
            (its_id, name, new_token(database, its_id))
            for name, its_id in ids.items()
            if only is not None or not has_token(database, its_id)
        ]
        database.commit()
    return pd.DataFrame(rows, columns=["id", "name", "token"])
