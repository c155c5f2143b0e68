"""Write a game's page, as one file that works offline."""

import re
from collections.abc import Sequence
from pathlib import Path

import jinja2

from egglob.output.files import require_ours, write_whole

FOLDER = Path(__file__).parent


def write_page(path: Path, game: str, folders: Sequence[Path], **values: object) -> None:
    """The folders hold page.html, which extends frame.html, and all that it includes."""
    mark = re.compile(f'<meta name="generator" content="egglob {game} page">'.encode())
    require_ours(path, mark, f"{'an' if game[0] in 'aeiou' else 'a'} {game} page")
    loader = jinja2.FileSystemLoader([*folders, FOLDER])
    templates = jinja2.Environment(loader=loader, autoescape=True)
    write_whole(path, templates.get_template("page.html").render(values, game=game).encode())
