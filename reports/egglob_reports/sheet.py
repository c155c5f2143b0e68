"""The figure that a chart is drawn on once, and then saved as an inline SVG and as a PNG."""

import re
from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import get_registered_canvas_class
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from egglob_reports import chart_style as style
from egglob_reports.view import View

_PAGE_WIDTH_IN = 4.6  # at a phone's width, a point is then about a pixel
_MARGIN = 0.3  # in heights of a letter


_VARIABLES = {style.INK: "ink", "#ffffff": "paper", style.GRID: "rule", style.AXES: "edge"}
_COLOURS = {colour.lower(): f"var(--{name})" for colour, name in _VARIABLES.items()}
_PIXELS_AN_INCH = 88
_NAMES = "row-names"


class Sheet:
    """One chart's figure. It is laid out narrow for the page, and wide for a PNG."""

    def __init__(self, title: str) -> None:
        self.figure = Figure()
        self.axes = self.figure.subplots()
        self.page_width_in = _PAGE_WIDTH_IN  # at any other, the page scrolls it
        self.extra_height_in = 0.0  # for tall labels
        self.x_steps: tuple[int, int] | None = None  # the most between ticks: narrow, and wide
        self.legend: list[Artist] = []  # what the legend shows, unless it shows entries
        self._title = title
        self._rows = self._named = pd.DataFrame()  # of entries: on the y axis, and in the legend

    def one_row_each(self, table: pd.DataFrame) -> np.ndarray:
        """Give each entry a row of the y axis, and return the rows' positions."""
        self._rows = table
        self.axes.set_ylim(len(table) - 0.5, -0.5)
        self.axes.tick_params(axis="y", length=0)
        return np.arange(len(table))

    def lines(self, view: View, values: pd.DataFrame) -> None:
        """Draw a line for each ranked entry."""
        every = max(1, values.shape[1] // 12)
        for position, row in enumerate(values.to_numpy()):
            look = style.line_style(position)
            self.axes.plot(values.columns, row, markevery=(position % every, every), **look)
        self.axes.grid(axis="y")
        self.name_lines(view.ranked)

    def name_lines(self, table: pd.DataFrame) -> None:
        """Label the lines drawn so far with these entries, in the legend."""
        self._named, self.legend = table, [*self.axes.lines[: len(style.COLOURS) + 1]]

    def as_svg(self, marks: Mapping[str, Mapping[str, str]]) -> str:
        self.axes.set_title("")  # the page has its own
        with style.glyphs_left_to_browser():
            self._lay_out(narrow=True)
            scrolled = self.axes if self.page_width_in != _PAGE_WIDTH_IN else None
            return _inline_svg(self.figure, self._title, marks, scrolled)

    def as_png(self) -> bytes:
        self.axes.set_title(self._title)
        for image in self.axes.images:  # or a column that is thinner than a pixel could be lost
            image.set_interpolation("nearest" if image.get_size()[1] <= 300 else "antialiased")
        self._lay_out(narrow=False)
        return style.as_png(self.figure)

    def _lay_out(self, narrow: bool) -> None:
        """Size the figure and fit its labels. A constrained layout would take twice as long."""
        figure, rows = self.figure, len(self._rows)
        get_registered_canvas_class("svg" if narrow else "png")(figure)  # it measures the text
        figure.set_dpi(style.SVG_DPI if narrow else style.PNG_DPI)
        height_in = 3.2 + 0.12 * len(self.legend) if narrow else 4.8
        if rows:
            height_in = 1.4 + self.extra_height_in + rows * (0.34 if rows <= 12 else 0.22)
            self.axes.set_yticks(range(rows), _labels(self._rows, narrow))
        figure.set_size_inches(self.page_width_in if narrow else style.WIDTH_IN, height_in)
        if self.x_steps:
            steps = self.x_steps[0 if narrow else 1]
            self.axes.xaxis.set_major_locator(MaxNLocator(steps, integer=True))
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            if not axis.get_label_text():  # or each pass would measure the ticks to find it a place
                axis.set_label_coords(0, 0)
        figure.tight_layout(pad=_MARGIN, rect=self._add_legend(narrow) if self.legend else None)
        figure.set_layout_engine(None)

    def _add_legend(self, narrow: bool) -> tuple[float, float, float, float]:
        """Add the legend, and return the space that is left: left, bottom, right and top."""
        look: dict[str, Any] = {"loc": "lower center", "ncols": 3 if narrow else 5}
        if len(self._named):
            labels = _labels(self._named.head(len(self.legend)), narrow)
            if len(self._named) > len(labels):
                labels[-1] = f"the other {len(self._named) - len(labels) + 1}"
            look = {"loc": "lower left", "ncols": 2} if narrow else {"loc": "center right"}
            look["labels"] = labels
        box = self._place_legend(look)
        if box.x1 > 1:  # two wide names do not fit side by side
            self.figure.set_figheight(self.figure.get_figheight() + 0.1 * len(self.legend))
            box = self._place_legend(look | {"ncols": 1})
        return (0, 0, box.x0, 1) if look["loc"] == "center right" else (0, box.y1, 1, 1)

    def _place_legend(self, look: dict[str, Any]) -> Bbox:
        self.figure.legends.clear()
        box = self.figure.legend(handles=self.legend, **look).get_window_extent()
        return box.transformed(self.figure.transFigure.inverted())


def _labels(table: pd.DataFrame, narrow: bool) -> list[str]:
    fitted = style.narrowed if narrow else style.drawable
    return [f"{r}. {fitted(n)}" for r, n in zip(table["rank"], table["entry"], strict=True)]


def _inline_svg(
    figure: Figure, title: str, marks: Mapping[str, Mapping[str, str]], scrolled: Axes | None
) -> str:
    """The figure as SVG for a page, whose fonts and colours it takes.

    `marks` gives further attributes, by an artist's gid. The y axis of any `scrolled` axes becomes
    a picture of its own, which can stay in view.
    """
    if scrolled:
        scrolled.yaxis.set_gid(_NAMES)
    root = ElementTree.fromstring(style.saved(figure, "svg", dpi=style.SVG_DPI, transparent=True))
    _adapt(root, {_NAMES: {}, **marks})
    width, height = figure.bbox.size
    root.attrib = {"viewBox": f"0 0 {width} {height}", "role": "img", "aria-label": title}
    if not scrolled:
        return ElementTree.tostring(root, encoding="unicode")

    edge, [parent] = scrolled.bbox.x0, root.findall(f".//g[@id='{_NAMES}']/..")
    look = f"--width: {figure.get_figwidth() * _PIXELS_AN_INCH:.0f}px; --names: {edge / width:%}"
    both = ElementTree.Element("div", {"class": "scrolled", "style": look})
    names = ElementTree.SubElement(both, "svg", viewBox=f"0 0 {edge} {height}")
    names.extend(parent.findall(f"g[@id='{_NAMES}']"))
    parent.remove(names[0])
    root.set("viewBox", f"{edge} 0 {width - edge} {height}")
    both.append(root)
    return ElementTree.tostring(both, encoding="unicode")


def _adapt(root: ElementTree.Element, marks: Mapping[str, Mapping[str, str]]) -> None:
    """Strip the SVG's namespaces, metadata and ids, and use the page's colour variables."""
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
        node.attrib = {name.rpartition("}")[2]: value for name, value in node.attrib.items()}
    for parent in root.iter():
        parent[:] = [child for child in parent if child.tag not in ("metadata", "style")]
    for node in root.iter():
        if css := node.get("style"):
            node.set("style", re.sub(r"#\w{6}", lambda m: _COLOURS.get(m[0], m[0]), css))
        if node.get("id") in marks:
            node.attrib |= marks[node.attrib["id"]]
        elif node.tag in ("g", "image"):  # every figure has the same ones
            node.attrib.pop("id", None)
