"""Write a private page for each entry. It has nothing of another's code or logs."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from egglob.model import UNSCORED, Verdict, digest_of
from egglob.output.files import require_replaceable, safe_file_stems, write_together
from egglob.output.tables import Display, display, records
from egglob.results.scoring import best_of_each, shares_of_best
from egglob.results.wording import VERDICTS
from egglob_reports.templates import display_secret, template
from egglob_reports.view import Author, View

log = logging.getLogger("egglob.report")

_MARK = re.compile(b'<meta name="generator" content="egglob feedback">')
_MOST_PICTURES = 50  # of one entry's failures; the rest still have their reasons and logs
_MOST_OFFENCES = 20
_MOST_IMAGES, _IMAGE_BYTES = 24, 6_000_000  # of its legal answers


def write_feedback(view: View, run: Path, out: Path) -> dict[str, Path]:
    """Write each entry's page, and return their paths. Stale pages of this run are removed.

    In an anonymous view, a page names only its own entry.
    """
    authors = view.authors()
    stems = safe_file_stems({author.name: author.id or author.name for author in authors})
    paths = {name: out / f"{stem}.html" for name, stem in stems.items()}
    for path in paths.values():
        require_replaceable(path, _MARK, "a page of egglob feedback")

    page, best, secret = template("feedback.html"), _best_of_ranked(view), view.secret_totals()
    ranks = Counter(view.ranked["rank"])

    def page_for(author: Author) -> bytes:
        rows = view.all_rows[view.all_rows["entry"] == author.shown]
        totals = secret[secret["entry"] == author.shown].drop(columns="entry")
        return page.render(
            view=view,
            author=author,
            own=author.row,
            tied=ranks[author.row["rank"]] > 1,
            page_id=_page_id(paths[author.name], run),
            failures=failures_of(rows, view),
            images=list(_images_of(rows, view)),
            puzzles=_against_best(author.name, rows, best, view),
            secret=display_secret(totals, view),
        ).encode()

    others = (path for path in sorted(out.glob("*.html")) if path not in paths.values())
    stale = [(path.name, None) for path in others if _is_page_of_run(path, run)]
    pages = ((paths[author.name].name, page_for(author)) for author in authors)
    write_together(out, chain(stale, pages))
    for name, _ in stale:
        log.info("removed %s, which is no longer the page of any entry", out / name)
    return paths


def _page_id(page: Path, run: Path) -> str:
    """A mark of this run and file name, which neither another run's page nor a copy matches."""
    return digest_of([os.path.relpath(run.resolve(), page.parent.resolve()), page.name])


def _is_page_of_run(page: Path, run: Path) -> bool:
    return page.is_file() and f'content="{_page_id(page, run)}"'.encode() in page.read_bytes()


def _best_of_ranked(view: View) -> pd.DataFrame:
    """The best score on each puzzle, and the ranked entry that made it."""
    rows = view.all_rows[view.all_rows["entry"].isin(view.ranked["entry"]) & ~view.all_rows["void"]]
    best = best_of_each(rows).set_index("puzzle")
    if not view.rules.charges_time:
        best["entry"] = best["entry"].mask(best["share"] < 1, "(best known)")
        best = best.dropna(subset="best_value")
    return best[["score", "entry"]].set_axis(["best", "best_by"], axis=1)


def _against_best(name: str, rows: pd.DataFrame, best: pd.DataFrame, view: View) -> Display:
    """The table of an entry's scores beside the best on each puzzle."""
    rows = rows[rows["verdict"] != Verdict.BUILD_ERROR].join(best, on="puzzle")
    table = pd.DataFrame(
        {
            "puzzle": rows["puzzle"],
            "puzzle_name": rows["puzzle_name"],
            **({"size": rows["dimension"]} if view.has_sizes else {}),
            "verdict": rows["verdict"].map(VERDICTS).mask(rows["void"], "void"),
            "time_ms": rows["time_ms"],
            **_standing_on_each(rows, view),
            "best_by": rows["best_by"].mask(rows["best_by"] == rows["entry"], name),
        }
    )
    if view.in_final:
        table["stage"] = rows["in_stage"].map({True: "final", False: "provisional"})
    notes = rows["detail"].where(rows["verdict"] == Verdict.OK, "")
    shown = display(table.assign(note=notes) if notes.ne("").any() else table, view.nouns)
    place = shown.headings.index("verdict")
    for cells, row in zip(shown.rows, records(rows), strict=True):
        if row["verdict"] != Verdict.OK:
            cells[place] = replace(cells[place], link=f"#puzzle-{row['puzzle']}")
    return shown


def _images_of(rows: pd.DataFrame, view: View) -> Iterator[tuple[int, str, str]]:
    """The number, description and image of an entry's first legal answers, as far as they fit."""
    room = _IMAGE_BYTES
    legal = rows[rows["verdict"] == Verdict.OK].sort_values(
        "in_stage", ascending=False, kind="stable"
    )
    for row in records(legal[:_MOST_IMAGES]) if view.game.has_images else ():
        [details] = view.details_of([row], by_author=True)
        image = details.review().image()
        if image and (room := room - len(image)) >= 0:
            yield row["puzzle"], view.game.describe(view.puzzles[row["puzzle"]]), image


def _standing_on_each(rows: pd.DataFrame, view: View) -> dict[str, Any]:
    """The columns that hold an attempt against the best: by score, or if time is free by value."""
    if view.rules.charges_time:
        share = shares_of_best(rows[["score", "best"]].astype(float).T).loc["score"] * 100
        best = rows["best"].astype(float)
        return {"score": rows["score"], "best": best, "% of best": share.where(best > 0)}
    columns = {name: rows[name] for name in ("word_points", "value", "best_value", "score")}
    is_in_score = view.rules.scoring == "relative"
    return columns if is_in_score else columns | {"% of best": rows["share"] * 100}


def failures_of(rows: pd.DataFrame, view: View) -> list[dict[str, Any]]:
    """An entry's failures, for its page. A failed build is listed once."""
    failed = rows[rows["verdict"] != Verdict.OK]
    again = (failed["verdict"] == Verdict.BUILD_ERROR) & failed.duplicated("verdict")
    failures: list[dict[str, Any]] = []
    for row in records(failed[~again]):
        [details] = view.details_of([row], by_author=True)
        row |= {"detail": details.detail, "log": details.log, "picture": "", "offences": []}
        if len(failures) < _MOST_PICTURES and row["verdict"] not in UNSCORED:
            review = details.review()
            row |= {"picture": review.picture, "offences": review.offences[:_MOST_OFFENCES]}
        failures.append(row)
    return failures
