"""How long to search. Time costs points, so choosing when to stop is part of the game."""

import os
import time
from dataclasses import dataclass
from typing import Self

# By board size: the score after a first look at a typical board, and the seconds that then pay
# best at 20 ms a point. Fitted by measurement; see docs/reference-solver.md.
_TYPICAL = {4: (550, 0.1), 5: (2400, 0.7), 6: (5000, 2.5), 7: (10500, 7.0)}
_PROPOSALS_PER_SECOND = {4: 2_000_000, 5: 800_000, 6: 450_000, 7: 280_000}  # roughly
_MIPS = 3000  # of the machine on which those were measured
_RETURNS = 0.6  # ten times the points at stake are worth 10 ** 0.6 times the search
_MOST_TIMES_TYPICAL = 8
_MOST_OF_SCORE = 0.2
_MOST_OF_LIMIT = 0.4


@dataclass(frozen=True, slots=True)
class Settings:
    ms_per_point: float = 20
    time_limit_s: float = 300
    seed: int = 1
    iterations: int | None = None  # swaps to propose for each puzzle, whatever the clock says
    slowness: float = 1  # of a counted clock's machine

    @classmethod
    def from_environment(cls) -> Self:
        iterations = os.environ.get("EGGLOB_PARAM_ITERATIONS")
        return cls(
            ms_per_point=float(os.environ.get("EGGLOB_MS_PER_POINT", 20)),
            time_limit_s=float(os.environ.get("EGGLOB_TIME_LIMIT_S", 300)),
            seed=int(os.environ.get("EGGLOB_PARAM_SEED", os.environ.get("EGGLOB_SEED", 1))),
            iterations=None if iterations is None else int(float(iterations)),
            slowness=_MIPS / float(os.environ.get("EGGLOB_MIPS", _MIPS)),
        )


class Effort:
    """One puzzle's allowance, counted in proposed swaps.

    Unless `iterations` is set, the count is read off the clock, at a typical pace.
    """

    def __init__(self, settings: Settings, side: int) -> None:
        self._settings, self._side = settings, side
        self._pace = _PROPOSALS_PER_SECOND[side] / settings.slowness
        self._started = time.thread_time()
        self._proposed = 0
        self.allowance: float = (
            settings.time_limit_s * _MOST_OF_LIMIT * self._pace
            if settings.iterations is None
            else settings.iterations
        )

    def spent(self) -> float:
        if self._settings.iterations is not None:
            return self._proposed
        return (time.thread_time() - self._started) * self._pace

    def spend(self, proposals: int) -> None:
        self._proposed += proposals

    def settle(self, first_score: int) -> None:
        """Cut the allowance to what pays, given the score after a first look."""
        if self._settings.iterations is None:
            typical_score, typical_s = _TYPICAL[self._side]
            worth_s = first_score * self._settings.ms_per_point / 1000
            scale = min(_MOST_TIMES_TYPICAL, (worth_s / (typical_score * 0.02)) ** _RETURNS)
            scale *= self._settings.slowness ** (1 - _RETURNS)  # as if time were that much dearer
            seconds = min(typical_s * scale, worth_s * _MOST_OF_SCORE)
            self.allowance = min(self.allowance, self.spent() + seconds * self._pace)
