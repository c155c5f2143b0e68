"""Commands that set up a contest and hold it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from egglob import bundled
from egglob.cli.options import SandboxOption
from egglob.cli.terminal import JUDGE_FAILED, say, show
from egglob.errors import InputError

if TYPE_CHECKING:
    from egglob.execution.sandbox import SandboxMode
    from egglob.model import Plan

app = typer.Typer()

Report = Annotated[bool, Option(help="Write the report at the end.")]


@app.command()
def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where the results go.")] = Path("runs/demo"),
    sandbox: SandboxOption = "auto",
    report: Report = True,
) -> None:
    """Run the bundled contest, print the leaderboard, and write the report."""
    from egglob.contest import read_contest
    from egglob.execution.languages import BY_NAME
    from egglob.execution.toolchain import BuildError, find_compiler

    plan = read_contest(bundled.PUZZLES / "demo.yaml")
    entries = []
    for entry in plan.entries:
        language = BY_NAME[entry.source.language]
        try:
            if language.compilers:
                find_compiler(language)
            entries.append(entry)
        except BuildError as error:
            say(f"left out {entry.name}: {error}")
    _hold(replace(plan, entries=tuple(entries)), out, sandbox, report)


@app.command()
def run(
    contest: Annotated[Path, Argument(metavar="CONTEST.yaml", help="The contest file.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where the results go.  [default: runs/CONTEST]")
    ] = None,
    sandbox: SandboxOption = "auto",
    report: Report = True,
) -> None:
    """Run a contest. Run again on the same folder, it does only what is missing."""
    from egglob.contest import read_contest

    _hold(read_contest(contest), out or Path("runs", contest.stem), sandbox, report)


@app.command()
def init(folder: Annotated[Path, Argument(metavar="DIR", help="The folder to fill.")]) -> None:
    """Write a contest to start from."""
    import shlex

    from egglob.starters import new_contest

    say(f"Next: egglob run {shlex.quote(str(new_contest(folder)))}")


@app.command()
def puzzles(
    count: Annotated[int, Option(min=1, max=100_000, help="How many grids.")] = 20,
    sizes: Annotated[str, Option(help="The sizes to take in turn.")] = "4,5,6,7",
    seed: Annotated[int | None, Option(help="[default: one that nobody can guess]")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="[default: standard output]")] = None,
) -> None:
    """Roll a set of grids, for a contest's `file:`."""
    import secrets

    from egglob.boggle.board import DIMENSIONS, rows_of
    from egglob.boggle.dice import roll_grids
    from egglob.starters import write_new

    listed = sizes.replace(",", " ").split()
    if not listed or set(listed) - set(map(str, DIMENSIONS)):
        raise InputError(f"--sizes is {sizes!r}; list some of 4, 5, 6 and 7")
    seed = secrets.randbits(63) if seed is None else seed
    grids = roll_grids(count, [int(size) for size in listed], seed)
    command = f"# egglob puzzles --count {count} --sizes {','.join(listed)} --seed {seed}"
    text = "\n".join([command, *(" ".join(rows_of(grid)) for grid in grids), ""])
    if out:
        write_new(out.parent, {out.name: text.encode()})
    else:
        show(text)


@app.command()
def doctor() -> None:
    """Try each language, the confinement and the clock on this machine."""
    from egglob.doctor import examine
    from egglob.execution.machine import describe_machine

    show(describe_machine())
    states = set()
    for checkup in examine():
        show(f"{checkup.subject:<16} {checkup.state:<8} {checkup.detail}")
        states.add(checkup.state)
    if "failed" in states:
        raise typer.Exit(JUDGE_FAILED)


def _hold(plan: "Plan", out: Path, sandbox: "SandboxMode", report: bool) -> None:
    from egglob.cli import progress, reading
    from egglob.dispatch import hold_contest

    try:
        with progress.watching() as observer:
            hold_contest(plan, out, sandbox, observer)
    except KeyboardInterrupt:
        say("Stopped. Run the same command again to finish.")
        raise
    sheet = reading.open_sheet([out])
    reading.show_standings(sheet)
    if report:
        reading.write_report(sheet, out / "report")
    if sheet.unfinished:
        raise typer.Exit(JUDGE_FAILED)
