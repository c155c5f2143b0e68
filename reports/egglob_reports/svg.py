"""A figure as SVG to stand inside a page, whose fonts and colours it then takes."""

import re
from collections.abc import Mapping
from xml.etree import ElementTree

from matplotlib.axes import Axes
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
_NAMES = "row-names"


def as_svg(
    figure: Figure, title: str, marks: Mapping[str, Mapping[str, str]], scrolled: Axes | None
) -> str:
    """`marks` gives further attributes, by an artist's gid.

    If some axes are `scrolled`, their y axis is a picture of its own, which can stay in view.
    """
    if scrolled:
        scrolled.yaxis.set_gid(_NAMES)
    root = ElementTree.fromstring(style.saved(figure, "svg", dpi=style.SVG_DPI, transparent=True))
    _adapt(root, {_NAMES: {}, **marks})
    width, height = figure.bbox.size
    root.attrib = {"viewBox": f"0 0 {width} {height}", "role": "img", "aria-label": title}
    if not scrolled:
        return ElementTree.tostring(root, encoding="unicode")

    edge, [holder] = scrolled.bbox.x0, root.findall(f".//g[@id='{_NAMES}']/..")
    look = f"--width: {figure.get_figwidth() * _PIXELS_AN_INCH:.0f}px; --names: {edge / width:%}"
    both = ElementTree.Element("div", {"class": "scrolled", "style": look})
    names = ElementTree.SubElement(both, "svg", viewBox=f"0 0 {edge} {height}")
    names.extend(holder.findall(f"g[@id='{_NAMES}']"))
    holder.remove(names[0])
    root.set("viewBox", f"{edge} 0 {width - edge} {height}")
    both.append(root)
    return ElementTree.tostring(both, encoding="unicode")


def _adapt(root: ElementTree.Element, marks: Mapping[str, Mapping[str, str]]) -> None:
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
