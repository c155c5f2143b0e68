"""Where each entry's points came from. The game names the parts."""

import pandas as pd

from egglob.games.registry import game_named
from egglob.model import Verdict
from egglob.results.standings import Standings


def point_sources(standings: Standings) -> pd.DataFrame:
    [run] = standings.runs
    game = game_named(run.game)
    legal = standings.rows[standings.rows["verdict"] == Verdict.OK].sort_values("puzzle")
    attempts = zip(legal["puzzle"], legal["final_grid"], legal["word_points"], strict=True)
    parts = pd.DataFrame(
        [
            game.point_sources(run.puzzles[number], grid, points)
            for number, grid, points in attempts
        ],
        index=legal["entry"],
    )
    totals = parts.groupby("entry").sum().reindex(standings.leaderboard["entry"], fill_value=0)
    table = standings.leaderboard.join(totals, on="entry")
    adjusted = ["adjustment"] if table["adjustment"].any() else []
    return table[["rank", "entry", *totals.columns, "time_charge", "penalties", "score", *adjusted]]
