"""The scores, in a table that the roster's own system imports."""

import logging

import pandas as pd

from egglob.errors import InputError
from egglob.figures import figure
from egglob.results.contest_file import require_taken_in
from egglob.results.standings import Standings

log = logging.getLogger(__name__)


def gradebook_of(standings: Standings, relative: bool) -> pd.DataFrame:
    """A row for each person on the roster. One who has no rank gets no grade."""
    for run in standings.runs:
        require_taken_in(run, "its grades may be wrong")
    run = standings.runs[-1]
    if (book := run.gradebook()) is None:
        raise InputError(f"{run.folder} has no roster; name one in the contest file, and run that")
    ranked = standings.ranked
    scores = ranked["score"]
    if relative:
        scores = standings.with_relative(ranked)["relative"] / 100 * book.out_of
        scores = scores.clip(upper=book.out_of if book.is_bounded else None)
    grades = pd.Series(list(book.rows)).map(dict(zip(ranked["id"], scores, strict=True)))
    if book.is_bounded and not grades.dropna().round(2).between(0, book.out_of).all():
        problem = "grades outside 0 to %s would be skipped on import; --relative puts all within"
        log.warning(problem, figure(book.out_of))
    table = pd.DataFrame(list(book.rows.values()), columns=list(book.headings))
    table.insert(
        table.shape[1], book.score, grades.astype(float).round(2) + 0.0, allow_duplicates=True
    )
    return table
