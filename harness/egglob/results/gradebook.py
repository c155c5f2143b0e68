"""The scores, in a table that the roster's own system imports."""

import logging
import re

import pandas as pd

from egglob.errors import InputError
from egglob.figures import figure
from egglob.output.escaping import listed
from egglob.results.standings import Standings

log = logging.getLogger(__name__)


def gradebook_of(standings: Standings, relative: bool) -> pd.DataFrame:
    """A row for each person on the roster. One who has no rank keeps the cell they had."""
    for run in standings.runs:
        run.require_taken_in("its grades may be wrong")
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
    ids = pd.Series(list(book.rows))
    grades = ids.map(dict(zip(ranked["id"], scores, strict=True)))
    if book.is_bounded and not grades.dropna().round(2).between(0, book.out_of).all():
        problem = "grades outside 0 to %s would be skipped on import; --relative puts all within"
        log.warning(problem, figure(book.out_of))
    grades = grades.astype(float).round(2) + 0.0
    kept = ids.map(book.grades).where(grades.isna())
    if kept.notna().any():
        cells = (f"{i} ({cell})" for i, cell in zip(ids, kept, strict=True) if pd.notna(cell))
        log.warning("no rank, so the roster's own grade is kept for %s", listed(cells))
        grades = grades.astype(object).where(kept.isna(), kept.map(_as_cell, na_action="ignore"))
    table = pd.DataFrame(list(book.rows.values()), columns=list(book.headings))
    table.insert(table.shape[1], book.score, grades, allow_duplicates=True)
    return table


def _as_cell(grade: str) -> str | float:
    """A negative grade is made a number, since as text it would be taken for a formula."""
    return float(grade) if re.fullmatch(r"-[0-9]+(\.[0-9]+)?", grade) else grade
