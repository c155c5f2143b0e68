"""The charts of a report. They show the ranked entries."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter

from egglob.figures import figure, points
from egglob.model import PENALISED
from egglob.results.row import FULL_MARKS
from egglob.results.scoring import shares_of_best
from egglob_reports import chart_style as style
from egglob_reports.folder import CHART_NAMES
from egglob_reports.sheet import Sheet
from egglob_reports.view import View

MOST_ROWS = 60  # of a chart that gives each entry a row
_MOST_NAMED = 40  # puzzles along an axis
_CELLS = "cells"  # the id by which attempts.js finds the grid of entries and puzzles
_PRICE_FACTORS = np.logspace(1, -3, 17)


@dataclass(frozen=True, slots=True)
class Chart:
    name: str
    title: str
    caption: str
    png: bytes
    svg: str


def draw_charts(view: View) -> list[Chart]:
    if view.ranked.empty:
        return []
    charts = []
    cells = {
        "data-entries": json.dumps(list(view.ranked["entry"].head(MOST_ROWS))),
        "data-puzzles": json.dumps(view.ranking_puzzles),
    }
    with style.styled([*view.ranked["entry"], *(puzzle.name for puzzle in view.puzzles.values())]):
        for name in _charts_for(view):
            title, draw = (_CHARTS if view.rules.charges_time else _CHARTS_IF_TIME_IS_FREE)[name]
            caption = draw(sheet := Sheet(title), view)
            svg = sheet.as_svg({_CELLS: cells})
            charts.append(Chart(name, title, caption, sheet.as_png(), svg))
    return charts


def _charts_for(view: View) -> Sequence[str]:
    """The charts that this view can show: all of them only if no puzzle is secret."""
    if view.is_all_public:
        return CHART_NAMES if view.rules.charges_time else [*_CHARTS_IF_TIME_IS_FREE]
    return ["totals", "running-total", "by-puzzle"] if len(view.rows) else ["totals"]


def _draw_totals(sheet: Sheet, view: View) -> str:
    axes = sheet.axes
    table = view.ranked.head(MOST_ROWS)
    rows = sheet.one_row_each(table)
    losses = table["time_charge"] + table["penalties"]
    losses -= table["adjustment"].clip(upper=0)
    top = max(float((table["word_points"] + table["adjustment"].clip(lower=0)).max()), 1.0)
    floor = _axis_floor(-losses, top)
    margin = (top - floor) * 0.03
    axes.barh(rows, table["word_points"], 0.7, color=style.BLUE, label=view.nouns.points)
    axes.barh(rows, -table["time_charge"], 0.7, color=style.ORANGE, label="time charge")
    penalties: dict[str, Any] = {
        "facecolor": style.VERMILION,
        "hatch": "////",
        "edgecolor": "white",
        "linewidth": 0,
    }
    axes.barh(rows, -table["penalties"], 0.7, left=-table["time_charge"], **penalties)
    ends = table["word_points"].where(table["adjustment"] > 0, -losses - table["adjustment"])
    axes.barh(rows, table["adjustment"], 0.7, left=ends, color="darkgrey")
    marker: dict[str, Any] = {
        "linestyle": "",
        "color": "white",
        "markeredgecolor": style.INK,
        "clip_on": False,
        "in_layout": False,
    }
    within = (table["score"] >= floor).to_numpy()
    axes.plot(table["score"][within], rows[within], marker="D", label="total", **marker)
    axes.plot([floor] * sum(~within), rows[~within], marker="<", markersize=8, **marker)
    axes.axvline(0, color=style.INK, linewidth=0.8)
    axes.set_xlim(floor - margin, top + margin)
    sheet.x_steps = 2, 6
    axes.xaxis.set_major_formatter(style.THOUSANDS)
    axes.grid(axis="x")
    style.label_at_right(axes, [figure(score, 0) for score in table["score"]])
    total, earned, time = axes.get_legend_handles_labels()[0]
    sheet.legend = [earned, time, Patch(label="penalties", **penalties), total]
    if table["adjustment"].any():
        sheet.legend.insert(3, Patch(label="adjustment", color="darkgrey"))
    cut = " Bars that reach the left edge are cut short." if losses.max() > -floor else ""
    return (
        f"Gains lie right of zero and losses left; the total is at the right.{cut}{_top_note(view)}"
    )


def _draw_scores(sheet: Sheet, view: View) -> str:
    axes = sheet.axes
    table = view.ranked.head(MOST_ROWS)
    scores = table["score"]
    top = max(float(scores.max()), 0.0)
    floor = _axis_floor(scores, top)
    axes.barh(sheet.one_row_each(table), scores, 0.7, color=style.BLUE)
    axes.axvline(0, color=style.INK, linewidth=0.8)
    margin = (top - floor) * 0.03 or 1
    axes.set_xlim(floor - margin, top + margin)
    sheet.x_steps = 2, 6
    axes.xaxis.set_major_formatter(style.THOUSANDS)
    axes.grid(axis="x")
    style.label_at_right(axes, [points(score) for score in scores])
    most = (
        f", out of {figure(FULL_MARKS * view.puzzle_count)}"
        if view.rules.scoring == "relative"
        else ""
    )
    cut = " Bars that reach the left edge are cut short." if scores.min() < floor else ""
    return f"Each entry's score{most}. Further right is better.{cut}{_top_note(view)}"


def _draw_running_total(sheet: Sheet, view: View) -> str:
    axes = sheet.axes
    running = _scores(view).cumsum(axis="columns")
    running.insert(0, 0, 0.0)
    adjustments = view.ranked["adjustment"] * view.is_all_public
    running = running.add(adjustments.to_numpy(), axis="index")
    against = ""
    if not view.rules.charges_time:  # totals within a few percent would lie on one line
        running, against = running - running.iloc[0], ", less the winner's"
    sheet.lines(view, running)
    top, lowest = float(running.to_numpy().max()), running.min(axis="columns")
    if view.rules.charges_time:
        floor = _axis_floor(lowest, top := max(top, 1.0))
    else:  # the winner's line is flat, and says nothing of the scale
        floor = _axis_floor(lowest[lowest < 0], top) if lowest.any() else 0
    margin = (top - floor) * 0.04 or 1
    axes.set_ylim(floor - margin, top + margin)
    axes.set(xlabel="puzzle", ylabel=f"total so far{against}")
    sheet.x_steps = 5, 10
    _number_puzzles(axes, view)
    axes.yaxis.set_major_formatter(style.THOUSANDS)
    cut = ""
    if lowest.min() < floor:
        cut = f" Lines that leave the chart fall as far as {points(lowest.min(), 0)}."
    start = ", starting from any adjustment" if adjustments.any() else ""
    return f"Each entry's total after each puzzle{start}{against}.{cut}{_secret_note(view)}"


def _draw_points_against_time(sheet: Sheet, view: View) -> str:
    axes = sheet.axes
    table = view.ranked
    seconds = (view.rows.groupby("entry")["time_ms"].sum()[table["entry"]] / 1000).clip(lower=1e-6)
    heights, label = table["word_points"], view.nouns.points
    caption = "Higher is more points, and further left is less time. Penalties are not shown."
    if not view.rules.charges_time:
        heights = view.rows.groupby("entry")["share"].mean()[table["entry"]] * 100
        label = "mean % of the best"
        caption = "Higher is nearer the best, and further left is less time, which is free."
    for position, (time, height) in enumerate(zip(seconds, heights, strict=True)):
        look = {"marker": "o", "linestyle": "", "markersize": 8, **style.line_style(position)}
        axes.plot(time, height, **look)
    sheet.name_lines(table)
    axes.set(xscale="log", ylabel=label)
    axes.set_xlabel("time on all puzzles, seconds (log scale)")
    low, high = np.log10([seconds.min(), seconds.max()])
    axes.set_xlim(10 ** np.floor(low - 0.1), 10 ** np.ceil(high + 0.1))
    top = max(float(heights.max()), 1.0)
    axes.set_ylim(-0.04 * top, 1.06 * top)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(style.THOUSANDS)
        axis.set_minor_formatter(NullFormatter())
    axes.grid()
    return caption


def _draw_by_puzzle(sheet: Sheet, view: View) -> str:
    axes = sheet.axes
    scores = _scores(view)
    table, puzzles = view.ranked.head(MOST_ROWS), scores.shape[1]
    share = shares_of_best(scores) if view.rules.charges_time else _scores(view, "share")
    verdicts = view.rows.pivot(index="entry", columns="puzzle", values="verdict")
    verdicts = verdicts.reindex(table["entry"], columns=view.ranking_puzzles)
    failed = verdicts.isin(PENALISED).to_numpy()
    cells = np.ma.masked_array(share.head(MOST_ROWS).to_numpy(), failed)
    picture = axes.imshow(
        cells,
        cmap=colormaps["cividis"].with_extremes(bad=style.VERMILION),
        vmin=0 if view.rules.charges_time else _least_share(view, table),
        vmax=1,
        aspect="auto",
        interpolation="none",
        extent=(0.5, puzzles + 0.5, len(table) - 0.5, -0.5),
    )
    sheet.one_row_each(table)
    voids = [place for place, number in enumerate(view.ranking_puzzles, 1) if number in view.voids]
    for void in voids:
        axes.axvspan(void - 0.5, void + 0.5, facecolor="white", edgecolor="grey", hatch="//", lw=0)
    if puzzles <= 100:
        rows, columns = np.nonzero(failed)
        axes.plot(columns + 1, rows, "x", color="black", markersize=min(7, 400 / puzzles))
    axes.set_xlabel("puzzle")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    _number_puzzles(axes, view)
    names = [view.puzzles[number].name for number in view.ranking_puzzles]
    if any(names) and puzzles <= _MOST_NAMED:
        labels = (
            style.narrowed(name) or str(n)
            for n, name in zip(view.ranking_puzzles, names, strict=True)
        )
        axes.set_xticks(range(1, puzzles + 1), [*labels], rotation=90)
        sheet.extra_height_in = 0.9
    # Wide enough to point at a cell.
    sheet.page_width_in = 2.65 + float(np.interp(puzzles, [10, 55, 300, 1000], [1.4, 9.5, 9.5, 32]))
    axes.add_artist(
        Rectangle((0, 0), 1, 1, transform=axes.transAxes, fill=False, lw=0, zorder=9, gid=_CELLS)
    )
    sheet.figure.colorbar(picture, style.strip_at_right(axes), format=PercentFormatter(1))
    shown = "score" if view.rules.charges_time else "answer"
    key = "A failure is orange" + (", and a void puzzle hatched" if voids else "")
    return (
        f"Each {shown} as a share of the best on that puzzle. {key}. Click a cell for its attempt."
        f"{_top_note(view)}{_secret_note(view)}"
    )


def _least_share(view: View, table: pd.DataFrame) -> float:
    """Where the colours begin, since answers may all be within a few percent of the best."""
    legal = view.rows[view.rows["entry"].isin(table["entry"])].dropna(subset="value")
    return min(math.floor(legal["share"].min() * 20) / 20, 0.95) if len(legal) else 0


def _draw_price_of_time(sheet: Sheet, view: View) -> str:
    axes = sheet.axes
    actual = view.rules.ms_per_point
    ranks = pd.DataFrame({price: view.ranks_at(price) for price in actual * _PRICE_FACTORS})
    ranks = ranks.loc[view.ranked["entry"]]
    sheet.lines(view, ranks.astype(float))
    axes.axvline(actual, color=style.INK, linewidth=0.8, linestyle=":")
    axes.set(xscale="log", ylabel="rank", ylim=(len(ranks) + 0.5, 0.5))
    axes.set_xlabel("ms a point (→ as on a slower machine)")
    axes.invert_xaxis()
    axes.set_xticks(actual * _PRICE_FACTORS[::4])
    axes.minorticks_off()
    axes.xaxis.set_major_formatter(style.THOUSANDS)
    step = 1 if len(ranks) <= 12 else 5 * (len(ranks) // 60 + 1)
    axes.set_yticks(sorted({1, *range(step, len(ranks) + 1, step)}))
    leaders = ranks.idxmin().mask((ranks == 1).sum() > 1, "a tie")
    leaders = leaders[leaders != leaders.shift()]
    changes = zip(leaders.index, leaders, strict=True)
    first_places = "; ".join(f"{name} from {figure(_rounded(price))} ms" for price, name in changes)
    return (
        "The same answers and times at other prices; the dotted line is the price used here."
        f" First place, from left to right: {first_places}."
        " Entries that watch the clock would play differently, so for them it takes a new run."
    )


def _rounded(price: float) -> float:
    return round(price, 2 - math.floor(math.log10(price)))


def _scores(view: View, column: str = "score") -> pd.DataFrame:
    """The ranked entries' scores, with a column for each puzzle from 1, and 0 for a void one."""
    scores = view.rows.pivot(index="entry", columns="puzzle", values=column)
    scores = scores.reindex(view.ranked["entry"], columns=view.ranking_puzzles, fill_value=0)
    return scores.set_axis(range(1, len(view.ranking_puzzles) + 1), axis="columns")


