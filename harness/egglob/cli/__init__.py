"""The `egglob` command: parse, call, print. Each command imports what it needs when it runs."""

import atexit
import gc
import itertools
import os
import signal
import sys
import traceback
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import egglob
from egglob.cli import competing, organising, reading, serving
from egglob.cli.typer_app import App
from egglob.errors import InputError, JudgeError, require_linux
from egglob.games import registry
from egglob.output import terminal

_ON_ANY_SYSTEM = ("new", "header", "submit")


class _Commands(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """Stop a command that needs Linux, before it imports what other systems lack."""
        name, command, rest = super().resolve_command(ctx, args)
        if name not in _ON_ANY_SYSTEM and set(ctx.help_option_names).isdisjoint(rest):
            require_linux(f"`egglob {name}`")
        return name, command, rest

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """List them under headings. Typer does that only with Rich, which starts slowly."""
        left = dict(self.commands)
        for heading, parts in _HEADINGS.items():
            names = (name for part in parts for name in typer.main.get_group(part).commands)
            commands = {name: left.pop(name) for name in names} or left
            with formatter.section(heading):
                formatter.write_dl(
                    [(name, commands[name].get_short_help_str(64)) for name in commands]
                )


_HEADINGS: dict[str, list[App]] = {
    "For an organiser": [organising.app, serving.app, reading.app],
    "For a competitor": [competing.app],
    "For playing the games": [],
}

app = typer.Typer(
    cls=_Commands,
    help="Judge EggLob and other contests, in which solvers pay for their time.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in itertools.chain(*_HEADINGS.values()):
    app.add_typer(commands)
for point in registry.entry_points().select(group=registry.COMMANDS):
    try:
        app.add_typer(point.load())
    except Exception as error:  # another's package must not take every command with it
        terminal.say(f"warning: the commands of {point.name} do not load: {error!r}")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"egglob {egglob.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None: ...


def main() -> None:
    terminal.set_up()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads spin, on the entries' cores
    # Imports make little garbage. Looking for it makes them take 1.3x as long (start_up.py).
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # tidy up as for Ctrl-C
    try:
        app(prog_name="egglob")
    except InputError as error:
        terminal.say(f"error: {error}")
        sys.exit(terminal.BAD_INPUT)
    except (JudgeError, OSError) as error:
        terminal.say(f"the judge failed: {error}")
        sys.exit(terminal.JUDGE_FAILED)
    except Exception:
        terminal.say(f"{traceback.format_exc()}the judge failed: this is a bug in egglob or a game")
        sys.exit(terminal.JUDGE_FAILED)
