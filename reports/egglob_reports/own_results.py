"""The results of one version of an entry, as its feedback page and the server show them."""

from dataclasses import replace
from typing import NamedTuple

from markupsafe import Markup

from egglob.model import Rules, Verdict
from egglob.output.tables import Display, display_rows
from egglob.results.wording import VERDICTS
from egglob_reports.outline import Outline
from egglob_reports.private_view import Judged, PrivateView
from egglob_reports.templates import display_secret, macros
from egglob_reports.view import BestScores, Row

_DRAWN_AT_ONCE, _DRAWN_BYTES = 50, 6_000_000
_MOST_OFFENCES = 20


class Answers(NamedTuple):
    """An entry's failures, and some of its answers, drawn. No rival's result changes them."""

    html: Markup
    places: dict[int, int]  # of each puzzle, in the order in which they are drawn
    drawn: range  # the places on this page


def answers_html(view: PrivateView, version: int, judged: Judged, start: int = 0) -> Answers:
    """Draw as many answers as fit a page, from `start` on: failures first, and then the final's."""
    rows = sorted(judged.rows, key=lambda r: (r["verdict"] == Verdict.OK, r["stage"] != "final"))
    due = [row["puzzle"] for row in rows[start : start + _DRAWN_AT_ONCE]]
    reviews, drawings, room = dict(view.reviews(version, due)), dict[int, Row](), _DRAWN_BYTES
    for number in due:
        review = reviews[number]
        image = review.image()
        if (room := room - len(image or review.picture)) < 0 and drawings:
            break
        drawings[number] = {
            "about": view.game.describe(view.puzzles[number]),
            "image": image,
            "picture": review.picture,
            "offences": review.offences[:_MOST_OFFENCES],
        }
    return Answers(
        macros("own.html").answers(view, rows, drawings),
        {row["puzzle"]: place for place, row in enumerate(rows)},
        range(start, start + len(drawings)),
    )


def results_html(
    view: Outline,
    judged: Judged,
    best: BestScores,
    answers: Answers,
    paged: bool = False,
) -> Markup:
    """The build log, the tables and the answers. If `paged`, links lead to those not drawn."""
    puzzles = _against_best(view, judged.rows, best)
    for cells, row in zip(puzzles.rows, judged.rows, strict=True):
        place, column = answers.places[row["puzzle"]], puzzles.headings.index("verdict")
        is_here = place in answers.drawn or row["verdict"] != Verdict.OK
        if is_here or paged:
            link = f"{'' if is_here else f'?from={place}'}#puzzle-{row['puzzle']}"
            cells[column] = replace(cells[column], link=link)
    secret = display_secret(judged.secret, view.nouns)
    return Markup(macros("own.html").results(judged, secret, puzzles, answers, paged))


def _against_best(view: Outline, rows: list[Row], best: BestScores) -> Display:
    """The table of an entry's scores beside the best on each puzzle."""
    has_notes = any(row["detail"] and row["verdict"] == Verdict.OK for row in rows)
    table = [
        {"puzzle": row["puzzle"], "puzzle_name": row["puzzle_name"]}
        | ({"size": row["dimension"]} if view.has_sizes else {})
        | {"verdict": "void" if row["void"] else VERDICTS[row["verdict"]]}
        | {"time_ms": row["time_ms"]}
        | _standing_on(view.rules, row, best)
        | ({"stage": row["stage"]} if view.in_final else {})
        | ({"note": row["detail"] * (row["verdict"] == Verdict.OK)} if has_notes else {})
        for row in rows
    ]
    return display_rows(table, view.nouns)


def _standing_on(rules: Rules, row: Row, best: BestScores) -> Row:
    """The columns that hold an attempt against the best: by score, or if time is free by value."""
    top, holder = best.get(row["puzzle"], (None, None))
    if rules.charges_time:
        percent = 100 * max(row["score"] or 0, 0) / top if top and top > 0 else None
        return {"score": row["score"], "best": top, "% of best": percent, "best_by": holder}
    columns = {column: row[column] for column in ("word_points", "value", "best_value", "score")}
    if rules.scoring != "relative":
        columns["% of best"] = 100 * row["share"]
    # An answer that is not ranked, such as a practice's, may be better than any that is.
    owners: dict[float | None, str | None] = {
        row["value"]: "(this one)",
        row["best_known"]: "(best known)",
    }
    owners |= {row["highest" if rules.sign > 0 else "lowest"]: holder, None: None}
    return columns | {"best_by": owners.get(row["best_value"])}
