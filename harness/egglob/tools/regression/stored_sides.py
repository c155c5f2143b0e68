"""Make a side of scores that were stored: in a run, or in a baseline."""

from dataclasses import replace

import pandas as pd

from egglob.errors import InputError
from egglob.model import Verdict
from egglob.results import scoring
from egglob.results.store.reader import StoredRun
from egglob.tools.baselines.file import DIGEST_LENGTH, Baseline
from egglob.tools.commands import egglob_command, positional
from egglob.tools.entry_options import with_time_limit
from egglob.tools.regression.side import COLUMNS, SETTING, Side


def run_side(run: StoredRun, name: str) -> Side:
    rows = scoring.score_attempts(run.attempts(name), run.rules)
    if (rows["verdict"] != Verdict.JUDGE_ERROR).sum() < sum(len(one.puzzles) for one in run.due):
        raise InputError(f"{run.folder}: {name} has not finished this run")
    rows["digest"] = rows["puzzle_digest"].str[:DIGEST_LENGTH]
    for key in ("heat", "sitting"):
        rows[key] = f"{run.folder.resolve()} " + rows[key].astype(str)
    machines = tuple(rows["machine"].unique())
    commands = {
        number: egglob_command("replay", *positional(run.folder, name, number))
        for number in rows.loc[rows["verdict"] != Verdict.OK, "puzzle"]
    }
    side = Side(name, run.game, run.rules, machines, rows[COLUMNS + SETTING], commands)
    return replace(side, stored_in="run", plan=run.as_practice(), code=run.entry(name))


def baseline_side(baseline: Baseline) -> Side:
    attempts = [row.model_dump(mode="json") for row in baseline.attempts]
    rows = pd.DataFrame(attempts, columns=COLUMNS).assign(detail="", cause="")
    rules = baseline.rules.as_rules()
    return Side(baseline.entry, baseline.game, rules, baseline.machines, rows, stored_in="baseline")


def under_time_limit(side: Side, time_limit_s: float | None) -> Side:
    """A stored side as if it had played under this limit."""
    if time_limit_s is None:
        return side
    rows = side.rows.copy()
    late = (rows["verdict"] == Verdict.OK) & (rows["time_ms"] > time_limit_s * 1000)
    rows.loc[late, "verdict"], rows.loc[late, "word_points"] = Verdict.TIMEOUT.value, 0
    return replace(side, rows=rows, rules=with_time_limit(side.rules, time_limit_s))
