"""Write a run's report: one page that needs nothing else, with its charts and tables beside it."""

from pathlib import Path

import pandas as pd

from egglob.errors import InputError
from egglob.games.registry import game_named
from egglob.model import Nouns, Verdict
from egglob.output.tables import Display, as_csv, as_markdown, display, records
from egglob.results import uncertainty
from egglob.results.standings import Standings
from egglob.results.wording import VERDICTS, display_standings
from egglob_reports.attempts import attempts_of, with_links
from egglob_reports.charts import CHART_NAMES, Chart, draw_charts
from egglob_reports.folder import OFFICIAL, RESCORED, Manifest, ReportFolder
from egglob_reports.point_sources import point_sources
from egglob_reports.provenance import provenance
from egglob_reports.templates import template
from egglob_reports.viewer import select_boards

_MOST_COLUMNS, _MOST_ROWS = 30, 1000  # of a table in the page; its CSV file has the rest
_TABLES = (
    *("leaderboard", "by-size", "by-sequence", "points", "rules", "entries", "puzzle-sets"),
    *("dictionaries", "machines", "results", "puzzles", "record"),
)
_FILES = ["leaderboard.md", *(f"{n}.csv" for n in _TABLES), *(f"{n}.png" for n in CHART_NAMES)]


def report_folder(run: Path, out: Path | None = None, rescored: bool = False) -> ReportFolder:
    """The folder for a report. Raises InputError if what is there may not be replaced."""
    folder = ReportFolder(out or run / (RESCORED if rescored else OFFICIAL), _FILES)
    holds_official = folder.earlier and not folder.earlier.rescored
    if rescored and (holds_official or folder.path.resolve() == (run / OFFICIAL).resolve()):
        raise InputError(
            f"{folder.path} is for the official report; give a rescored one another --out"
        )
    return folder


def write_report(standings: Standings, out: Path | None) -> Path:
    """Write the report, and return its page. No file's name holds a user's text."""
    folder = report_folder(standings.runs[0].folder, out, standings.rescored)
    tables = {
        "leaderboard": standings.leaderboard,
        "by-size": standings.breakdown("size"),
        "by-sequence": standings.breakdown("sequence"),
        "points": point_sources(standings),
        **provenance(standings),
    }
    charts = draw_charts(standings)
    page = _page(standings, tables, charts).encode()
    # A report is for publishing, and the names of hosts are not.
    tables |= {
        "results": standings.results().drop(columns="host"),
        "puzzles": standings.runs[0].puzzle_facts(),
    }
    if tables["record"].empty:
        del tables["record"]
    markdown = display_standings(standings.leaderboard, standings)
    if standings.rescored:
        markdown.notes.append(
            f"Rescored with {standings.prices}: these are not the official results."
        )
    files = {f"{name}.csv": as_csv(table).encode() for name, table in tables.items()}
    files |= {"leaderboard.md": as_markdown(markdown).encode()}
    files |= {f"{chart.name}.png": chart.png for chart in charts}

    kind = Manifest(anonymous=standings.anonymous, rescored=standings.rescored)
    return folder.replace(page, files, kind)


def _page(standings: Standings, tables: dict[str, pd.DataFrame], charts: list[Chart]) -> str:
    [run] = standings.runs
    game = game_named(run.game)
    shown = {name: _fitted(name, table, standings.nouns) for name, table in tables.items()}
    leaderboard = display_standings(standings.leaderboard, standings)
    shown["leaderboard"] = with_links(leaderboard, standings)
    unbuilt = standings.rows[standings.rows["verdict"] == Verdict.BUILD_ERROR].drop_duplicates(
        "entry"
    )
    return template("page.html", tuple(game.viewer)).render(
        run=run,
        game=game,
        rules=standings.prices.applied_to(run.rules),
        standings=standings,
        ranked=records(standings.ranked),
        tables=shown,
        unbuilt=records(unbuilt),
        charts=charts,
        selection=select_boards(standings),
        attempts=attempts_of(standings),
        bootstrap=uncertainty,
    )


def _fitted(name: str, table: pd.DataFrame, nouns: Nouns) -> Display:
    part = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    part = part.replace({"status": VERDICTS})
    blank = [column for column in part if part[column].astype(str).eq("").all() and len(part)]
    shown = display(part.drop(columns=blank), nouns)
    if part.shape != table.shape:
        shown.notes.append(f"This is the start of {name}.csv, which has it all.")
    return shown
