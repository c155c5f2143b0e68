"""Lay out the chart of the leaders' scores over time.

A template draws it, since the server's pages allow none of matplotlib's inline styles.
"""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

from egglob import stages
from egglob.figures import figure
from egglob.output.tables import records
from egglob_reports.view import View

_LEADERS = 5
_ACROSS, _UP = (58, 390), (186, 10)  # the plot's edges, in the units of the chart's viewBox


@dataclass(frozen=True, slots=True)
class Chart:
    lines: list[tuple[int, str, list[tuple[float, float]]]]  # rank, entry, and where each step is
    scores: list[tuple[float, str]]  # ticks
    times: list[tuple[float, str]]  # likewise
    zone: str
    is_cut: bool  # some score lies below it
    across: tuple[int, int] = _ACROSS


class Leaders:
    """It remembers the totals that it has looked up, since a leader may have sent hundreds."""

    def __init__(self) -> None:
        self._totals: dict[tuple[int, str], float | None] = {}

    def chart(self, view: View) -> Chart | None:
        leaders = view.ranked.head(_LEADERS)
        steps = self._steps(view, list(leaders["entry"]))
        if not steps:
            return None
        closes = view.schedule.closes
        start = min(its[0][0] for its in steps.values())
        end = max(
            min(filter(None, [stages.now(), closes])),
            *(its[-1][0] for its in steps.values()),
        )
        span = max(end - start, timedelta(minutes=2)) * 1.02
        scores = [score for its in steps.values() for _, score in its]
        # An early failure's penalty would flatten all the rest, so it lies on the floor.
        floor = max(min(scores), min(0, *(its[-1][1] for its in steps.values())))
        ticks = _round_numbers(floor, max(scores))

        def x(time: datetime) -> float:
            return round(float(np.interp((time - start) / span, (0, 1), _ACROSS)), 1)

        def y(score: float) -> float:
            return round(float(np.interp(score, (ticks[0], ticks[-1]), _UP)), 1)

        zone = closes.tzinfo if closes else UTC
        form = "%d %b %H:%M" if span > timedelta(hours=12) else "%H:%M"
        times = (start + span * part for part in (0, 0.5, 1))
        return Chart(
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

    def _steps(self, view: View, names: list[str]) -> dict[str, list[tuple[datetime, float]]]:
        versions = view.versions()
        theirs = records(versions[versions["entry"].isin(names)])
        new = {(its["version"], its["since"]) for its in theirs} - self._totals.keys()
        found = view.totals_of({version for version, _ in new}) if new else {}
        self._totals |= {key: found[key[0]][0] if key[0] in found else None for key in new}
        steps: dict[str, list[tuple[datetime, float]]] = {}
        for its in theirs:
            if (total := self._totals[its["version"], its["since"]]) is not None:
                steps.setdefault(its["entry"], []).append(
                    (datetime.fromisoformat(its["since"]), total)
                )
        return steps


def _round_numbers(low: float, high: float) -> list[float]:
    """A few evenly spaced ones, which take in both of these."""
    rough = max(high - low, 1) / 4
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first = math.floor(low / step)
    return [step * number for number in range(first, max(math.ceil(high / step), first + 1) + 1)]
