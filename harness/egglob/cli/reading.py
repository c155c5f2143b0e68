"""Commands that read a stored run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from egglob.cli.options import (
    Anonymous,
    Format,
    FormatOption,
    MsPerPoint,
    Penalty,
    RunFolder,
    TimeRounding,
)
from egglob.output.terminal import FAULT_FOUND, say, show

if TYPE_CHECKING:
    from collections.abc import Callable

    from pandas import DataFrame

    from egglob.output.tables import Display
    from egglob.results.standings import Standings

app = typer.Typer()


@app.command()
def leaderboard(
    folders: Annotated[
        list[Path], Argument(metavar="DIR...", help="A run, or several to total as a season.")
    ],
    form: FormatOption = Format.TABLE,
    by: Annotated[Literal["size", "sequence"] | None, Option(help="Break the scores down.")] = None,
    ms_per_point: MsPerPoint = None,
    penalty: Penalty = None,
    time_rounding: TimeRounding = None,
    anonymous: Anonymous = False,
) -> None:
    """Print the standings."""
    from egglob.output.tables import display

    standings = open_standings(folders, ms_per_point, penalty, time_rounding, anonymous)
    if by:
        _show_table(standings, standings.breakdown(by), form, display)
    else:
        show_standings(standings, form)


@app.command()
def results(folder: RunFolder, form: FormatOption = Format.TABLE) -> None:
    """Print a row for each entry and puzzle."""
    from egglob.results.wording import display_results

    standings = open_standings([folder])
    _show_table(standings, standings.results(), form, display_results)


@app.command()
def report(
    folder: RunFolder,
    out: Annotated[Path | None, Option(metavar="DIR", help="[default: DIR/report]")] = None,
    ms_per_point: MsPerPoint = None,
    penalty: Penalty = None,
    time_rounding: TimeRounding = None,
    anonymous: Anonymous = False,
) -> None:
    """Write the report: a page, its charts and CSV files."""
    standings = open_standings([folder], ms_per_point, penalty, time_rounding, anonymous)
    write_report(standings, out)


@app.command()
def explain(
    folder: RunFolder,
    entry: Annotated[str, Argument(metavar="ENTRY", help="The entry's name.")],
    puzzle: Annotated[int, Argument(metavar="PUZZLE", help="The puzzle's number.")],
    word: Annotated[str | None, Option(help="Show this word's path, or why it has none.")] = None,
) -> None:
    """Print the evidence behind one row, and the commands that replay it."""
    from egglob.results.store.reader import StoredRun
    from egglob.tools.explain import StoredAttempt

    show(StoredAttempt(StoredRun(folder), entry, puzzle).explanation(word))


@app.command()
def rejudge(folder: RunFolder) -> None:
    """Check the stored answers again, and list any finding that differs. Nothing is changed."""
    from egglob.results.store.reader import StoredRun
    from egglob.tools.rejudge import rejudge

    checked = differing = 0
    for rejudged in rejudge(StoredRun(folder)):
        checked += 1
        if rejudged.differs:
            differing += 1
            stored, now = (
                f"{f.verdict}, {f.words:,} words, {f.word_points:,.10g} points"
                for f in (rejudged.stored, rejudged.now)
            )
            show(f"{rejudged.entry}, puzzle {rejudged.puzzle}: stored {stored}; now {now}")
    show(f"{checked:,} answers checked; differences: {differing:,}")
    if differing:
        raise typer.Exit(FAULT_FOUND)


def open_standings(
    folders: list[Path],
    ms_per_point: float | None = None,
    penalty: float | None = None,
    time_rounding: str | None = None,
    anonymous: bool = False,
) -> "Standings":
    from egglob.results.standings import Prices, Standings
    from egglob.results.store.reader import StoredRun

    runs = [StoredRun(folder) for folder in folders]
    return Standings(runs, Prices(ms_per_point, penalty, time_rounding), anonymous)


def show_standings(standings: "Standings", form: Format = Format.TABLE) -> None:
    from egglob.results.wording import display_standings

    _show_table(standings, standings.leaderboard, form, display_standings)


def write_report(standings: "Standings", folder: Path | None) -> None:
    from egglob_reports import report

    say(f"Report: {report.write_report(standings, folder)}")


def _show_table(
    standings: "Standings",
    table: "DataFrame",
    form: Format,
    worded: "Callable[[DataFrame], Display]",
) -> None:
    from egglob.output import tables

    match form:
        case Format.JSON:
            show(tables.as_json(table))
        case Format.CSV:
            show(tables.as_csv(table))
        case Format.MARKDOWN:
            show(tables.as_markdown(worded(table)))
        case Format.TABLE:
            show(tables.as_text(worded(table)))
    for warning in standings.warnings:
        say(f"warning: {warning}")
