"""Lay out the chart of the leaders' scores over time.

A template draws it, since the server's pages allow none of matplotlib's inline styles.
"""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from egglob import stages
from egglob.figures import figure
from egglob.output.tables import records
from egglob.results.submissions import Total
from egglob_reports.private_view import PrivateView

_LEADERS = 5
_X_RANGE, _Y_RANGE = (58, 390), (186, 10)  # the plot's edges, in the units of the chart's viewBox


@dataclass(frozen=True, slots=True)
class LeadersChart:
    lines: list[tuple[int, str, list[tuple[float, float]]]]  # rank, entry, and where each step is
    score_ticks: list[tuple[float, str]]  # position and label
    time_ticks: list[tuple[float, str]]
    zone: str
    is_cut: bool  # some score lies below the axis
    x_range: tuple[int, int] = _X_RANGE


class LeaderHistory:
    """Charts the leaders' scores. It caches totals, since a leader may have hundreds of uploads."""

    def __init__(self) -> None:
        self._totals: dict[tuple[int, str], float | None] = {}
        self._field_mark = ""

    def chart(self, view: PrivateView) -> LeadersChart | None:
        if view.field_mark != self._field_mark:
            self._totals, self._field_mark = {}, view.field_mark
        leaders = view.ranked.head(_LEADERS)
        steps = self._score_history(view, list(leaders["entry"]))
        if not steps:
            return None
        closes = view.schedule.closes
        start = min(line[0][0] for line in steps.values())
        end = max(
            min(filter(None, [stages.now(), closes])),
            *(line[-1][0] for line in steps.values()),
        )
        span = max(end - start, timedelta(minutes=2)) * 1.02
        scores = [score for line in steps.values() for _, score in line]
        # An early failure's penalty would flatten all the rest, so it lies on the floor.
        latest = min(line[-1][1] for line in steps.values())
        floor = max(min(scores), min(0, latest * (2 if view.rules.sign < 0 else 1)))
        ticks = _round_ticks(floor, max(scores))

        def x(time: datetime) -> float:
            return round(float(np.interp((time - start) / span, (0, 1), _X_RANGE)), 1)

        def y(score: float) -> float:
            return round(float(np.interp(score, (ticks[0], ticks[-1]), _Y_RANGE)), 1)

        zone = view.schedule.zone
        form = "%d %b %H:%M" if span > timedelta(hours=12) else "%H:%M"
        times = (start + span * part for part in (0, 0.5, 1))
        return LeadersChart(
            [
                (rank, name, [(x(time), y(score)) for time, score in steps[name]])
                for rank, name in zip(leaders["rank"], leaders["entry"], strict=True)
                if name in steps
            ],
            [(y(tick), figure(tick)) for tick in ticks],
            [(x(time), time.astimezone(zone).strftime(form)) for time in times],
            str(zone),
            min(scores) < ticks[0],
        )

    def _score_history(
        self, view: PrivateView, names: list[str]
    ) -> dict[str, list[tuple[datetime, float]]]:
        versions = view.versions()
        rows = records(versions[versions["entry"].isin(names)])
        new = {(row["version"], row["since"]) for row in rows} - self._totals.keys()
        found = view.version_totals({version for version, _ in new}) if new else {}
        self._totals |= {key: found.get(key[0], Total()).score for key in new}
        steps: dict[str, list[tuple[datetime, float]]] = {}
        for row in rows:
            if (total := self._totals[row["version"], row["since"]]) is not None:
                steps.setdefault(row["entry"], []).append(
                    (datetime.fromisoformat(row["since"]), total)
                )
        return steps


def _round_ticks(low: float, high: float) -> list[float]:
    """A few evenly spaced round numbers that span `low` to `high`."""
    rough = max(high - low, 1) / 4
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first = math.floor(low / step)
    return [step * number for number in range(first, max(math.ceil(high / step), first + 1) + 1)]
