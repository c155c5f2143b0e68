"""The `page` commands, which write a game's page as one file that works offline."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from egglob.games.pages import FOLDER
from egglob.output.files import require_replaceable, write_atomically
from egglob.output.terminal import say

PageFile = Annotated[Path, typer.Option(metavar="FILE", help="The HTML file to write.")]


def tile_game_commands(game: str, web: Path) -> typer.Typer:
    """Make `egglob GAME page` for a game of tiles, whose own files are in `web`."""
    app, group = typer.Typer(), typer.Typer(help=f"Play {game.title()}.", no_args_is_help=True)
    app.add_typer(group, name=game)

    @group.command()
    def page(out: PageFile) -> None:
        """Write a page on which to play, which works offline."""
        write_page(out, game, [web, FOLDER.parent / "moves/web"])

    return app


def write_page(path: Path, game: str, folders: Sequence[Path], **values: object) -> None:
    """Render page.html, which `folders` hold with all that it includes, and write it."""
    import jinja2  # here, so that `egglob --help` need not import it

    mark = re.compile(f'<meta name="generator" content="egglob {game} page">'.encode())
    require_replaceable(path, mark, f"{'an' if game[0] in 'aeiou' else 'a'} {game} page")
    loader = jinja2.FileSystemLoader([*folders, FOLDER])
    templates = jinja2.Environment(loader=loader, autoescape=True)
    write_atomically(path, templates.get_template("page.html").render(values, game=game).encode())
    say(f"Wrote {path}")
