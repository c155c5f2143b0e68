"""What the pages of the report, the feedback and the server share."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from egglob.figures import count_of, figure, moment, ordinal, percent, points, puzzle_called
from egglob.games import pages
from egglob.model import Nouns
from egglob.output.escaping import inert
from egglob.output.tables import Display, display_rows
from egglob.results import paired
from egglob.results.wording import VERDICTS, describe_scoring
from egglob_reports.paths import publishable
from egglob_reports.view import Row

_FOLDER = Path(__file__).with_name("page")


@functools.cache
def template(name: str, more_folders: tuple[Path, ...] = ()) -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([_FOLDER, *more_folders, pages.FOLDER]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {
        "inert": inert,
        "publishable": publishable,
        "ordinal": ordinal,
        "figure": figure,
        "points": points,
        "percent": percent,
        "count_of": count_of,
        "moment": moment,
        "sentence": lambda text: inert(f"{str(text)[:1].upper()}{str(text)[1:]}."),
    }
    templates.globals |= {"verdicts": VERDICTS, "zip": zip, "paired": paired}
    templates.globals |= {"describe_scoring": describe_scoring, "puzzle_called": puzzle_called}
    return templates.get_template(name)


def macros(name: str, more_folders: tuple[Path, ...] = ()) -> Any:
    return template(name, more_folders).module


def display_secret(totals: Sequence[Row], nouns: Nouns) -> Display:
    """A table of `secret_totals`, without the verdicts that nobody in it got."""
    absent = {verdict for verdict in VERDICTS if not any(row.get(verdict) for row in totals)}
    return display_rows([{n: row[n] for n in row if n not in absent} for row in totals], nouns)