def _number_puzzles(axes: Axes, view: View) -> None:
    """Label the x axis with the puzzles' numbers, which may have gaps."""
    numbers = dict[float, str](enumerate(map("{:,}".format, view.ranking_puzzles), 1))
    axes.xaxis.set_major_formatter(lambda place, _: numbers.get(place, ""))


def _secret_note(view: View) -> str:
    return "" if view.is_all_public else " The secret puzzles are left out."


def _axis_floor(lows: "pd.Series[float]", top: float) -> float:
    """The lower end of an axis, chosen so that one very low score does not flatten the rest."""
    reach = max(top, -3 * float(lows.quantile(0.6, interpolation="higher")))
    ordinary = lows[lows >= -reach]
    return float(min(0.0, *ordinary, -reach / 2 if len(ordinary) < len(lows) else 0.0))


def _top_note(view: View) -> str:
    return f" The top {MOST_ROWS} entries are shown." if len(view.ranked) > MOST_ROWS else ""


#: Each chart's title, and the function that draws it and returns its caption.
_CHARTS: dict[str, tuple[str, Callable[[Sheet, View], str]]] = {
    "totals": ("Totals and their parts", _draw_totals),
    "running-total": ("The running total", _draw_running_total),
    "points-against-time": ("Points against time", _draw_points_against_time),
    "by-puzzle": ("Each puzzle, relative to the best", _draw_by_puzzle),
    "price-of-time": ("Rank against the price of time", _draw_price_of_time),
}
_CHARTS_IF_TIME_IS_FREE = {
    name: _CHARTS[name] for name in CHART_NAMES if name != "price-of-time"
} | {
    "totals": ("Totals", _draw_scores),
    "points-against-time": ("Quality against time", _draw_points_against_time),
}
