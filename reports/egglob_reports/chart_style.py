"""The style that the charts share, and entries' names made safe to draw."""

import contextlib
import functools
import io
import logging
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import matplotlib.style
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter
from matplotlib.transforms import ScaledTranslation, blended_transform_factory
from rich.cells import cell_len

from egglob.figures import figure
from egglob.output.escaping import inert, shorten

# Okabe and Ito's palette, for colour-blind readers. A marker always repeats what a colour says.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#222222")
BLUE, ORANGE, GREEN, VERMILION, *_, INK = COLOURS
GREY = "#B8BCC2"
MARKERS = "os^DvPX"
WIDTH_IN = 9.0
PNG_DPI, SVG_DPI = 130, 72
GRID, AXES = "#E6E8EB", "#666666"

_PAGE_NAME_CELLS = 14

_FONT = "DejaVu Sans"  # it comes with matplotlib
_STYLE = {
    "text.parse_math": False,  # $a_b$ is a name
    "font.size": 10,
    "axes.titlesize": 13,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titlepad": 10,
    "axes.titley": 1.0,  # finding that out takes a pass over every label
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": AXES,
    "axes.axisbelow": True,
    "grid.color": GRID,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    "svg.fonttype": "none",
    "svg.hashsalt": "egglob",  # or its ids would be random
    "legend.frameon": False,
}

THOUSANDS = FuncFormatter(lambda value, _: figure(value))


@contextlib.contextmanager
def styled(names: Iterable[str]) -> Iterator[None]:
    """Apply our style, with whichever installed fonts these names need."""
    fonts = dict.fromkeys([_FONT, *filter(None, map(_font_with, sorted(set("".join(names)))))])
    style: Any = ["default", _STYLE, {"font.family": list(fonts)}]
    font_log = logging.getLogger("matplotlib.font_manager")
    level = font_log.level
    font_log.setLevel(logging.ERROR)  # it complains of each fallback font that has no bold
    try:
        with matplotlib.style.context(style):
            yield
    finally:
        font_log.setLevel(level)


def drawable(name: str) -> str:
    """Shorten a name for a PNG, with a box for each character that no installed font has."""
    return "".join(c if _font_with(c) else "□" for c in shorten(inert(name), 28))


def narrowed(name: str) -> str:
    """Shorten a name for the page's charts, where it has about a third of a phone's width."""
    name = inert(name)
    forms = (shorten(name, length) for length in range(_PAGE_NAME_CELLS, 2, -1))
    return next(form for form in forms if cell_len(form) <= _PAGE_NAME_CELLS)


def line_style(position: int) -> dict[str, Any]:
    """The style of the line at this rank: a colour and a marker for leaders, else grey."""
    if position < len(COLOURS):
        return {"color": COLOURS[position], "marker": MARKERS[position], "zorder": 20 - position}
    return {"color": GREY, "linewidth": 0.8, "zorder": 2}


def label_at_right(axes: Axes, rows: Sequence[str]) -> None:
    right = axes.secondary_yaxis("right")
    right.set_ticks(range(len(rows)), rows)
    right.tick_params(length=0)
    right.spines["right"].set_visible(False)


def strip_at_right(axes: Axes) -> Axes:
    """Add axes for a colour bar, of a fixed width however wide the chart is."""
    corner = ScaledTranslation(1, 0, axes.transAxes)  # type: ignore[arg-type]
    inches = axes.figure.dpi_scale_trans + corner
    return axes.inset_axes(
        (0.15, 0, 0.25, 1), transform=blended_transform_factory(inches, axes.transAxes)
    )


def as_png(figure: Figure, software: str | None = None) -> bytes:
    quickly = {"compress_level": 2}  # a third sooner, and a seventh larger
    return saved(figure, "png", dpi=PNG_DPI, metadata={"Software": software}, pil_kwargs=quickly)


def saved(figure: Figure, form: str, **options: Any) -> bytes:
    figure.savefig(picture := io.BytesIO(), format=form, **options)
    return picture.getvalue()


@contextlib.contextmanager
def glyphs_left_to_browser() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


@functools.cache
def _font_with(character: str) -> str | None:
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name != _FONT):
        if font.name.startswith("Last Resort") or font.style != "normal":
            continue
        with contextlib.suppress(OSError, RuntimeError):  # a font that was removed or is damaged
            if font_manager.get_font(font.fname).get_char_index(ord(character)):
                return font.name
    return None
