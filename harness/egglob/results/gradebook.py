"""The standings as grades, for the system that the roster came from."""

import logging
import re

import pandas as pd

from egglob.errors import InputError
from egglob.figures import figure
from egglob.output.escaping import listed
from egglob.output.tables import records
from egglob.results.standings import Standings

log = logging.getLogger(__name__)


def gradebook_table(standings: Standings, relative: bool) -> pd.DataFrame:
    """The scores as a table that the roster's system imports. The unranked keep their old grade."""
    for run in standings.runs:
        run.require_up_to_date("its grades may be wrong")
    run = standings.runs[-1]
    if (book := run.gradebook()) is None:
        raise InputError(f"{run.folder} has no roster; name one in the contest file, and run that")
    ranked = standings.ranked
    scores = ranked["score"]
    if relative and not book.out_of:
        raise InputError("the maximum grade is 0; put the points in the roster, and run again")
    if relative:
        scores = standings.with_relative(ranked)["relative"] / 100 * book.out_of
        scores = scores.clip(upper=book.out_of if book.is_bounded else None)
    grades = dict(zip(ranked["id"], scores.astype(float).round(2) + 0.0, strict=True))
    if book.is_bounded and not all(0 <= grade <= book.out_of for grade in grades.values()):
        problem = "grades outside 0 to %s would be skipped on import; --relative puts all within"
        log.warning(problem, figure(book.out_of))
    kept = {
        roster_id: _as_cell(cell)
        for roster_id, cell in book.grades.items()
        if roster_id not in grades
    }
    if keeping := [row for row in records(standings.leaderboard) if row["id"] in kept]:
        cells = (f"{row['entry']} ({row['status']}): {book.grades[row['id']]}" for row in keeping)
        log.warning("no rank, so the roster's own grade is kept for %s", listed(cells))
    table = pd.DataFrame(list(book.rows.values()), columns=list(book.headings))
    column = pd.Series(list(book.rows)).map(grades | kept)
    table.insert(table.shape[1], book.score, column, allow_duplicates=True)
    return table


def _as_cell(grade: str) -> str | float:
    """Make a negative grade a number, since as text it would be taken for a formula."""
    return float(grade) if re.fullmatch(r"-[0-9]+(\.[0-9]+)?", grade) else grade
