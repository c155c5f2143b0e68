"""Commands that play a set of puzzles: to compare two solvers, or to score one."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from egglob.cli.options import (
    AnyGame,
    ClockOption,
    EntryParams,
    Jobs,
    Mips,
    OneEntry,
    Practice,
    SandboxOption,
    Seed,
    Settings,
    TableOrJson,
    TimeLimit,
    pairs,
)
from egglob.errors import InputError
from egglob.output.terminal import FAULT_FOUND, say, show

app = typer.Typer()

_SIDE = "An entry, DIR:ENTRY of a stored run, or a baseline."


@app.command()
def compare(
    old: Annotated[str, Argument(metavar="OLD", help=_SIDE)],
    new: Annotated[
        str | None, Argument(metavar="NEW", help="The same. Leave it out only to save a baseline.")
    ] = None,
    contest: Annotated[
        Path | None,
        Option(metavar="FILE", help="Puzzles and rules.  [default: a side's own, or bundled]"),
    ] = None,
    game: AnyGame = None,
    save_baseline: Annotated[
        Path | None, Option(metavar="FILE.json", help="Save the last side, unless it is worse.")
    ] = None,
    tolerance: Annotated[
        str, Option(metavar="PERCENT", help="The share of the total that may be lost.")
    ] = "1%",
    max_slowdown: Annotated[
        str | None, Option(metavar="PERCENT", help="Fail a clear slowdown of more, in any size.")
    ] = None,
    until_sure: Annotated[
        bool, Option("--until-sure", help="Roll more puzzles until it can tell.")
    ] = False,
    max_puzzles: Annotated[
        int | None, Option(metavar="N", help="For --until-sure.  [default: 5000]")
    ] = None,
    fail_fast: Annotated[
        bool, Option("--fail-fast", help="Stop at the first new failure.")
    ] = False,
    repeat: Annotated[int, Option(metavar="N", help="Play each entry with this many seeds.")] = 1,
    old_param: Annotated[Settings, Option(metavar="NAME=VALUE", help="For OLD.")] = None,
    new_param: Annotated[Settings, Option(metavar="NAME=VALUE", help="For NEW.")] = None,
    jobs: Jobs = 1,
    time_limit_s: TimeLimit = None,
    clock: ClockOption = None,
    mips: Mips = None,
    sandbox: SandboxOption = None,
    form: Annotated[
        Literal["table", "json", "junit", "markdown"], Option("--format", help="How to print it.")
    ] = "table",
) -> None:
    """Tell whether a solver got worse. Exit status 1 if it did, or if nothing was measured."""
    from egglob.api import solvers
    from egglob.cli import progress
    from egglob.tools.commands import egglob_command
    from egglob.tools.regression import wording

    shared: dict[str, Any] = {"contest": contest, "game": game, "repeat": repeat, "jobs": jobs}
    shared |= {"time_limit_s": time_limit_s, "clock": clock, "mips": mips, "sandbox": sandbox}
    if new is None:
        if not save_baseline:
            raise InputError("give both OLD and NEW, or one entry with --save-baseline")
        of_a_gate = {"--until-sure": until_sure, "--max-puzzles": max_puzzles}
        of_a_gate |= {"--max-slowdown": bool(max_slowdown), "--fail-fast": fail_fast}
        for option in filter(of_a_gate.get, of_a_gate):
            raise InputError(f"{option} needs both OLD and NEW")
        params = pairs(old_param) | pairs(new_param)
        with progress.watching(quiet=True):
            solvers.save_baseline(old, save_baseline, params=params, **shared)
        return
    with progress.watching(quiet=True):
        found = solvers.compare(
            old,
            new,
            old_params=pairs(old_param),
            new_params=pairs(new_param),
            tolerance_percent=_percent("tolerance", tolerance),
            max_slowdown_percent=None
            if max_slowdown is None
            else _percent("slowdown", max_slowdown),
            until_sure=until_sure,
            max_puzzles=max_puzzles,
            fail_fast=fail_fast,
            save_baseline=save_baseline,
            **shared,
        )
    formats = {"json": wording.as_json, "junit": wording.as_junit, "markdown": wording.as_markdown}
    show(formats.get(form, wording.as_text)(found))
    if save_baseline and not found.may_replace_old:
        again = [part for its in new_param or [] for part in ("--new-param", its)]
        for name, value in (shared | {"jobs": None, "repeat": repeat > 1 and repeat}).items():
            again += [f"--{name.replace('_', '-')}", str(value)] if value else []
        accept = egglob_command("compare", new, *again, "--save-baseline", save_baseline)
        say(f"Not saved. To accept it: {accept}")
    if not found.ok:
        raise typer.Exit(FAULT_FOUND)


def _percent(name: str, text: str) -> float:
    try:
        return float(text.removesuffix("%"))
    except ValueError:
        raise InputError(f"the {name} must be a percentage, such as 2%, not {text!r}") from None


@app.command()
def score(
    entry: OneEntry,
    contest: Practice = None,
    game: AnyGame = None,
    param: EntryParams = None,
    seed: Seed = 1,
    time_limit_s: TimeLimit = None,
    clock: ClockOption = None,
    mips: Mips = None,
    sandbox: SandboxOption = None,
    form: TableOrJson = "table",
) -> None:
    """Give one number for a solver, and feedback. A bad one scores low, with exit status 0."""
    from egglob.cli import progress
    from egglob.tools.entry_options import ClockChoice
    from egglob.tools.scoring.candidate import score_entry  # not the API, which would import pandas

    timed_by = ClockChoice(clock, mips)
    with progress.watching(quiet=True):
        found = score_entry(
            entry, contest, game, pairs(param), seed, time_limit_s, sandbox, timed_by
        )
    show(found.as_json() if form == "json" else str(found))
