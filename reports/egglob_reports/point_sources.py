"""Where each entry's points came from. The game names the parts."""

import pandas as pd

from egglob.model import Verdict
from egglob_reports.view import View


def point_sources(view: View) -> pd.DataFrame:
    legal = view.rows[view.rows["verdict"] == Verdict.OK].sort_values("puzzle")
    attempts = zip(legal["puzzle"], legal["final_grid"], legal["word_points"], strict=True)
    parts = pd.DataFrame(
        [
            view.game.point_sources(view.puzzles[number], grid, points)
            for number, grid, points in attempts
        ],
        index=legal["entry"],
    )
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
