"""The charts of a report. They show the ranked entries."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter

from egglob.model import PENALISED
from egglob.results.scoring import shares_of_best
from egglob.results.standings import Standings
from egglob_reports import chart_style as style

MOST_ROWS = 60  # of a chart that gives each entry a row
_PRICE_FACTORS = np.logspace(1, -3, 17)


@dataclass(frozen=True, slots=True)
class Chart:
    name: str
    title: str
    caption: str
    png: bytes


def draw_charts(standings: Standings) -> list[Chart]:
    if standings.ranked.empty:
        return []
    charts = []
    with style.styled(standings.ranked["entry"]):
        for name, (title, draw) in _CHARTS.items():
            figure = Figure((style.WIDTH_IN, 4.8))
            axes = figure.subplots()
            axes.set_title(title)
            caption = draw(figure, axes, standings)
            charts.append(Chart(name, title, caption, style.as_png(figure)))
    return charts


def _totals(figure: Figure, axes: Axes, standings: Standings) -> str:
    table = standings.ranked.head(MOST_ROWS)
    rows = _one_row_each(figure, axes, table)
    losses = table["time_charge"] + table["penalties"]
    losses -= table["adjustment"].clip(upper=0)
    top = max(float((table["word_points"] + table["adjustment"].clip(lower=0)).max()), 1.0)
    floor = _floor(-losses, top)
    margin = (top - floor) * 0.03
    axes.barh(rows, table["word_points"], 0.7, color=style.BLUE, label=standings.nouns.points)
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
    }
    within = (table["score"] >= floor).to_numpy()
    axes.plot(table["score"][within], rows[within], marker="D", label="total", **marker)
    axes.plot([floor] * sum(~within), rows[~within], marker="<", markersize=8, **marker)
    axes.axvline(0, color=style.INK, linewidth=0.8)
    axes.set_xlim(floor - margin, top + margin)
    axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.xaxis.set_major_formatter(style.THOUSANDS)
    axes.grid(axis="x")
    totals = axes.secondary_yaxis("right")
    totals.set_ticks(rows, [f"{score:z,.0f}" for score in table["score"]])
    totals.tick_params(length=0)
    totals.spines["right"].set_visible(False)
    total, points, time = axes.get_legend_handles_labels()[0]
    handles = [points, time, Patch(label="penalties", **penalties), total]
    if table["adjustment"].any():
        handles.insert(3, Patch(label="adjustment", color="darkgrey"))
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
    cut = " Bars that reach the left edge are cut short." if losses.max() > -floor else ""
    return (
        f"Gains lie right of zero and losses left; the total is at the right.{cut}{_top(standings)}"
    )


def _running_total(figure: Figure, axes: Axes, standings: Standings) -> str:
    running = _scores(standings).cumsum(axis="columns")
    running.insert(0, 0, 0.0)
    running = running.add(standings.ranked["adjustment"].to_numpy(), axis="index")
    _lines(figure, axes, standings, running)
    top = max(float(running.to_numpy().max()), 1.0)
    lowest = running.min(axis="columns")
    floor = _floor(lowest, top)
    axes.set_ylim(floor - (top - floor) * 0.04, top + (top - floor) * 0.04)
    axes.set(xlabel="puzzle", ylabel="total so far")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(style.THOUSANDS)
    cut = f" Lines that leave the chart fall as far as {lowest.min():,.0f}." * bool(
        lowest.min() < floor
    )
    start = ", starting from any adjustment" if standings.ranked["adjustment"].any() else ""
    return f"Each entry's total after each puzzle{start}.{cut}"


def _points_against_time(figure: Figure, axes: Axes, standings: Standings) -> str:
    table = standings.ranked
    seconds = (standings.rows.groupby("entry")["time_ms"].sum()[table["entry"]] / 1000).clip(
        lower=1e-6
    )
    handles = []
    for position, (time, points) in enumerate(zip(seconds, table["word_points"], strict=True)):
        look = {"marker": "o", "linestyle": "", "markersize": 8, **style.line_style(position)}
        handles += axes.plot(time, points, **look)
    _legend(figure, table, handles)
    axes.set(
        xscale="log", xlabel="time in all calls, seconds (log scale)", ylabel=standings.nouns.points
    )
    axes.set_xlim(
        10 ** np.floor(np.log10(seconds.min()) - 0.1), 10 ** np.ceil(np.log10(seconds.max()) + 0.1)
    )
    top = max(float(table["word_points"].max()), 1.0)
    axes.set_ylim(-0.04 * top, 1.06 * top)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(style.THOUSANDS)
        axis.set_minor_formatter(NullFormatter())
    axes.grid()
    return "Higher is more points, and further left is less time. Penalties are not shown."


def _by_puzzle(figure: Figure, axes: Axes, standings: Standings) -> str:
    scores = _scores(standings)
    table, puzzles = standings.ranked.head(MOST_ROWS), scores.shape[1]
    share = shares_of_best(scores)
    verdicts = standings.rows.pivot(index="entry", columns="puzzle", values="verdict")
    failed = verdicts.reindex(table["entry"], columns=scores.columns).isin(PENALISED).to_numpy()
    picture = axes.imshow(
        np.ma.masked_array(share.head(MOST_ROWS).to_numpy(), failed),
        cmap=colormaps["cividis"].with_extremes(bad="white"),
        vmin=0,
        vmax=1,
        aspect="auto",
        interpolation="nearest" if puzzles <= 300 else "antialiased",
        extent=(0.5, puzzles + 0.5, len(table) - 0.5, -0.5),
    )
    _one_row_each(figure, axes, table)
    for void in standings.runs[0].voids:
        axes.axvspan(
            void - 0.5, void + 0.5, facecolor="white", edgecolor=style.INK, hatch="//", lw=0
        )
    if puzzles <= 100:
        rows, columns = np.nonzero(failed)
        axes.plot(columns + 1, rows, "x", color=style.VERMILION, markersize=min(8, 400 / puzzles))
    axes.set_xlabel("puzzle")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.colorbar(picture, format=PercentFormatter(1), aspect=max(8, len(table)), pad=0.02)
    key = "A failure is white" + (", and a void puzzle hatched" if standings.runs[0].voids else "")
    return f"Each score as a share of the best on that puzzle. {key}.{_top(standings)}"


def _price_of_time(figure: Figure, axes: Axes, standings: Standings) -> str:
    actual = standings.prices.applied_to(standings.runs[0].rules).ms_per_point
    ranks = pd.DataFrame(
        {
            price: standings.ranks_at(replace(standings.prices, ms_per_point=price))
            for price in actual * _PRICE_FACTORS
        }
    ).loc[standings.ranked["entry"]]
    _lines(figure, axes, standings, ranks.astype(float))
    axes.axvline(actual, color=style.INK, linewidth=0.8, linestyle=":")
    axes.set(xscale="log", ylabel="rank", ylim=(len(ranks) + 0.5, 0.5))
    axes.set_xlabel("milliseconds a point  (→ as on a slower machine)")
    axes.invert_xaxis()
    axes.set_xticks(actual * _PRICE_FACTORS[::4])
    axes.minorticks_off()
    axes.xaxis.set_major_formatter(style.THOUSANDS)
    step = 1 if len(ranks) <= 12 else 5 * (len(ranks) // 60 + 1)
    axes.set_yticks(sorted({1, *range(step, len(ranks) + 1, step)}))
    leaders = ranks.idxmin()
    changes = leaders[leaders != leaders.shift()].items()
    first_places = "; ".join(f"{name} from {price:,.3g} ms" for price, name in changes)
    return (
        "The same answers and times at other prices; the dotted line is the price used here."
        f" First place, from left to right: {first_places}."
        " Entries that watch the clock would play differently, so for them it takes a new run."
    )


def _scores(standings: Standings) -> pd.DataFrame:
    """With a column for every puzzle, and 0 in those that are void."""
    numbers = range(1, standings.runs[0].puzzle_count + 1)
    return (
        standings.scores().droplevel("run", axis="columns").reindex(columns=numbers, fill_value=0)
    )


def _floor(lows: "pd.Series[float]", top: float) -> float:
    """How far down an axis goes: not so far that one disaster flattens everyone else."""
    reach = max(top, -3 * float(lows.quantile(0.6, interpolation="higher")))
    ordinary = lows[lows >= -reach]
    return float(min(0.0, *ordinary, -reach / 2 if len(ordinary) < len(lows) else 0.0))


def _labels(table: pd.DataFrame) -> list[str]:
    return [f"{r}. {style.drawable(n)}" for r, n in zip(table["rank"], table["entry"], strict=True)]


def _one_row_each(figure: Figure, axes: Axes, table: pd.DataFrame) -> np.ndarray:
    figure.set_figheight(1.4 + len(table) * (0.4 if len(table) <= 12 else 0.22))
    rows = np.arange(len(table))
    axes.set_yticks(rows, _labels(table))
    axes.set_ylim(len(table) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    return rows


def _lines(figure: Figure, axes: Axes, standings: Standings, values: pd.DataFrame) -> None:
    every = max(1, values.shape[1] // 12)
    handles = []
    for position, row in enumerate(values.to_numpy()):
        look = style.line_style(position)
        handles += axes.plot(values.columns, row, markevery=(position % every, every), **look)
    axes.grid(axis="y")
    _legend(figure, standings.ranked, handles)


def _legend(figure: Figure, table: pd.DataFrame, handles: list[Line2D]) -> None:
    leaders = len(style.COLOURS)
    labels = _labels(table.head(leaders + 1))
    if len(table) > leaders + 1:
        labels[-1] = f"the other {len(table) - leaders}"
    figure.legend(handles[: len(labels)], labels, loc="outside right center")


def _top(standings: Standings) -> str:
    return f" The top {MOST_ROWS} entries are shown." if len(standings.ranked) > MOST_ROWS else ""


_CHARTS: dict[str, tuple[str, Callable[[Figure, Axes, Standings], str]]] = {
    "totals": ("Totals and their parts", _totals),
    "running-total": ("The running total", _running_total),
    "points-against-time": ("Points against time", _points_against_time),
    "by-puzzle": ("Each puzzle, relative to the best", _by_puzzle),
    "price-of-time": ("Rank against the price of time", _price_of_time),
}
CHART_NAMES = tuple(_CHARTS)
