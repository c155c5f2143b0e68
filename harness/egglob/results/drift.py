"""Estimate the errors in charged times that taking turns can't cancel.

Each process is a little quick or slow for as long as it lives. Each heat meets its core at some
speed, and so does each sitting on each machine. All who share a heat share those last two.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

# Standard deviations. benchmarks/twins.py tries them.
CALL_MS = 0.003  # of a process, on each of its calls
PROCESS = 0.015  # of a process, as a share of its time: where its memory lies matters
DRIFT = 0.07  # of a heat, and again of a sitting, beyond what its probes show
UNPROBED = 0.10  # in place of the probes, where there are none
UNLIKE_MACHINES = 0.25

#: Of each accepted attempt. Those with the same `sequence` are the ones that compete.
COLUMNS = ["entry", "sequence", "heat", "sitting", "machine", "probe_ns", "calls", "time_ms"]

_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, slots=True)
class Errors:
    """Simulated errors in totals: a row for each draw, and a column for each entry."""

    within_heats: pd.DataFrame
    between_heats: pd.DataFrame


def simulate(rows: pd.DataFrame, worth: "pd.Series[float] | float", draws: int) -> Errors:
    """Draw errors in the totals. `worth` is what a millisecond adds to a total."""
    if rows.empty:
        return Errors(*[pd.DataFrame(index=range(draws))] * 2)
    sitting, heat = (_codes(rows[name], rows["machine"]) for name in ("sitting", "heat"))
    entry, sequence = _codes(rows["entry"]), _codes(rows["sequence"])
    play = _codes(entry, sequence, sitting, heat)
    amount = np.bincount(play, rows["time_ms"] * worth)[:, np.newaxis]
    offset = np.bincount(play, rows["calls"] * CALL_MS * worth)[:, np.newaxis]
    by_heat, by_sitting = _spreads(rows, heat, sitting)
    first = np.unique(play, return_index=True)[1]
    entry, sequence, sitting, heat = entry[first], sequence[first], sitting[first], heat[first]

    by_play = np.hypot(offset, PROCESS * amount)
    counts = len(by_play), len(by_heat), len(by_sitting)
    batches = np.array_split(np.arange(draws), min(draws, len(first) * draws // _CELLS_AT_ONCE + 1))
    within, between = [], []
    for number, batch in enumerate(batches):
        noise, heats, sittings = _normals(counts, len(batch), number)
        speeds = (by_heat * heats)[heat] + (by_sitting * sittings)[sitting]
        # A speed that all rivals met is the contest's own, and no error.
        shared = _sums(speeds, sequence) / np.bincount(sequence)[:, np.newaxis]
        within.append(_sums(by_play * noise, entry))
        between.append(_sums((speeds - shared[sequence]) * amount, entry))
    names = np.unique(rows["entry"])
    return Errors(*(pd.DataFrame(np.hstack(its).T, columns=names) for its in (within, between)))


@functools.lru_cache(maxsize=1)  # a server needs the same ones for each result
def _normals(counts: tuple[int, ...], draws: int, batch: int) -> list[np.ndarray]:
    random = np.random.RandomState(1998 + batch)  # a frozen stream, so a report can be made again
    return [random.standard_normal((count, draws)) for count in counts]


def _spreads(
    rows: pd.DataFrame, heat: np.ndarray, sitting: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The standard deviation of each heat's speed, and of each sitting's, as columns."""
    its_sitting = sitting[np.unique(heat, return_index=True)[1]]
    heats = _means(np.log(rows["probe_ns"].to_numpy(float, na_value=np.nan)), heat)
    sittings = _means(heats, its_sitting)
    heats_off = np.nan_to_num(heats - sittings[its_sitting])
    sittings_off = np.nan_to_num(sittings - pd.Series(sittings).mean(), nan=UNPROBED)
    machines = UNLIKE_MACHINES if rows["machine"].nunique() > 1 else 0
    by_sitting = np.hypot(sittings_off, np.hypot(DRIFT, machines))
    return np.hypot(heats_off, DRIFT)[:, np.newaxis], by_sitting[:, np.newaxis]


def _codes(*columns: "pd.Series[Any] | np.ndarray") -> np.ndarray:
    """Number the combinations of these columns' values from 0, in sorted order."""
    codes = np.zeros(len(columns[0]), int)
    for column in columns:
        own, values = pd.factorize(column, sort=True)
        codes = pd.factorize(codes * len(values) + own, sort=True)[0]
    return codes


def _sums(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each group's sum of rows."""
    order = np.argsort(groups, kind="stable")
    return np.add.reduceat(values[order], np.flatnonzero(np.diff(groups[order], prepend=-1)))


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each group's mean, without its missing values."""
    return pd.Series(values).groupby(groups).mean().to_numpy()
