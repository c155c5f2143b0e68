"""Give the people on a contest's roster their tokens."""

from pathlib import Path

import pandas as pd

from egglob.errors import InputError
from egglob.inputs.suggestions import competitor_called
from egglob.model import Plan
from egglob.results.store.opening import writable
from egglob.results.store.tokens import has_token, new_token
from egglob.serve.holding import plan_for


def invite(contest: Path, folder: Path, only: str | None) -> pd.DataFrame:
    """A row for each who had no token; or for the `only` one, whose old token ends."""
    plan = plan_for(folder, contest)
    require_roster(plan, contest)
    ids = plan.roster
    if only is not None:
        name = competitor_called(only, ids, f"nobody on the roster has the id {only!r}")
        ids = {name: ids[name]}
    with writable(folder, plan) as database:
        rows = [
            (its_id, name, new_token(database, its_id))
            for name, its_id in ids.items()
            if only is not None or not has_token(database, its_id)
        ]
        database.commit()
    return pd.DataFrame(rows, columns=["id", "name", "token"])


def require_roster(plan: Plan, contest: Path) -> None:
    if not plan.roster:
        cure = "add `roster: FILE`, a table with the columns id and name"
        raise InputError(f"{contest}: a live contest needs to know who may take part; {cure}")
