"""Estimate the errors in charged times that taking turns can't cancel.

Each process is a little quick or slow for as long as it lives. Each heat meets its core at some
speed, and so does each sitting on each machine. All who share a heat share those last two.
"""

from dataclasses import dataclass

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
    rows = rows.assign(
        amount=rows["time_ms"] * worth,
        offset=rows["calls"] * CALL_MS * worth,
        slowness=np.log(rows["probe_ns"].astype(float)),
        sitting=rows.groupby(["sitting", "machine"]).ngroup(),
        heat=rows.groupby(["heat", "machine"]).ngroup(),
    )
    plays = rows.groupby(["entry", "sequence", "sitting", "heat"], as_index=False)[
        ["amount", "offset"]
    ].sum()
    own = np.hypot(plays[["offset"]].to_numpy(), PROCESS * plays[["amount"]].to_numpy())
    by_heat, by_sitting = _spreads(rows)

    random = np.random.RandomState(1998)  # its stream is frozen, so a report can be made again
    within, between = [], []
    for batch in np.array_split(range(draws), min(draws, len(plays) * draws // _CELLS_AT_ONCE + 1)):
        noise = own * random.standard_normal((len(plays), len(batch)))
        within.append(pd.DataFrame(noise).groupby(plays["entry"]).sum().T)
        heats, sittings = (
            spread * random.standard_normal((len(spread), len(batch)))
            for spread in (by_heat, by_sitting)
        )
        speeds = pd.DataFrame(heats[plays["heat"]] + sittings[plays["sitting"]])
        # A speed that all rivals met is the contest's own, and no error.
        unshared = speeds - speeds.groupby(plays["sequence"]).transform("mean")
        between.append(unshared.mul(plays["amount"], axis="index").groupby(plays["entry"]).sum().T)
    return Errors(pd.concat(within, ignore_index=True), pd.concat(between, ignore_index=True))


def _spreads(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The standard deviation of each heat's speed, and of each sitting's, as columns."""
    heats = rows.groupby("heat").agg(slowness=("slowness", "mean"), sitting=("sitting", "first"))
    sittings = heats.groupby("sitting")["slowness"].mean()
    heats_off = (heats["slowness"] - heats["sitting"].map(sittings)).fillna(0)
    sittings_off = (sittings - sittings.mean()).fillna(UNPROBED)
    machines = UNLIKE_MACHINES if rows["machine"].nunique() > 1 else 0
    by_heat, by_sitting = (
        np.hypot(heats_off, DRIFT),
        np.hypot(sittings_off, np.hypot(DRIFT, machines)),
    )
    return np.asarray(by_heat)[:, np.newaxis], np.asarray(by_sitting)[:, np.newaxis]
