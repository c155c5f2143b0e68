"""Commands that set up a contest and run it."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import egglob
from egglob.cli import serving
from egglob.cli.options import (
    Contest,
    GameOption,
    Port,
    RunFolder,
    RunOut,
)
from egglob.cli.typer_app import App
from egglob.errors import InputError
from egglob.games import registry
from egglob.options import GameSettings, Jobs, SandboxOption, Scheduler
from egglob.output.escaping import listed
from egglob.output.terminal import JUDGE_FAILED, say, show

if TYPE_CHECKING:
    from egglob.results.standings import Standings

app = App()

Report = Annotated[bool, Option(help="Write the report at the end.")]


@app.command()
def demo(
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where the results go.  [default: runs/demo-GAME]")
    ] = None,
    game: GameOption = registry.DEFAULT,
    sandbox: SandboxOption = None,
    report: Report = True,
    serve: Annotated[
        bool, Option("--serve", help="Hold it live, in runs/live-GAME, with a token for you.")
    ] = False,
    port: Port = serving.PORT,
) -> None:
    """Run a bundled contest, and write its report."""
    from egglob.api import contests

    if serve:
        serving.demo(game, out or Path(f"runs/live-{game}"), port, sandbox)
        return
    folder = out or Path(f"runs/demo-{game}")
    _play_and_report(lambda: contests.demo(game, folder, sandbox), folder, report)


@app.command()
def run(
    contest: Contest,
    out: RunOut = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    heat_size: Annotated[
        int | None,
        Option(
            metavar="N",
            help="The most entries that take turns on one core; 1 plays each alone."
            "  [default: as memory allows, up to 16]",
        ),
    ] = None,
    replay: Annotated[
        list[str] | None, Option(metavar="NAME", help="Play these entries again, in one heat.")
    ] = None,
    amend: Annotated[
        str | None,
        Option(metavar="REASON", help="Accept other puzzles, rules or a past close; say why."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only say what would be played, and why.")
    ] = False,
    sandbox: SandboxOption = None,
    report: Report = True,
) -> None:
    """Run a contest. Run again on the same folder, it does only what is missing."""
    from egglob.api import contests
    from egglob.judging.contest import default_folder
    from egglob.judging.executors import RunOptions

    folder = out or default_folder(contest)
    if dry_run:
        show(str(contests.dry_run(contest, folder, replay=replay or (), amend=amend)))
        return
    options = RunOptions(sandbox, jobs, scheduler, heat_size, replay or (), amend)
    _play_and_report(lambda: contests.run_contest(contest, folder, options), folder, report)


@app.command()
def release(folder: RunFolder) -> None:
    """Make the secret puzzles public, for good. The contest must be over."""
    run = egglob.load(folder)
    if names := run.release():
        report = shlex.join(["egglob", "report", str(run.folder)])
        say(f"The puzzles of {listed(names)} are now public. To have them in the report: {report}")
    else:
        say("Nothing in this run is secret, and it can't now reopen on the same puzzles.")


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to fill.")],
    game: GameOption = registry.DEFAULT,
    problem: Annotated[
        bool, Option("--problem", help="For a problem of your own: write an example to edit.")
    ] = False,
) -> None:
    """Write a contest to start from."""
    from egglob.commands.new import new_contest

    if problem and game != registry.DEFAULT:
        raise InputError("give --problem, or --game, but not both")
    contest = new_contest(
        folder, registry.game_named(registry.EXAMPLE_PROBLEM if problem else game)
    )
    say(f"Next: egglob run {shlex.quote(str(contest))}")


@app.command()
def puzzles(
    count: Annotated[int, Option(min=1, max=100_000, metavar="N", help="How many.")] = 20,
    sizes: Annotated[
        str | None,
        Option(
            metavar="N,N", help="The sizes to take in turn, as in 5,7.  [default: the game's own]"
        ),
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="To roll from.  [default: one that nobody can guess]")
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="PATH", help="A new file; for a problem, a folder.  [default: standard output]"
        ),
    ] = None,
    game: GameOption = registry.DEFAULT,
    settings: GameSettings = None,
) -> None:
    """Generate a set of puzzles, for a contest's `file:` or `files:`."""
    from egglob.commands.puzzles import puzzle_set
    from egglob.output.files import write_new

    files = puzzle_set(game, count, sizes, seed, settings or {})
    if out:
        write_new(*((out.parent, {out.name: files[""]}) if "" in files else (out, files)))
    elif len(files) > 1:
        raise InputError("each of these puzzles is a file of its own; give a folder with --out")
    else:
        show(b"".join(files.values()).decode())


@app.command()
def doctor() -> None:
    """Try this machine's compilers, confinement and clock."""
    from egglob.commands.doctor import examine
    from egglob.execution.machine import describe_machine

    show(describe_machine())
    states = set()
    for checkup in examine():
        show(f"{checkup.subject:<16} {checkup.state:<8} {checkup.detail}")
        states.add(checkup.state)
    if "failed" in states:
        raise typer.Exit(JUDGE_FAILED)


def _play_and_report(play: Callable[[], "Standings"], folder: Path, report: bool) -> None:
    """Play a contest with a progress display, then show its standings and write its report."""
    from egglob.cli import progress, reading
    from egglob.lifecycle.running import release_advice
    from egglob.results.store.reader import StoredRun

    if report and (folder / "report").exists():  # fail now if it can't be replaced
        from egglob_reports.report import report_folder

        report_folder(folder)
    try:
        with progress.watching():
            standings = play()
    except KeyboardInterrupt:
        say("Stopped. Run the same command again to finish.")
        raise
    reading.show_standings(standings)
    if report:
        say(f"Report: {egglob.load(folder).report()}")
    if advice := release_advice(StoredRun(folder)):
        say(advice)
    if standings.unfinished:
        raise typer.Exit(JUDGE_FAILED)
