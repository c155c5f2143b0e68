"""Every attempt's verdict, reason and score, packed for the page; and links to attempts."""

from dataclasses import replace
from typing import Any
from urllib.parse import quote

from egglob.model import PENALISED
from egglob.output.escaping import gist
from egglob.output.tables import Display, records
from egglob_reports.templates import publishable
from egglob_reports.view import View

_REASON_LENGTH = 300


def attempts_of(view: View) -> dict[str, Any]:
    """The data for attempts.js. Each outcome is listed once, and attempts refer to it by index."""
    rows = view.all_rows
    stage = set(view.ranking_puzzles)
    outcomes: dict[tuple[str, str], int] = {}
    played: dict[str, dict[int, list[object]]] = {name: {} for name in view.leaderboard["entry"]}
    columns = ["entry", "puzzle", "verdict", "detail", "score", "word_points", "time_ms"]
    for row in records(rows[columns].round({"score": 2, "word_points": 2, "time_ms": 2})):
        outcome = outcomes.setdefault((row["verdict"], row["detail"]), len(outcomes))
        figures = [row["score"], row["word_points"], row["time_ms"]]
        played[row["entry"]][row["puzzle"]] = [outcome, *figures]
    return {
        "numbers": list(view.puzzles),
        "provisional": [n for n in view.puzzles if view.in_final and n not in stage],
        "order": [name for name in played if played[name]],
        "attempts": [[its.get(n) for n in view.puzzles] for its in played.values() if its],
        "outcomes": [[verdict, _brief(detail)] for verdict, detail in outcomes],
        "voids": list(view.voids),
        "points": view.nouns.points,
    }


def with_links(table: Display, view: View) -> Display:
    """Link each name to its first attempt, and each count of failures to the first failure."""
    rows = view.rows
    firsts = {
        "entry": rows.groupby("entry")["puzzle"].min(),
        "failures": rows[rows["verdict"].isin(PENALISED)].groupby("entry")["puzzle"].min(),
    }
    for cells, name in zip(table.rows, view.leaderboard["entry"], strict=True):
        for heading, first in firsts.items():
            if name in first:
                address = f"#entry={quote(name, safe='')}&puzzle={first[name]}"
                place = table.headings.index(heading)
                cells[place] = replace(cells[place], link=address)
    return table


def _brief(detail: str) -> str:
    return publishable(detail if len(detail) <= _REASON_LENGTH else gist(detail), _REASON_LENGTH)
