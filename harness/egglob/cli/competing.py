"""Commands for someone who writes a solver."""

import json
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import egglob
from egglob.cli.options import (
    EntryName,
    GameOption,
    HeatOption,
    PuzzleName,
    RunFolder,
    TableOrJson,
)
from egglob.cli.typer_app import App
from egglob.command_line import command_for
from egglob.errors import InputError
from egglob.games import registry
from egglob.options import (
    CheckOptions,
    CompareRequest,
    HistoryRequest,
    SandboxOption,
    ScoreRequest,
    TryRequest,
    TuneRequest,
)
from egglob.output.terminal import FAULT_FOUND, JUDGE_FAILED, say, show

app = App()


@app.command()
def new(
    name: Annotated[Path, Argument(metavar="NAME", help="The entry's name, and so its file's.")],
    language: Annotated[
        str | None,
        Option(
            metavar="c|cpp|pascal|rust|python|so",
            help="`so` is a prebuilt library.  [default: by NAME's ending, or python]",
        ),
    ] = None,
    game: GameOption = registry.DEFAULT,
) -> None:
    """Write an entry to start from."""
    from egglob.commands.new import language_named, new_entry

    chosen = language_named(language or name.suffix[1:] or "python")
    say(f"Wrote {new_entry(name, chosen, registry.game_named(game))}")


@app.command()
def header(game: GameOption = registry.DEFAULT) -> None:
    """Print egglob.h, for an editor or a build of your own."""
    from egglob.commands.new import header_of

    show(header_of(registry.game_named(game)))


@app.command("try")
def try_entry(request: TryRequest, form: TableOrJson = "table") -> None:
    """Play one puzzle, and show all that the entry printed. Exit status 1 unless it is ok."""
    _show(found := egglob.try_entry(**vars(request)), form)
    if not found.ok:
        raise typer.Exit(FAULT_FOUND)


@app.command()
def check(
    entries: Annotated[
        list[str],
        Argument(metavar="ENTRY...", help="Files, folders, archives, patterns or builtin:NAME."),
    ],
    request: CheckOptions,
    form: TableOrJson = "table",
) -> None:
    """Check that entries follow the rules. Exit status 1 if not."""
    from egglob.commands.check.command import check_each
    from egglob.commands.check.result import render_first_fault, render_inbox
    from egglob.entries.matching import is_pattern

    if len(entries) == 1 and not is_pattern(entries[0], Path()):
        checks = [egglob.check(entries[0], **vars(request))]
        _show(checks[0], form)
    else:
        checks = []
        for found in check_each(entries, request):
            checks.append(found)
            if form == "table":
                show(render_first_fault(found))
        records = [found.as_record() for found in checks]
        show(_json(records) if form == "json" else f"\n{render_inbox(checks)}")
    if verdicts := {fault.verdict for found in checks for fault in found.faults}:
        raise typer.Exit(JUDGE_FAILED if "judge_error" in verdicts else FAULT_FOUND)


@app.command()
def score(request: ScoreRequest, form: TableOrJson = "table") -> None:
    """Give one number for a solver, and a row for each puzzle. Exit status 0 even if it fails."""
    with _progress_bar():
        found = egglob.score(**vars(request))
    _show(found, form)


@app.command()
def compare(
    request: CompareRequest,
    form: Annotated[
        Literal["table", "json", "junit", "markdown"], Option("--format", help="How to print it.")
    ] = "table",
) -> None:
    """Tell whether a solver got worse. Exit status 1 if it did, or if nothing was measured."""
    from egglob.commands.compare import wording

    if request.new is None and request.save_baseline:
        if request.until_sure or request.fail_fast or request.max_slowdown_percent is not None:
            raise InputError("--until-sure, --fail-fast and --max-slowdown need both OLD and NEW")
        params = {**(request.old_params or {}), **(request.new_params or {})}
        keywords = request.shared(params=params, repeat=request.repeat, jobs=request.jobs)
        with _progress_bar():
            egglob.save_baseline(request.old, request.save_baseline, **keywords)
        return
    with _progress_bar():
        found = egglob.compare(**vars(request))
    formats = {"json": wording.as_json, "junit": wording.as_junit, "markdown": wording.as_markdown}
    show(formats.get(form, wording.render)(found))
    if request.new and request.save_baseline and not found.may_replace_old:
        keywords = request.shared(repeat=request.repeat, new_params=request.new_params)
        accept = CompareRequest(request.new, save_baseline=request.save_baseline, **keywords)
        say(f"Not saved. To accept it: {command_for('compare', accept)}")
    if not found.ok:
        raise typer.Exit(FAULT_FOUND)


@app.command()
def history(request: HistoryRequest, form: TableOrJson = "table") -> None:
    """Score each commit that changed an entry, and its uncommitted work."""
    with _progress_bar():
        found = egglob.history(**vars(request))
    _show(found, form)
    say(f"Chart: {found.chart}")


@app.command()
def tune(request: TuneRequest, form: TableOrJson = "table") -> None:
    """Search for an entry's best params. The winner is checked on unseen puzzles."""
    try:
        with _progress_bar():
            found = egglob.tune(**vars(request))
    except KeyboardInterrupt:
        say("Stopped. Run the same command again to go on.")
        raise
    _show(found, form)


@app.command()
def replay(
    folder: RunFolder,
    entry: EntryName,
    puzzle: PuzzleName,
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
    from egglob.commands.replay import entry_to_replay, replay, replay_in_process
    from egglob.commands.stored_attempt import StoredAttempt

    if in_process and (pdb or step):
        raise InputError("--in-process is for gdb; --pdb and --step work without it")
    stored = StoredAttempt(folder, entry, puzzle, heat)
    playing = entry_to_replay(stored, source, unoptimised)
    if in_process:
        verdict = replay_in_process(stored, playing, sandbox)
    else:
        verdict = replay(stored, playing, sandbox, pdb, step)
    if verdict != "ok":
        raise typer.Exit(FAULT_FOUND)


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
    practice: Annotated[
        bool, Option("--practice", help="Plays the public puzzles only, and never counts.")
    ] = False,
    form: TableOrJson = "table",
) -> None:
    """Send an entry to a live contest."""
    from egglob.commands.submit import render

    found = egglob.submit(entry, server=server, token=token, wait=wait, practice=practice)
    show(_json(found) if form == "json" else render(found))
    if found["outcome"] == "judge_error":
        raise typer.Exit(JUDGE_FAILED)
    if found["outcome"] not in (None, "ok") or found["failures"] or found["state"] == "superseded":
        raise typer.Exit(FAULT_FOUND)


def _show(result: Any, form: str) -> None:
    show(_json(result.as_record()) if form == "json" else str(result))


def _json(record: object) -> str:
    return json.dumps(record, indent=1, allow_nan=False)


def _progress_bar() -> AbstractContextManager[None]:
    from egglob.cli import progress

    return progress.watching(quiet=True)
