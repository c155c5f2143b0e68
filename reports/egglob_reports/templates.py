"""What the report's page and the feedback pages share."""

import functools
from pathlib import Path

import jinja2
import pandas as pd

from egglob.figures import count_of, figure, moment, ordinal, percent, points, puzzle_called
from egglob.games import pages
from egglob.output.escaping import inert, shorten
from egglob.output.tables import Display, display
from egglob.results.wording import VERDICTS, describe_scoring
from egglob_reports.paths import without_paths
from egglob_reports.view import View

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
    }
    templates.globals |= {"verdicts": VERDICTS, "zip": zip}
    templates.globals |= {"describe_scoring": describe_scoring, "puzzle_called": puzzle_called}
    return templates.get_template(name)


def publishable(text: str, most: int = 8000) -> str:
    """Make a log or a reason safe to publish: escaped, short, and without the judge's paths."""
    # Paths go before any cut, since half of a path would not be recognised.
    return shorten(inert(shorten(without_paths(text), most)), most) if text else ""


def display_secret(totals: pd.DataFrame, view: View) -> Display:
    """A table of `secret_totals`, without the verdicts that nobody in it got."""
    absent = [name for name in totals if name in VERDICTS and not totals[name].any()]
    return display(totals.drop(columns=absent), view.nouns)
