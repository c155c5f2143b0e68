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
from egglob.games.registry import nouns_of
from egglob.output.terminal import FAULT_FOUND, say, show

if TYPE_CHECKING:
    from collections.abc import Callable

    from pandas import DataFrame

    from egglob.model import Nouns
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
    from egglob import api
    from egglob.output.tables import display
    from egglob.results.standings import Prices

    standings = api.standings(folders, Prices(ms_per_point, penalty, time_rounding), anonymous)
    if by:
        _show_table(standings, standings.breakdown(by), form, display)
    else:
        show_standings(standings, form)


@app.command()
def results(folder: RunFolder, form: FormatOption = Format.TABLE) -> None:
    """Print a row for each entry and puzzle."""
    from egglob import api
    from egglob.results.wording import display_results

    standings = api.standings([folder])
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
    from egglob import api

    page = api.load(folder).report(
        out,
        anonymous=anonymous,
        ms_per_point=ms_per_point,
        penalty=penalty,
        time_rounding=time_rounding,
    )
    say(f"Report: {page}")


@app.command()
def explain(
    folder: RunFolder,
    entry: Annotated[str, Argument(metavar="ENTRY", help="The entry's name.")],
    puzzle: Annotated[int, Argument(metavar="PUZZLE", help="The puzzle's number.")],
    claim: Annotated[
        str | None, Option("--word", help="Show how this is made, or why it can't be.")
    ] = None,
) -> None:
    """Print the evidence behind one row, and the commands that replay it."""
    from egglob.results.store.reader import StoredRun
    from egglob.tools.explain import explain
    from egglob.tools.stored_attempt import StoredAttempt

    show(explain(StoredAttempt(StoredRun(folder), entry, puzzle), claim))


@app.command()
def rejudge(folder: RunFolder) -> None:
    """Check the stored answers again, and list any finding that differs. Nothing is changed."""
    from egglob.results.store.reader import StoredRun
    from egglob.tools.rejudge import rejudge

    run, checked, differing = StoredRun(folder), 0, 0
    claims = nouns_of(run.game).claims
    for rejudged in rejudge(run):
        checked += 1
        if rejudged.differs:
            differing += 1
            stored, now = (
                f"{f.verdict}, {f.words:,} {claims}, {f.word_points:,.10g} points"
                for f in (rejudged.stored, rejudged.now)
            )
            show(f"{rejudged.entry}, puzzle {rejudged.puzzle}: stored {stored}; now {now}")
    show(f"{checked:,} answers checked; differences: {differing:,}")
    if differing:
        raise typer.Exit(FAULT_FOUND)


def show_standings(standings: "Standings", form: Format = Format.TABLE) -> None:
    from egglob.results.wording import display_standings

    _show_table(standings, standings.leaderboard, form, display_standings)


def _show_table(
    standings: "Standings",
    table: "DataFrame",
    form: Format,
    worded: "Callable[[DataFrame, Nouns], Display]",
) -> None:
    from egglob.output import tables

    match form:
        case Format.JSON:
            show(tables.as_json(table))
        case Format.CSV:
            show(tables.as_csv(table))
        case Format.MARKDOWN:
            show(tables.as_markdown(worded(table, standings.nouns)))
        case Format.TABLE:
            show(tables.as_text(worded(table, standings.nouns)))
    for warning in standings.warnings:
        say(f"warning: {warning}")
