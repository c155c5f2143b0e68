"""Commands that set up a contest and hold it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from egglob.cli.options import GameOption, SandboxOption
from egglob.games import registry
from egglob.output.terminal import JUDGE_FAILED, say, show

if TYPE_CHECKING:
    from egglob.judging.contest import RunOptions
    from egglob.model import Plan

app = typer.Typer()

Report = Annotated[bool, Option(help="Write the report at the end.")]


@app.command()
def demo(
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where the results go.  [default: runs/demo-GAME]")
    ] = None,
    game: GameOption = registry.DEFAULT,
    sandbox: SandboxOption = "auto",
    report: Report = True,
) -> None:
    """Run the bundled contest, print the leaderboard, and write the report."""
    from egglob.contest.planner import read_contest
    from egglob.execution.build.languages import BY_NAME
    from egglob.execution.build.toolchain import BuildError, find_compiler
    from egglob.judging.contest import RunOptions

    plan = read_contest(registry.game_named(game).demo)
    entries = []
    for entry in plan.entries:
        language = BY_NAME[entry.source.language]
        try:
            if language.compilers:
                find_compiler(language)
            entries.append(entry)
        except BuildError as error:
            say(f"left out {entry.name}: {error}")
    _hold(
        replace(plan, entries=tuple(entries)),
        out or Path(f"runs/demo-{game}"),
        RunOptions(sandbox),
        report,
    )


@app.command()
def run(
    contest: Annotated[Path, Argument(metavar="CONTEST.yaml", help="The contest file.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="[default: runs/CONTEST, beside the file]")
    ] = None,
    jobs: Annotated[
        int, Option(metavar="N", help="Sequences to play side by side, each on a core of its own.")
    ] = 1,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on this Dask cluster instead.")
    ] = None,
    sandbox: SandboxOption = "auto",
    report: Report = True,
) -> None:
    """Run a contest. Run again on the same folder, it does only what is missing."""
    from egglob.contest.planner import read_contest
    from egglob.judging.contest import RunOptions, default_folder

    options = RunOptions(sandbox, jobs, scheduler)
    _hold(read_contest(contest), out or default_folder(contest), options, report)


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to fill.")],
    game: GameOption = registry.DEFAULT,
) -> None:
    """Write a contest to start from."""
    import shlex

    from egglob.tools.scaffolding import new_contest

    contest = new_contest(folder, registry.game_named(game))
    say(f"Next: egglob run {shlex.quote(str(contest))}")


@app.command()
def doctor() -> None:
    """Try each language, the confinement and the clock on this machine."""
    from egglob.execution.machine import describe_machine
    from egglob.tools.doctor import examine

    show(describe_machine())
    states = set()
    for checkup in examine():
        show(f"{checkup.subject:<16} {checkup.state:<8} {checkup.detail}")
        states.add(checkup.state)
    if "failed" in states:
        raise typer.Exit(JUDGE_FAILED)


def _hold(plan: "Plan", out: Path, options: "RunOptions", report: bool) -> None:
    from egglob.cli import progress, reading
    from egglob.judging.contest import hold_contest

    anonymous = False
    if report and (out / "report").exists():
        from egglob_reports.report import stays_anonymous

        anonymous = stays_anonymous(out / "report")
    try:
        with progress.watching() as observer:
            hold_contest(plan, out, options, observer)
    except KeyboardInterrupt:
        say("Stopped. Run the same command again to finish.")
        raise
    standings = reading.open_standings([out])
    reading.show_standings(standings)
    if report:
        reading.write_report(replace(standings, anonymous=True) if anonymous else standings, None)
    if standings.unfinished:
        raise typer.Exit(JUDGE_FAILED)
