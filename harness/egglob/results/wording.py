"""The leaderboard and the results, worded for people."""

import pandas as pd

from egglob.model import Nouns
from egglob.output.escaping import gist, shorten
from egglob.output.tables import Cell, Display, display, records


def display_standings(leaderboard: pd.DataFrame, nouns: Nouns) -> Display:
    """The leaderboard, with its last columns folded into one."""
    plain = leaderboard.loc[:, :"failures"]
    shown = display(plain, nouns)
    shown.headings.append("rank range")
    shown.numeric.append(True)
    if "places_gained" in leaderboard:
        shown.headings.append("moved")
        shown.numeric.append(True)
    for cells, row in zip(shown.rows, records(leaderboard), strict=True):
        best, worst = row["best_rank"], row["worst_rank"]
        if row["rank"] is None:
            cells.append(Cell(row["status"].replace("_", " ")))
        else:
            span = f"{best}" if best == worst else f"{best}–{worst}"  # noqa: RUF001
            cells.append(Cell(span + (" ≈" if row["too_close"] else ""), best + worst))
        if "places_gained" in row:
            gained = row["places_gained"]
            cells.append(Cell(f"{gained:+}" if gained else "", gained))
    if leaderboard["too_close"].any():
        shown.notes.append("≈ Too close to call against the next entry, on these puzzles.")
    return shown


def display_results(results: pd.DataFrame, nouns: Nouns) -> Display:
    columns = [
        "entry",
        "puzzle",
        "dimension",
        "verdict",
        "words",
        "word_points",
        "time_ms",
        "score",
    ]
    detail = [shorten(gist(text), 100) for text in results["detail"]]
    return display(results[columns].assign(detail=detail), nouns)
