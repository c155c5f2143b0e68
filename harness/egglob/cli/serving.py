"""Commands that run a live contest."""

import contextlib
import json
import shlex
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import egglob
from egglob.cli.options import (
    Anonymous,
    Contest,
    Format,
    FormatOption,
    Port,
    RunFolder,
    RunOut,
    TableOrJson,
)
from egglob.cli.reading import show_table
from egglob.cli.typer_app import App
from egglob.options import Jobs, SandboxOption, Scheduler
from egglob.output.terminal import say, show

if TYPE_CHECKING:
    from egglob.judging.executors import RunOptions

app = App()

HOST, PORT = "127.0.0.1", 8000


@app.command()
def invite(
    contest: Contest,
    out: RunOut = None,
    only: Annotated[
        str | None,
        Option("--id", metavar="ID", help="Give this person a new token, and end their old one."),
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Print a token for each person on the roster who has none."""
    from egglob.api import contests

    show_table(rows := contests.invite(contest, out, id=only), form)
    say(
        "Keep these: they can't be shown again."
        if len(rows)
        else "Everyone has a token; --id issues one person a new one."
    )


@app.command()
def serve(
    contest: Contest,
    out: RunOut = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = HOST,
    port: Port = PORT,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    sandbox: SandboxOption = None,
    anonymous: Anonymous = False,
) -> None:
    """Hold a contest live: take submissions, and show the standings."""
    from egglob.judging.contest import default_folder
    from egglob.judging.executors import RunOptions

    folder, options = out or default_folder(contest), RunOptions(sandbox, jobs, scheduler)
    _serve_until_stopped(contest, folder, (host, port), options, anonymous, _announce)


@app.command()
def status(folder: RunFolder, form: TableOrJson = "table") -> None:
    """Print the stage, the queue, and any mistake that the server is waiting on."""
    found = egglob.load(folder).status()
    show(json.dumps(asdict(found), indent=1) if form == "json" else str(found))


@app.command()
def submissions(folder: RunFolder, form: FormatOption = Format.TABLE) -> None:
    """Print a row for each upload, with its id, its outcome and its score."""
    table = egglob.load(folder).submissions()
    table["received"] = [time.isoformat(timespec="seconds") for time in table["received"]]
    if form in (Format.TABLE, Format.MARKDOWN):
        table = table.drop(columns="sha256").assign(counts=table["counts"].map({True: "yes"}))
    show_table(table, form)


@app.command()
def backup(
    folder: RunFolder, out: Annotated[Path, Option(metavar="FOLDER", help="A new folder.")]
) -> None:
    """Copy a run whole, even while its server runs."""
    say(f"Backup: {egglob.load(folder).backup(out).folder}")


def demo(game: str, folder: Path, port: int, sandbox: SandboxOption) -> None:
    from egglob.api import contests
    from egglob.commands.demo import GUEST, live_demo
    from egglob.judging.executors import RunOptions

    contest = live_demo(game, folder)

    def ready(page: str) -> None:
        [token] = contests.invite(contest, folder, id=GUEST)["token"]
        show(
            f"The contest is at {page}\nYour token is {token}\n\nIn another terminal, try:\n"
            f"  egglob new mine --game {shlex.quote(game)}\n"
            f"  egglob submit mine.py --server {page} --token {token} --wait\n"
        )
        say("The sample entries are playing.")
        say(f"To see the final, set `closes` a minute ahead in {contest}.")

    _serve_until_stopped(contest, folder, (HOST, port), RunOptions(sandbox), False, ready)


def _announce(page: str) -> None:
    say(f"The contest is at {page}")


def _serve_until_stopped(
    contest: Path,
    folder: Path,
    address: tuple[str, int],
    options: "RunOptions",
    anonymous: bool,
    ready: Callable[[str], None],
) -> None:
    from egglob.serve import server

    with contextlib.suppress(KeyboardInterrupt):
        server.serve(contest, folder, address, options, anonymous, ready)
    say("Stopped. The same command goes on from here.")
