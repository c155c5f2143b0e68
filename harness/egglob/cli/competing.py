"""Commands for someone who writes a solver."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from egglob.cli.options import (
    AnyGame,
    GameOption,
    SandboxOption,
    Sanitize,
    Settings,
    TableOrJson,
    pairs,
)
from egglob.errors import InputError
from egglob.games import registry
from egglob.output.terminal import FAULT_FOUND, JUDGE_FAILED, say, show

app = typer.Typer()

_SIDE = "An entry, DIR:ENTRY of a stored run, or a baseline."


@app.command()
def new(
    name: Annotated[Path, Argument(metavar="NAME", help="The entry's name, and so its file's.")],
    language: Annotated[
        str | None,
        Option(help="c, cpp, pascal, rust, python or so.  [default: by NAME's ending, or python]"),
    ] = None,
    game: GameOption = registry.DEFAULT,
) -> None:
    """Write an entry to start from."""
    from egglob.tools.scaffolding import language_named, new_entry

    chosen = language_named(language or name.suffix[1:] or "python")
    say(f"Wrote {new_entry(name, chosen, registry.game_named(game))}")


@app.command()
def header(game: GameOption = registry.DEFAULT) -> None:
    """Print egglob.h, for an editor or a build of your own."""
    show(Path(registry.game_named(game).signature.header).read_text())


@app.command()
def check(
    entries: Annotated[
        list[str],
        Argument(metavar="ENTRY...", help="Files, folders, archives, patterns or builtin:NAME."),
    ],
    param: Annotated[Settings, Option(metavar="NAME=VALUE", help="For each entry.")] = None,
    game: AnyGame = None,
    contest: Annotated[
        Path | None, Option(metavar="FILE", help="Add its limits, dictionary and entry settings.")
    ] = None,
    time_limit_s: Annotated[
        float | None, Option(help="For each puzzle.  [default: the contest's, or 30]")
    ] = None,
    sanitize: Sanitize = False,
    sandbox: SandboxOption = None,
    form: TableOrJson = "table",
) -> None:
    """Check that entries follow the rules. Exit status 1 if not."""
    from egglob.contest.matching import is_pattern
    from egglob.tools import triage

    checker = triage.Checker(pairs(param), game, contest, time_limit_s, sandbox, sanitize)
    if len(entries) == 1 and not is_pattern(entries[0], Path()):
        checks = [checker.check(entries[0])]
        show(checks[0].as_json() if form == "json" else str(checks[0]))
    else:
        from egglob.tools.triage_wording import as_json, as_table, first_fault

        checks = []
        for found in checker.check_each(entries):
            checks.append(found)
            if form == "table":
                show(f"ok    {found.entry}" if found.ok else f"{first_fault(found)}\n\n")
        show(as_json(checks) if form == "json" else f"\n{as_table(checks)}")
    verdicts = {fault.verdict for found in checks for fault in found.faults}
    if verdicts:
        raise typer.Exit(JUDGE_FAILED if "judge_error" in verdicts else FAULT_FOUND)


@app.command()
def compare(
    old: Annotated[str, Argument(metavar="OLD", help=_SIDE)],
    new: Annotated[
        str | None, Argument(metavar="NEW", help="The same. Leave it out only to save a baseline.")
    ] = None,
    contest: Annotated[
        Path | None,
        Option(metavar="FILE", help="Puzzles and rules.  [default: a stored side's, or bundled]"),
    ] = None,
    game: AnyGame = None,
    save_baseline: Annotated[
        Path | None, Option(metavar="FILE.json", help="Save the last side, unless it is worse.")
    ] = None,
    tolerance: Annotated[
        str, Option(metavar="PERCENT", help="The share of the total that may be lost.")
    ] = "1%",
    repeat: Annotated[int, Option(metavar="N", help="Play each entry with this many seeds.")] = 1,
    old_param: Annotated[Settings, Option(metavar="NAME=VALUE", help="For OLD.")] = None,
    new_param: Annotated[Settings, Option(metavar="NAME=VALUE", help="For NEW.")] = None,
    sandbox: SandboxOption = None,
    form: Annotated[
        Literal["table", "json", "junit"], Option("--format", help="How to print it.")
    ] = "table",
) -> None:
    """Tell whether a solver got worse. Exit status 1 for a new failure or a clear loss."""
    from egglob.api import solvers
    from egglob.cli import progress
    from egglob.tools.regression import wording

    percent = _percent(tolerance)
    shared: dict[str, Any] = {
        "contest": contest,
        "game": game,
        "repeat": repeat,
        "sandbox": sandbox,
    }
    if new is None:
        if not save_baseline:
            raise InputError("give both OLD and NEW, or one entry with --save-baseline")
        params = pairs(old_param) | pairs(new_param)
        with progress.watching(quiet=True):
            solvers.save_baseline(old, save_baseline, params=params, **shared)
    else:
        shared |= {"old_params": pairs(old_param), "new_params": pairs(new_param)}
        with progress.watching(quiet=True):
            found = solvers.compare(
                old, new, tolerance_percent=percent, save_baseline=save_baseline, **shared
            )
        formats = {"table": wording.as_text, "json": wording.as_json, "junit": wording.as_junit}
        show(formats[form](found))
        if save_baseline and not found.may_replace_old:
            say(f"Not saved. To accept it: egglob compare NEW --save-baseline {save_baseline}")
            save_baseline = None
        if not found.ok:
            raise typer.Exit(FAULT_FOUND)
    if save_baseline:
        say(f"Wrote {save_baseline}")


def _percent(text: str) -> float:
    from egglob.tools.regression.difference import check_tolerance

    try:
        percent = float(text.removesuffix("%"))
    except ValueError:
        raise InputError(f"the tolerance must be a percentage, such as 2%, not {text!r}") from None
    check_tolerance(percent)
    return percent


@app.command()
def submit(
    entry: Annotated[Path, Argument(metavar="ENTRY", help="A file, a folder or an archive.")],
    server: Annotated[
        str | None, Option(metavar="URL", help="The contest's page.  [default: EGGLOB_SERVER]")
    ] = None,
    token: Annotated[
        str | None, Option("--token", metavar="TOKEN", help="Yours.  [default: EGGLOB_TOKEN]")
    ] = None,
    wait: Annotated[bool, Option("--wait", help="Wait for its results.")] = False,
    form: TableOrJson = "table",
) -> None:
    """Send an entry to a live contest."""
    import json

    from egglob.tools import submitting
    from egglob.tools.submission_wording import worded

    found = submitting.submit(entry, server, token, wait)
    show(json.dumps(found, indent=1) if form == "json" else worded(found))
    if found["outcome"] == "judge_error":
        raise typer.Exit(JUDGE_FAILED)
    if found["outcome"] == "build_error" or found["failures"] or found["state"] == "superseded":
        raise typer.Exit(FAULT_FOUND)
