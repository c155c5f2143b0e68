"""Commands that read a stored run."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

import egglob
from egglob.cli.options import (
    Anonymous,
    EntryName,
    Format,
    FormatOption,
    HeatOption,
    MsPerPoint,
    Penalty,
    PuzzleName,
    RunFolder,
    TimeRounding,
)
from egglob.cli.typer_app import App
from egglob.errors import InputError
from egglob.model import Nouns
from egglob.options import Jobs, SandboxOption
from egglob.output.terminal import FAULT_FOUND, JUDGE_FAILED, say, show, show_for_excel

if TYPE_CHECKING:
    from collections.abc import Callable

    from pandas import DataFrame

    from egglob.output.tables import Display
    from egglob.results.standings import Standings

app = App()

Season = Annotated[list[Path], Argument(metavar="DIR...", help="A run, or several as a season.")]
StayAnonymous = Annotated[
    bool, Option("--anonymous", help="Hide names in reports and feedback, from now on.")
]
Named = Annotated[bool, Option("--named", help="End the run's anonymity.")]


@app.command()
def leaderboard(
    folders: Season,
    form: Annotated[
        Literal["table", "json", "csv", "excel", "markdown", "gradebook"],
        Option("--format", help="How to print it. A gradebook is for the roster's own system."),
    ] = "table",
    by: Annotated[Literal["size", "sequence"] | None, Option(help="Break the scores down.")] = None,
    relative: Annotated[
        bool, Option("--relative", help="Add each entry's mean percentage of the best.")
    ] = False,
    ms_per_point: MsPerPoint = None,
    penalty: Penalty = None,
    time_rounding: TimeRounding = None,
    anonymous: Anonymous = False,
) -> None:
    """Print the standings."""
    from egglob.api import runs
    from egglob.results.gradebook import gradebook_table
    from egglob.results.standings import Prices

    standings = runs.standings(folders, Prices(ms_per_point, penalty, time_rounding), anonymous)
    if form != "gradebook":
        show_standings(standings, Format(form), by, relative)
    elif by or anonymous:
        raise InputError("a gradebook takes neither --by nor --anonymous")
    else:
        show_table(gradebook_table(standings, relative), Format.CSV)
        _show_warnings(standings)


@app.command()
def results(
    folder: RunFolder,
    form: FormatOption = Format.TABLE,
    entry: Annotated[str | None, Option(metavar="NAME", help="Only this entry's rows.")] = None,
) -> None:
    """Print a row for each entry and puzzle."""
    from egglob.api import runs
    from egglob.results.standings import entry_results
    from egglob.results.wording import display_results

    standings = runs.standings([folder])
    rows = standings.results() if entry is None else entry_results(standings.runs[0], entry)
    show_table(rows, form, lambda table: display_results(table, standings.nouns))
    _show_warnings(standings)


@app.command()
def record(folder: RunFolder, form: FormatOption = Format.TABLE) -> None:
    """Print each amendment and ruling, with its time and its reason."""
    show_table(egglob.load(folder).record(), form)


@app.command()
def key(folders: Season, form: FormatOption = Format.TABLE) -> None:
    """Print who is behind each anonymous label."""
    from egglob.api import runs

    show_table(runs.standings(folders).competitors.key(), form)


@app.command()
def report(
    folder: RunFolder,
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Its folder.  [default: DIR/report, or if rescored DIR/report-rescored]",
        ),
    ] = None,
    ms_per_point: MsPerPoint = None,
    penalty: Penalty = None,
    time_rounding: TimeRounding = None,
    anonymous: StayAnonymous = False,
    named: Named = False,
) -> None:
    """Write the report: a page, its charts and CSV files."""
    gc.disable()  # collection would take a tenth of the time, and the process soon ends

    page = egglob.load(folder).report(
        out,
        anonymous=anonymous,
        named=named,
        ms_per_point=ms_per_point,
        penalty=penalty,
        time_rounding=time_rounding,
    )
    say(f"Report: {page}")


@app.command()
def feedback(
    folder: RunFolder,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where the pages go.")],
    anonymous: StayAnonymous = False,
    named: Named = False,
) -> None:
    """Write a private page for each entry. It has the rank, the failures and their logs."""
    for name, page in egglob.load(folder).feedback(out, anonymous=anonymous, named=named).items():
        say(f"{name}: {page}")


@app.command()
def export(
    folder: RunFolder,
    out: Annotated[Path, Option(metavar="FOLDER", help="A new folder.")],
    entry: Annotated[str | None, Option(metavar="NAME", help="Only this entry's code.")] = None,
    with_code: Annotated[
        bool,
        Option("--with-code", help="Include an anonymous run's entries, which may name people."),
    ] = False,
) -> None:
    """Write a contest that anyone can run again. It leaves out what is still secret."""
    say(f"Export: {egglob.load(folder).export(out, entry=entry, with_code=with_code)}")


@app.command()
def explain(
    folder: RunFolder,
    entry: EntryName,
    puzzle: PuzzleName,
    claim: Annotated[
        str | None,
        Option("--word", metavar="WORD", help="Show how this is made, or why it can't be."),
    ] = None,
    heat: HeatOption = None,
) -> None:
    """Print the evidence behind one row of the results."""
    from egglob.commands.explain import explain
    from egglob.commands.stored_attempt import StoredAttempt

    show(explain(StoredAttempt(folder, entry, puzzle, heat), claim))


@app.command()
def rejudge(
    folder: RunFolder,
    play: Annotated[
        bool,
        Option("--play", help="Under the counted clock: prove each score by playing it again."),
    ] = False,
    jobs: Jobs = 1,
    sandbox: SandboxOption = None,
) -> None:
    """Check the stored answers again. It lists any finding that differs, and changes nothing."""
    from egglob.cli import progress
    from egglob.commands.rejudge import play_again, rejudge, render
    from egglob.results.store.reader import StoredRun

    run = StoredRun(folder)
    with progress.watching(quiet=True):
        found = play_again(run, sandbox, jobs) if play else rejudge(run)
    show(render(found))
    if found.differences or found.unproven:
        raise typer.Exit(FAULT_FOUND if found.differences else JUDGE_FAILED)


def show_standings(
    standings: "Standings",
    form: Format = Format.TABLE,
    by: Literal["size", "sequence"] | None = None,
    relative: bool = False,
) -> None:
    from egglob.results.wording import display_standings

    def worded(table: "DataFrame") -> "Display":
        return display_standings(table, standings)

    table = standings.breakdown(by) if by else standings.leaderboard
    show_table(standings.with_relative(table) if relative else table, form, None if by else worded)
    _show_warnings(standings)


def show_table(
    table: "DataFrame", form: Format, worded: "Callable[[DataFrame], Display] | None" = None
) -> None:
    from egglob.output import tables

    match form:
        case Format.JSON:
            show(tables.as_json(table))
        case Format.CSV:
            show(tables.as_csv(table))
        case Format.EXCEL:
            show_for_excel(tables.as_csv(table))
        case Format.MARKDOWN | Format.TABLE:
            shown = worded(table) if worded else tables.display(table, Nouns())
            show(tables.as_text(shown) if form is Format.TABLE else tables.as_markdown(shown))


def _show_warnings(standings: "Standings") -> None:
    for warning in standings.warnings:
        say(f"warning: {warning}")
    if advice := standings.advice:
        say(advice)
