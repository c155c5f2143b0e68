"""Write a private page for each entry. It has nothing of another's code or logs."""

import hashlib
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from egglob.games.registry import game_named
from egglob.model import UNSCORED, Verdict
from egglob.output.files import require_ours, write_together
from egglob.output.tables import Display, display, records
from egglob.results.scoring import best_of_each, shares_of_best
from egglob.results.standings import Standings
from egglob.results.wording import VERDICTS
from egglob_reports.templates import template

_MARK = re.compile(b'<meta name="generator" content="egglob feedback">')
_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")  # no file of Windows may be called so
_MOST_PICTURES = 50  # of one entry's failures; the rest still have their reasons and logs
_MOST_OFFENCES = 20


def write_feedback(standings: Standings, out: Path) -> dict[str, Path]:
    """Returns each entry's page. If `standings` are anonymous, a page names only its own entry."""
    [run] = standings.runs
    ids = run.events.ids()
    names = _file_names({name: ids[name] or name for name, *_ in run.entries()})
    paths = {name: out / file for name, file in names.items()}
    for path in paths.values():
        require_ours(path, _MARK, "a page of egglob feedback")

    page, game = template("feedback.html"), game_named(run.game)
    places = {row["entry"]: row for row in records(standings.leaderboard)}
    best, rulings = _best_of_ranked(standings), standings.competitors.rulings
    build_logs = run.setups().groupby("entry")["build_log"].last()

    def page_for(name: str) -> bytes:
        shown = standings.competitors.shown_names[name]
        rows = standings.all_rows[standings.all_rows["entry"] == shown]
        return page.render(
            run=run,
            game=game,
            rules=run.rules,
            standings=standings,
            name=name,
            own=places[shown],
            tied=sum(row["rank"] == places[shown]["rank"] for row in places.values()) > 1,
            reasons=[its.reason for its in rulings if its.entry == shown and its.reason],
            build_log=build_logs.get(name, ""),
            failures=_failures(name, rows, standings),
            puzzles=_against_best(name, rows, best, standings),
        ).encode()

    write_together(out, ((file, page_for(name)) for name, file in names.items()))
    return paths


def _file_names(wanted: dict[str, str]) -> dict[str, str]:
    """A safe file name for each. One that had to be changed, or that clashes, ends in a hash."""
    plain = {name: re.sub(r"[^\w .@-]|^[ .-]", "_", text)[:50] for name, text in wanted.items()}
    twins = Counter(stem.casefold() for stem in plain.values())
    for name, stem in plain.items():
        if stem != wanted[name] or _DEVICE.fullmatch(stem) or twins[stem.casefold()] > 1:
            plain[name] += f"-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    return {name: f"{stem}.html" for name, stem in plain.items()}


def _best_of_ranked(standings: Standings) -> pd.DataFrame:
    """The best score on each puzzle, and the ranked entry that made it."""
    rows = standings.rows[standings.rows["entry"].isin(standings.ranked["entry"])]
    best = best_of_each(rows).set_index("puzzle")
    return best[["score", "entry"]].set_axis(["best", "best_by"], axis=1)


def _against_best(
    name: str, rows: pd.DataFrame, best: pd.DataFrame, standings: Standings
) -> Display:
    rows = rows[rows["verdict"] != Verdict.BUILD_ERROR].join(best, on="puzzle")
    share = shares_of_best(rows[["score", "best"]].astype(float).T).loc["score"] * 100
    table = pd.DataFrame(
        {
            "puzzle": rows["puzzle"],
            "size": rows["dimension"],
            "verdict": rows["verdict"].map(VERDICTS).mask(rows["void"], "void"),
            "time_ms": rows["time_ms"],
            "score": rows["score"],
            "best": rows["best"].astype(float),
            "% of best": share.where(rows["best"] > 0),
            "best_by": rows["best_by"].mask(rows["best_by"] == rows["entry"], name),
        }
    )
    notes = rows["detail"].where(rows["verdict"] == Verdict.OK, "")
    shown = display(table.assign(note=notes) if notes.ne("").any() else table, standings.nouns)
    for cells, row in zip(shown.rows, records(rows), strict=True):
        if row["verdict"] != Verdict.OK:
            cells[2] = replace(cells[2], link=f"#puzzle-{row['puzzle']}")
    return shown


def _failures(name: str, rows: pd.DataFrame, standings: Standings) -> list[dict[str, Any]]:
    """An entry's failures, for its page. A failed build is listed once."""
    [run], game = standings.runs, game_named(standings.runs[0].game)
    failed = rows[rows["verdict"] != Verdict.OK]
    again = (failed["verdict"] == Verdict.BUILD_ERROR) & failed.duplicated("verdict")
    failures: list[dict[str, Any]] = []
    for row in records(failed[~again]):
        evidence = run.evidence_of(name, row["heat"], row["puzzle"])
        row |= {
            "detail": evidence.finding.detail,
            "log": evidence.log,
            "picture": "",
            "offences": [],
        }
        if len(failures) < _MOST_PICTURES and row["verdict"] not in UNSCORED:
            seen = game.review(run.puzzles[row["puzzle"]], evidence.answer)
            row |= {"picture": seen.picture, "offences": seen.offences[:_MOST_OFFENCES]}
        failures.append(row)
    return failures
