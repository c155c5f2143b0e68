"""Sum scored attempts into what the ranks need, so that a new result is cheap to add."""

from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from egglob.model import PENALISED, Verdict
from egglob.results.scoring import PARTS

_MIN_BUDGET_MS = 1  # a quicker call was not racing a clock

_PLAY = ["run", "entry", "sequence", "heat", "sitting", "host", "machine"]
PUZZLE = ["run", "puzzle", "dimension"]
_RULES = ["points_per_ms", "is_exact"]


class Tally(NamedTuple):
    #: A row for each play and machine, with its sums. Those of `time_ms` and `calls`, and the mean
    #: `probe_ns`, are of its `accepted` attempts.
    plays: pd.DataFrame
    #: A column for each entry, and a row for each run and puzzle, with its `dimension`.
    scores: pd.DataFrame


def tally_attempts(rows: pd.DataFrame) -> Tally:
    accepted, wall_ms = rows["verdict"] == Verdict.OK, rows["wall_ns"].astype(float) / 1e6
    # An entry that goes by real time stops early when it must wait, and may lose as large a share.
    is_racing = rows["reads_real_time"] & (rows["time_ms"] >= _MIN_BUDGET_MS)
    waited = (1 - rows["time_ms"] / wall_ms).clip(lower=0).where(is_racing, 0)
    points = rows["earned"].astype(float).clip(lower=0)
    log_probe = np.log(rows["probe_ns"].astype(float).where(accepted))
    parts = rows[[*PARTS, "word_points", "score"]].assign(
        puzzles=rows["score"].notna(),
        failures=rows["verdict"].isin(PENALISED),
        unbuilt=rows["verdict"] == Verdict.BUILD_ERROR,
        accepted=accepted,
        time_ms=rows["time_ms"] * accepted,
        calls=rows["calls"] * accepted,
        points_at_risk=points * waited,
        log_probe=log_probe,
        probes=pd.notna(log_probe),
    )
    plays = parts.groupby([rows[key] for key in (*_PLAY, *_RULES)]).sum().reset_index()
    plays["probe_ns"] = np.exp(plays.pop("log_probe") / plays.pop("probes"))
    return Tally(plays, rows.pivot(index=PUZZLE, columns="entry", values="score"))


class RunningTally:
    """A tally that is updated as entries change. Recreate it if a rule, puzzle or void does."""

    def __init__(self) -> None:
        self._tally: Tally | None = None
        self._marks: Mapping[str, Hashable] = {}

    def update(
        self, marks: Mapping[str, Hashable], rows_of: Callable[[list[str]], pd.DataFrame]
    ) -> Tally:
        """Re-read the entries whose mark has changed, and return the whole tally."""
        kept = {name for name, mark in marks.items() if self._marks.get(name) == mark}
        if self._tally is None or marks != self._marks:
            plays, scores = tally_attempts(rows_of([name for name in marks if name not in kept]))
            if self._tally and kept:
                old_plays, old_scores = self._tally
                parts = [old_plays[old_plays["entry"].isin(kept)], *([plays] if len(plays) else [])]
                plays = pd.concat(parts).sort_values(_PLAY, ignore_index=True)
                old_scores = old_scores.loc[:, old_scores.columns.isin(kept)]
                scores = pd.concat([old_scores, scores], axis="columns", sort=True).copy()
            self._tally, self._marks = Tally(plays, scores), marks
        return self._tally
