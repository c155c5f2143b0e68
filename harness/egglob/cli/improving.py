"""Commands for making a solver better: try it, debug it, look back, and tune it."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from egglob.cli.options import (
    AnyGame,
    ClockOption,
    EntryName,
    EntryParams,
    HeatOption,
    Mips,
    OneEntry,
    Practice,
    PuzzleNumber,
    RunFolder,
    SandboxOption,
    Sanitize,
    Scheduler,
    Seed,
    Settings,
    TableOrJson,
    TimeLimit,
    pairs,
)
from egglob.errors import InputError
from egglob.output.terminal import FAULT_FOUND, say, show

app = typer.Typer()

Jobs = Annotated[int, Option(metavar="N", help="How many to play side by side, each on a core.")]


@app.command("try")
def try_entry(
    entry: OneEntry,
    puzzle: Annotated[
        list[str] | None,
        Argument(metavar="[PUZZLE]", help="Written out, or a file of them.  [default: rolled]"),
    ] = None,
    dictionary: Annotated[str | None, Option(metavar="FILE", help="For a word game.")] = None,
    settings: Annotated[
        Settings, Option("--set", metavar="NAME=VALUE", help="A key of the game's own.")
    ] = None,
    size: Annotated[int | None, Option(metavar="N", help="Of the rolled puzzle.")] = None,
    roll: Annotated[
        int | None, Option(metavar="N", help="Roll another; with --puzzles, their twins.")
    ] = None,
    puzzles: Annotated[
        str | None, Option(metavar="[M-]N", help="Play these of compare's set; show the last.")
    ] = None,
    cases: Annotated[
        str | None, Option(metavar="[M-]N", help="Play these cases of check; show the last.")
    ] = None,
    contest: Annotated[
        Path | None,
        Option(metavar="FILE", help="For --puzzles or --cases: a contest, run or baseline."),
    ] = None,
    param: EntryParams = None,
    game: AnyGame = None,
    seed: Seed = 1,
    time_limit_s: TimeLimit = None,
    sanitize: Sanitize = False,
    profile: Annotated[bool, Option("--profile", help="List its hottest functions.")] = False,
    clock: ClockOption = None,
    mips: Mips = None,
    sandbox: SandboxOption = None,
    form: TableOrJson = "table",
) -> None:
    """Play one puzzle, and show all that the entry printed. Exit status 1 unless it is ok."""
    from egglob.tools.entry_options import ClockChoice
    from egglob.tools.trying.choice import Request  # not the API, which would import pandas
    from egglob.tools.trying.tryout import try_out

    asked = Request(
        entry,
        pairs(param),
        game,
        time_limit_s,
        sandbox,
        ClockChoice(clock, mips),
        puzzle="\n".join(puzzle) if puzzle else None,
        dictionary=dictionary,
        settings=pairs(settings),
        size=size,
        roll=roll,
        contest=contest,
        puzzles=puzzles,
        cases=cases,
    )
    found = try_out(asked, seed, sanitize, profile)
    show(found.as_json() if form == "json" else str(found))
    if not found.ok:
        raise typer.Exit(FAULT_FOUND)


@app.command()
def replay(
    folder: RunFolder,
    entry: EntryName,
    puzzle: PuzzleNumber,
    heat: HeatOption = None,
    source: Annotated[
        str | None, Option(metavar="PATH", help="Play this in place of the stored code.")
    ] = None,
    unoptimised: Annotated[bool, Option("--unoptimised", help="Build it with -O0.")] = False,
    pdb: Annotated[bool, Option("--pdb", help="Stop in pdb at the exception.")] = False,
    step: Annotated[bool, Option("--step", help="Stop in pdb as the last call begins.")] = False,
    in_process: Annotated[
        bool, Option("--in-process", help="Load it in this very process, for gdb to start.")
    ] = False,
    sandbox: SandboxOption = None,
) -> None:
    """Play a stored sequence again up to a puzzle. Exit status 1 unless it is ok."""
    from egglob.results.store.reader import StoredRun
    from egglob.tools.replay import entry_to_replay, replay, replay_in_process
    from egglob.tools.stored_attempt import StoredAttempt

    if in_process and (pdb or step):
        raise InputError("--in-process is for gdb; --pdb and --step work without it")
    stored = StoredAttempt(StoredRun(folder), entry, puzzle, heat)
    playing = entry_to_replay(stored, source, unoptimised)
    if in_process:
        verdict = replay_in_process(stored, playing, sandbox)
    else:
        verdict = replay(stored, playing, sandbox, pdb, step)
    if verdict != "ok":
        raise typer.Exit(FAULT_FOUND)


@app.command()
def history(
    entry: Annotated[Path, Argument(metavar="ENTRY", help="A file or folder that git has.")],
    last: Annotated[int | None, Option(metavar="N", help="Only the newest N commits.")] = None,
    contest: Practice = None,
    game: AnyGame = None,
    param: EntryParams = None,
    chart: Annotated[
        Path | None, Option(metavar="FILE.png", help="[default: beside what was played]")
    ] = None,
    jobs: Jobs = 1,
    clock: ClockOption = None,
    mips: Mips = None,
    sandbox: SandboxOption = None,
    form: TableOrJson = "table",
) -> None:
    """Score each commit that changed an entry."""
    from egglob.api import solvers
    from egglob.cli import progress
    from egglob.output.tables import as_json

    with progress.watching(quiet=True):
        found = solvers.history(
            entry,
            last=last,
            contest=contest,
            game=game,
            params=pairs(param),
            chart=chart,
            jobs=jobs,
            clock=clock,
            mips=mips,
            sandbox=sandbox,
        )
    show(as_json(found.commits) if form == "json" else str(found))
    say(f"Chart: {found.chart}")


@app.command()
def tune(
    entry: OneEntry,
    param: Annotated[
        list[str],
        Option(
            metavar="NAME=VALUES", help="A range, as 0.1..2 or 1..1000:log; or choices, as a,b."
        ),
    ],
    trials: Annotated[int, Option(metavar="N", help="In all, with any played before.")] = 40,
    contest: Practice = None,
    game: AnyGame = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    clock: ClockOption = None,
    mips: Mips = None,
    sandbox: SandboxOption = None,
    form: TableOrJson = "table",
) -> None:
    """Search for an entry's best params. The winner is checked on unseen puzzles."""
    from egglob.api import solvers
    from egglob.cli import progress

    if len(pairs(param)) < len(param):
        raise InputError("a --param is given twice; list its choices once, as in mode=a,b")
    try:
        with progress.watching(quiet=True):
            found = solvers.tune(
                entry,
                pairs(param),
                trials=trials,
                contest=contest,
                game=game,
                jobs=jobs,
                scheduler=scheduler,
                clock=clock,
                mips=mips,
                sandbox=sandbox,
            )
    except KeyboardInterrupt:
        say("Stopped. Run the same command again to go on.")
        raise
    show(found.as_json() if form == "json" else str(found))
