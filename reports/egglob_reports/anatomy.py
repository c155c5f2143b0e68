"""Where each entry's points came from. The parts add up to its score."""

import pandas as pd

from egglob.boggle.finder import points_on
from egglob.model import Verdict
from egglob_reports.scoresheet import Scoresheet


def anatomy(sheet: Scoresheet) -> pd.DataFrame:
    """score = as_dealt + rearranging - unfound - time_charge - penalties."""
    [run] = sheet.runs
    legal = sheet.rows[sheet.rows["verdict"] == Verdict.OK].sort_values("puzzle")
    dealt, final = [], []
    for number, attempts in legal.groupby("puzzle")["final_grid"]:
        puzzle = run.puzzles[int(str(number))]
        worth = {grid: points_on(grid, puzzle.dictionary) for grid in {puzzle.grid, *attempts}}
        dealt += [worth[puzzle.grid]] * len(attempts)
        final += [worth[grid] for grid in attempts]
    parts = legal.assign(as_dealt=dealt, final=final)
    # On a board too hard to list in full, the words that the referee accepted are still there.
    parts["final"] = parts[["final", "word_points"]].max(axis="columns")
    totals = parts.groupby("entry")[["as_dealt", "final"]].sum()
    table = sheet.leaderboard.join(
        totals.reindex(sheet.leaderboard["entry"], fill_value=0), on="entry"
    )
    table = table.assign(
        rearranging=table["final"] - table["as_dealt"],
        unfound=table["final"] - table["word_points"],
    )
    parts_in_order = ["as_dealt", "rearranging", "unfound", "time_charge", "penalties"]
    return table[["rank", "entry", *parts_in_order, "score"]]
