"""Commands for someone who writes a solver."""

from pathlib import Path
from typing import Annotated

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
from egglob.games import registry
from egglob.output.terminal import FAULT_FOUND, JUDGE_FAILED, say, show

app = typer.Typer()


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
    from egglob.entries.matching import is_pattern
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
    if found["outcome"] not in (None, "ok") or found["failures"] or found["state"] == "superseded":
        raise typer.Exit(FAULT_FOUND)
