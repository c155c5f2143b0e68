"""Where each entry's points came from. The game names the parts."""

import pandas as pd

from egglob.model import Verdict
from egglob_reports.scoresheet import Scoresheet


def anatomy(sheet: Scoresheet) -> pd.DataFrame:
    [run] = sheet.runs
    legal = sheet.rows[sheet.rows["verdict"] == Verdict.OK].sort_values("puzzle")
    attempts = zip(legal["puzzle"], legal["final_grid"], legal["word_points"], strict=True)
    parts = pd.DataFrame(
        [run.game.anatomy(run.puzzles[number], grid, points) for number, grid, points in attempts],
        index=legal["entry"],
    )
    totals = parts.groupby("entry").sum().reindex(sheet.leaderboard["entry"], fill_value=0)
    table = sheet.leaderboard.join(totals, on="entry")
    return table[["rank", "entry", *totals.columns, "time_charge", "penalties", "score"]]
