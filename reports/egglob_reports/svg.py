"""A figure as SVG to stand inside a page, whose fonts and colours it then takes."""

import re
import warnings
from collections.abc import Mapping
from xml.etree import ElementTree

from matplotlib.figure import Figure

from egglob_reports import chart_style as style

_VARIABLES = {
    style.INK: "ink",
    "#ffffff": "paper",
    style.GRID: "rule",
    style.AXES: "edge",
}
_COLOURS = {colour.lower(): f"var(--{name})" for colour, name in _VARIABLES.items()}
_PIXELS_AN_INCH = 88


def as_svg(figure: Figure, title: str, marks: Mapping[str, Mapping[str, str]]) -> str:
    """A figure as inline SVG. `marks` gives further attributes, by an artist's gid."""
    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph|Matplotlib currently does not support"
        )  # the browser's to draw
        written = style.saved(figure, "svg", dpi=72, transparent=True)
    root = ElementTree.fromstring(written)
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
        node.attrib = {name.rpartition("}")[2]: value for name, value in node.attrib.items()}
    for parent in root.iter():
        parent[:] = [child for child in parent if child.tag not in ("metadata", "style")]
    for node in root.iter():
        if look := node.get("style"):
            node.set(
                "style", re.sub(r"#\w{6}", lambda found: _COLOURS.get(found[0], found[0]), look)
            )
        if node.get("id") in marks:
            node.attrib |= marks[node.attrib["id"]]
        elif node.tag in ("g", "image"):  # every figure has the same ones
            node.attrib.pop("id", None)
    width = f"--width: {figure.get_figwidth() * _PIXELS_AN_INCH:.0f}px"
    root.attrib = {
        "viewBox": root.attrib["viewBox"],
        "role": "img",
        "aria-label": title,
        "style": width,
    }
    return ElementTree.tostring(root, encoding="unicode")
