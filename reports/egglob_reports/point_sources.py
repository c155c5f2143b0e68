"""Where each entry's points came from. The game names the parts."""

from collections import defaultdict

import pandas as pd

from egglob.model import Verdict
from egglob.output.tables import records
from egglob_reports.view import View

_MINUS = "\N{MINUS SIGN}"


def point_sources(view: View) -> pd.DataFrame:
    legal = view.rows[view.rows["verdict"] == Verdict.OK].sort_values("puzzle")
    answers = defaultdict(list)
    for row in records(legal[["puzzle", "final_grid", "word_points"]]):
        answers[row["puzzle"]].append((row["final_grid"], row["word_points"]))
    sources = (view.game.point_sources(view.puzzles[n], its) for n, its in answers.items())
    parts = pd.DataFrame([part for its in sources for part in its], index=legal["entry"])
    totals = parts.groupby("entry").sum().reindex(view.leaderboard["entry"], fill_value=0)
    table = view.leaderboard.join(totals, on="entry")
    secret = [] if view.is_whole else ["secret"]
    table["secret"] = table["word_points"] - table["entry"].map(
        legal.groupby("entry")["word_points"].sum()
    ).fillna(0)
    adjusted = ["adjustment"] if table["adjustment"].any() else []
    return table[
        ["rank", "entry", *totals.columns, *secret, "time_charge", "penalties", "score", *adjusted]
    ]


def as_equation(table: pd.DataFrame, view: View) -> str:
    """How the columns of that table add up."""
    losses = {*view.game.point_losses, "time_charge", "penalties"}
    terms = [
        f"{_MINUS if name in losses else '+'} {name.replace('_', ' ')}"
        for name in table.columns.drop(["rank", "entry", "score"])
    ]
    return f"Score = {' '.join(terms).removeprefix('+ ')}."
