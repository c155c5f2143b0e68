"""Estimate the errors in charged times that taking turns can't cancel.

Each process is a little quick or slow for as long as it lives. Each heat meets its core at some
speed, and so does each sitting on each machine. All who share a heat share those last two.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

# Standard deviations. benchmarks/twins.py tries them.
CALL_MS = 0.003  # of a process, on each of its calls
PROCESS = 0.015  # of a process, as a share of its time: where its memory lies matters
DRIFT = 0.07  # of a heat, and again of a sitting, beyond what its probes show
UNPROBED = 0.10  # in place of the probes, where there are none
UNLIKE_MACHINES = 0.25

#: What is needed of each accepted attempt. Attempts with the same `sequence` compete.
COLUMNS = ["entry", "sequence", "heat", "sitting", "machine", "probe_ns", "calls", "time_ms"]


class Variances(NamedTuple):
    """The variance of the difference between each two entries' totals, as square matrices."""

    within_heats: np.ndarray
    between_heats: np.ndarray


def variances(rows: pd.DataFrame, worth: "pd.Series[float]", names: list[str]) -> Variances:
    """The timing variances between the entries in `names`. `worth` is points per millisecond."""
    if rows.empty:
        return Variances(*np.zeros((2, len(names), len(names))))
    sitting, heat = (_group_codes(rows[name], rows["machine"]) for name in ("sitting", "heat"))
    entry = pd.Categorical(rows["entry"], names).codes
    sequence = _group_codes(rows["sequence"])
    play = _group_codes(entry, sequence, sitting, heat)
    amount = np.bincount(play, rows["time_ms"] * worth)
    offset = np.bincount(play, rows["calls"] * CALL_MS * worth)
    by_heat, by_sitting = _speed_deviations(rows, heat, sitting)
    first = np.unique(play, return_index=True)[1]
    entry, sequence, sitting, heat = entry[first], sequence[first], sitting[first], heat[first]

    own = np.bincount(entry, offset**2 + (PROCESS * amount) ** 2, len(names))
    # What each play's speed adds to each total. The part that all rivals share is no error.
    amounts = amount[:, np.newaxis] * (entry[:, np.newaxis] == np.arange(len(names)))
    shared = _group_sums(amounts, sequence) / np.bincount(sequence)[:, np.newaxis]
    effects = amounts - shared[sequence]
    errors = np.vstack(
        [by_heat * _group_sums(effects, heat), by_sitting * _group_sums(effects, sitting)]
    )
    return Variances(_difference_variances(np.diag(own)), _difference_variances(errors.T @ errors))


def _difference_variances(covariances: np.ndarray) -> np.ndarray:
    own = covariances.diagonal()
    return np.asarray(own[:, np.newaxis] + own - 2 * covariances).clip(0)


def _speed_deviations(
    rows: pd.DataFrame, heat: np.ndarray, sitting: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The standard deviation of each heat's speed, and of each sitting's, as columns."""
    sitting_of_heat = sitting[np.unique(heat, return_index=True)[1]]
    heats = _group_means(np.log(rows["probe_ns"].to_numpy(float, na_value=np.nan)), heat)
    sittings = _group_means(heats, sitting_of_heat)
    heats_off = np.nan_to_num(heats - sittings[sitting_of_heat])
    sittings_off = np.nan_to_num(sittings - pd.Series(sittings).mean(), nan=UNPROBED)
    machines = UNLIKE_MACHINES if rows["machine"].nunique() > 1 else 0
    by_sitting = np.hypot(sittings_off, np.hypot(DRIFT, machines))
    return np.hypot(heats_off, DRIFT)[:, np.newaxis], by_sitting[:, np.newaxis]


def _group_codes(*columns: "pd.Series[Any] | np.ndarray") -> np.ndarray:
    """Number the combinations of these columns' values from 0, in sorted order."""
    codes = np.zeros(len(columns[0]), int)
    for column in columns:
        own, values = pd.factorize(column, sort=True)
        codes = pd.factorize(codes * len(values) + own, sort=True)[0]
    return codes


def _group_sums(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each group's sum of rows."""
    order = np.argsort(groups, kind="stable")
    return np.add.reduceat(values[order], np.flatnonzero(np.diff(groups[order], prepend=-1)))


def _group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each group's mean, without its missing values."""
    return pd.Series(values).groupby(groups).mean().to_numpy()
