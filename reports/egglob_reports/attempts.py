"""Every attempt's verdict, reason and score, packed for the page; and links to attempts."""

from dataclasses import replace
from typing import Any
from urllib.parse import quote

from egglob.model import PENALISED
from egglob.output.escaping import gist
from egglob.output.tables import Display, records
from egglob.results.standings import Standings
from egglob_reports.templates import publishable

_REASON_LENGTH = 300


def attempts_of(standings: Standings) -> dict[str, Any]:
    """The data for attempts.js. Each outcome is listed once, and attempts refer to it by index."""
    [run], rows = standings.runs, standings.all_rows
    outcomes: dict[tuple[str, str], int] = {}
    played: dict[str, dict[int, list[object]]] = {
        name: {} for name in standings.leaderboard["entry"]
    }
    columns = ["entry", "puzzle", "verdict", "detail", "score", "word_points", "time_ms"]
    for row in records(rows[columns].round({"score": 2, "word_points": 2, "time_ms": 2})):
        outcome = outcomes.setdefault((row["verdict"], row["detail"]), len(outcomes))
        figures = [row["score"], row["word_points"], row["time_ms"]]
        played[row["entry"]][row["puzzle"]] = [outcome, *figures]
    numbers = range(1, run.puzzle_count + 1)
    return {
        "order": [name for name in played if played[name]],
        "attempts": [[its.get(n) for n in numbers] for its in played.values() if its],
        "outcomes": [[verdict, _brief(detail)] for verdict, detail in outcomes],
        "voids": list(run.voids),
        "points": standings.nouns.points,
    }


def with_links(table: Display, standings: Standings) -> Display:
    """Link each name to its first attempt, and each count of failures to the first failure."""
    rows = standings.rows
    firsts = {
        "entry": rows.groupby("entry")["puzzle"].min(),
        "failures": rows[rows["verdict"].isin(PENALISED)].groupby("entry")["puzzle"].min(),
    }
    for cells, name in zip(table.rows, standings.leaderboard["entry"], strict=True):
        for heading, first in firsts.items():
            if name in first:
                address = f"#entry={quote(name, safe='')}&puzzle={first[name]}"
                place = table.headings.index(heading)
                cells[place] = replace(cells[place], link=address)
    return table


def _brief(detail: str) -> str:
    return publishable(detail if len(detail) <= _REASON_LENGTH else gist(detail), _REASON_LENGTH)
