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
    from egglob_reports.scoresheet import Scoresheet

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

    sheet = open_sheet(folders, ms_per_point, penalty, time_rounding, anonymous)
    if by:
        _show_table(sheet, sheet.breakdown(by), form, display)
    else:
        show_standings(sheet, form)


@app.command()
def results(folder: RunFolder, form: FormatOption = Format.TABLE) -> None:
    """Print a row for each entry and puzzle."""
    from egglob_reports.wording import display_results

    sheet = open_sheet([folder])
    _show_table(sheet, sheet.results(), form, display_results)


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
    sheet = open_sheet([folder], ms_per_point, penalty, time_rounding, anonymous)
    write_report(sheet, out)


@app.command()
def explain(
    folder: RunFolder,
    entry: Annotated[str, Argument(metavar="ENTRY", help="The entry's name.")],
    puzzle: Annotated[int, Argument(metavar="PUZZLE", help="The puzzle's number.")],
    word: Annotated[str | None, Option(help="Show this word's path, or why it has none.")] = None,
) -> None:
    """Print the evidence behind one row, and the commands that replay it."""
    from egglob.explain import Inquiry
    from egglob.store.reader import StoredRun

    show(Inquiry(StoredRun(folder), entry, puzzle).explanation(word))


@app.command()
def rejudge(folder: RunFolder) -> None:
    """Check the stored answers again, and list any finding that differs. Nothing is changed."""
    from egglob.rejudge import rejudge
    from egglob.store.reader import StoredRun

    checked = differing = 0
    for retrial in rejudge(StoredRun(folder)):
        checked += 1
        if retrial.differs:
            differing += 1
            stored, now = (
                f"{f.verdict}, {f.words:,} words, {f.word_points:,.10g} points"
                for f in (retrial.stored, retrial.now)
            )
            show(f"{retrial.entry}, puzzle {retrial.puzzle}: stored {stored}; now {now}")
    show(f"{checked:,} answers checked; differences: {differing:,}")
    if differing:
        raise typer.Exit(FAULT_FOUND)


def open_sheet(
    folders: list[Path],
    ms_per_point: float | None = None,
    penalty: float | None = None,
    time_rounding: str | None = None,
    anonymous: bool = False,
) -> "Scoresheet":
    from egglob.store.reader import StoredRun
    from egglob_reports.scoresheet import Prices, Scoresheet

    runs = [StoredRun(folder) for folder in folders]
    return Scoresheet(runs, Prices(ms_per_point, penalty, time_rounding), anonymous)


def show_standings(sheet: "Scoresheet", form: Format = Format.TABLE) -> None:
    from egglob_reports.wording import display_standings

    _show_table(sheet, sheet.leaderboard, form, display_standings)


def write_report(sheet: "Scoresheet", folder: Path | None) -> None:
    from egglob_reports import report

    say(f"Report: {report.write_report(sheet, folder)}")


def _show_table(
    sheet: "Scoresheet", table: "DataFrame", form: Format, worded: "Callable[[DataFrame], Display]"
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
    for warning in sheet.warnings:
        say(f"warning: {warning}")
