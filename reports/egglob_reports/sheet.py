"""What a chart is drawn on, once. It is then laid out narrow for the page, and wide for a PNG."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.backend_bases import get_registered_canvas_class
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from egglob_reports import chart_style as style
from egglob_reports.svg import as_svg
from egglob_reports.view import View

_PAGE_WIDTH_IN = 4.6  # at a phone's width, a point is then about a pixel
_MARGIN = 0.3  # in heights of a letter


class Sheet:
    def __init__(self, title: str) -> None:
        self.figure = Figure()
        self.axes = self.figure.subplots()
        self.page_width_in = _PAGE_WIDTH_IN  # at any other, the page scrolls it
        self.x_steps: tuple[int, int] | None = None  # the most between ticks: narrow, and wide
        self.key: list[Artist] = []  # what the legend shows, unless it shows entries
        self._title = title
        self._rows = self._named = pd.DataFrame()  # of entries: on the y axis, and in the legend

    def one_row_each(self, table: pd.DataFrame) -> np.ndarray:
        self._rows = table
        self.axes.set_ylim(len(table) - 0.5, -0.5)
        self.axes.tick_params(axis="y", length=0)
        return np.arange(len(table))

    def lines(self, view: View, values: pd.DataFrame) -> None:
        every = max(1, values.shape[1] // 12)
        for position, row in enumerate(values.to_numpy()):
            look = style.line_style(position)
            self.axes.plot(values.columns, row, markevery=(position % every, every), **look)
        self.axes.grid(axis="y")
        self.name_lines(view.ranked)

    def name_lines(self, table: pd.DataFrame) -> None:
        """The lines drawn so far are of these entries."""
        self._named, self.key = table, [*self.axes.lines[: len(style.COLOURS) + 1]]

    def as_svg(self, marks: Mapping[str, Mapping[str, str]]) -> str:
        self.axes.set_title("")  # the page has its own
        with style.glyphs_left_to_browser():
            self._lay_out(narrow=True)
            scrolled = self.axes if self.page_width_in != _PAGE_WIDTH_IN else None
            return as_svg(self.figure, self._title, marks, scrolled)

    def as_png(self) -> bytes:
        self.axes.set_title(self._title)
        for image in self.axes.images:  # or a column that is thinner than a pixel could be lost
            image.set_interpolation("nearest" if image.get_size()[1] <= 300 else "antialiased")
        self._lay_out(narrow=False)
        return style.as_png(self.figure)

    def _lay_out(self, narrow: bool) -> None:
        """In one pass over the labels, where a constrained layout takes two and a drawing."""
        figure, rows = self.figure, len(self._rows)
        get_registered_canvas_class("svg" if narrow else "png")(figure)  # it measures the text
        figure.set_dpi(style.SVG_DPI if narrow else style.PNG_DPI)
        height_in = 3.2 + 0.12 * len(self.key) if narrow else 4.8
        if rows:
            height_in = 1.4 + rows * (0.34 if rows <= 12 else 0.22)
            self.axes.set_yticks(range(rows), _labels(self._rows, narrow))
        figure.set_size_inches(self.page_width_in if narrow else style.WIDTH_IN, height_in)
        if self.x_steps:
            steps = self.x_steps[0 if narrow else 1]
            self.axes.xaxis.set_major_locator(MaxNLocator(steps, integer=True))
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            if not axis.get_label_text():  # or each pass would measure the ticks to find it a place
                axis.set_label_coords(0, 0)
        figure.tight_layout(pad=_MARGIN, rect=self._add_legend(narrow) if self.key else None)
        figure.set_layout_engine(None)

    def _add_legend(self, narrow: bool) -> tuple[float, float, float, float]:
        """Returns the part of the figure that is left: its left, bottom, right and top."""
        look: dict[str, Any] = {"loc": "lower center", "ncols": 3 if narrow else 5}
        if len(self._named):
            labels = _labels(self._named.head(len(self.key)), narrow)
            if len(self._named) > len(labels):
                labels[-1] = f"the other {len(self._named) - len(labels) + 1}"
            look = {"loc": "lower left", "ncols": 2} if narrow else {"loc": "center right"}
            look["labels"] = labels
        box = self._place_legend(look)
        if box.x1 > 1:  # two wide names do not fit side by side
            self.figure.set_figheight(self.figure.get_figheight() + 0.1 * len(self.key))
            box = self._place_legend(look | {"ncols": 1})
        return (0, 0, box.x0, 1) if look["loc"] == "center right" else (0, box.y1, 1, 1)

    def _place_legend(self, look: dict[str, Any]) -> Bbox:
        self.figure.legends.clear()
        box = self.figure.legend(handles=self.key, **look).get_window_extent()
        return box.transformed(self.figure.transFigure.inverted())


def _labels(table: pd.DataFrame, narrow: bool) -> list[str]:
    fitted = style.narrowed if narrow else style.drawable
    return [f"{r}. {fitted(n)}" for r, n in zip(table["rank"], table["entry"], strict=True)]
