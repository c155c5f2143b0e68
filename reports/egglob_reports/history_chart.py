"""A solver's score, commit by commit."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from egglob.errors import InputError
from egglob.figures import points
from egglob.output.files import require_replaceable, write_atomically
from egglob.output.tables import records
from egglob_reports import chart_style as style

_MARK = "egglob history"
_MOST_ROWS = 60
_LOOKS: dict[str, tuple[str, str, str]] = {  # by conclusion: its label, colour and marker
    "better": ("better", style.GREEN, ">"),
    "worse": ("worse", style.ORANGE, "<"),
    "new_failure": ("new failure", style.VERMILION, "X"),
}
_OTHERWISE = ("no clear change", style.BLUE, "o")


def check_replaceable(path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise InputError(f"{path}: the name of a chart must end in .png")
    require_replaceable(path, re.compile(_MARK.encode()), "a chart of egglob history")


def write_chart(commits: pd.DataFrame, title: str, path: Path) -> None:
    """A PNG, with the oldest commit at the top."""
    commits = commits.tail(_MOST_ROWS).reset_index(drop=True)
    # One penalty would flatten all else, so what has more failures than the best lies at the edge.
    scored = commits.dropna(subset="score")
    sound = scored[scored["failures"] == scored["failures"].min()]["score"]
    low, high = (sound.min(), sound.max()) if len(sound) else (0, 1)
    margin = max((high - low) * 0.08, abs(high) * 0.01, 0.5)
    with style.styled([title, *commits["subject"]]):
        figure = Figure((style.WIDTH_IN, 1.7 + 0.3 * len(commits)), layout="constrained")
        axes = figure.subplots()
        axes.plot(sound, sound.index, color=style.GREY)
        handles: dict[str, Any] = {}
        for place, row in enumerate(records(commits)):
            label, colour, marker = _LOOKS.get(row["conclusion"], _OTHERWISE)
            score = low - margin if row["score"] is None else max(row["score"], low - margin)
            look: dict[str, Any] = {"color": colour, "marker": marker, "linestyle": ""}
            [handles[label]] = axes.plot(score, place, markersize=9, clip_on=False, **look)
        places = range(len(commits))
        axes.set_yticks(places, [_label(row) for row in records(commits)])
        axes.set(
            xlim=(low - margin, high + margin), ylim=(len(commits) - 0.5, -0.5), xlabel="score"
        )
        style.label_at_right(axes, [_total(row) for row in records(commits)])
        axes.tick_params(axis="y", length=0, pad=10)
        axes.xaxis.set_major_formatter(style.THOUSANDS)
        axes.locator_params(axis="x", nbins=6)
        axes.grid(axis="x")
        axes.set_title(style.drawable(title))
        figure.legend(handles.values(), handles, loc="outside lower center", ncols=4)
        write_atomically(path, style.as_png(figure, _MARK))


def _label(row: dict[str, Any]) -> str:
    return f"{style.drawable(row['subject'])}  {row['commit'][:12]}"


def _total(row: dict[str, Any]) -> str:
    return "did not build" if row["score"] is None else points(row["score"], 0)
