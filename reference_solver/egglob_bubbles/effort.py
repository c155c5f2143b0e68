"""How wide to search, and how long. Time costs points, so choosing when to stop is part of play."""

import math
import os
import time

_MS_PER_POINT = float(os.environ.get("EGGLOB_MS_PER_POINT", 20))
_TIME_LIMIT_S = float(os.environ.get("EGGLOB_TIME_LIMIT_S", 300))

# Each e-fold in time earns about this share of the first look's score, by style and by lanes. So
# that share is also what it pays to spend.
_RETURNS = {(True, 16): 0.09, (True, 32): 0.02, (False, 16): 0.04, (False, 32): 0.02}
_PLANNED, _AT_MOST = 0.9, 0.93  # of the time limit
_FIRST_WIDTH = {16: 10, 32: 2}
_MOST_WIDTH = {16: 8192, 32: 2048}  # 64 MB of boards
_NARROW, _WHOLE_SEARCHES = 100, 10  # past that width, this many restarts do better than a wider one
_FIXED_ROUNDS = 8


class Effort:
    """One board's allowance. A `width` above 0 takes the place of the clock."""

    def __init__(self, samegame: bool, lanes: int, width: int) -> None:
        self._samegame, self._lanes, self._fixed = samegame, lanes, width > 0
        self._started, self._allowed_s = time.thread_time(), 0.0
        self.width = min(width, _MOST_WIDTH[lanes]) if self._fixed else _FIRST_WIDTH[lanes]
        self.stop_at = math.inf if self._fixed else self._started + _AT_MOST * _TIME_LIMIT_S

    def settle(self, first_score: int) -> None:
        """Choose the time and the width, after a first search."""
        if not self._fixed:
            worth_s = _RETURNS[self._samegame, self._lanes] * first_score * _MS_PER_POINT / 1000
            self._allowed_s = min(worth_s, _PLANNED * _TIME_LIMIT_S)
            in_all = self.width * (1 / self.progress(0) - 1)
            width = max(min(0.6 * in_all, _NARROW), in_all / _WHOLE_SEARCHES, 1)
            self.width = int(min(width, _MOST_WIDTH[self._lanes]))

    def progress(self, rounds: int) -> float:
        """From 0 to 1."""
        if self._fixed:
            return rounds / _FIXED_ROUNDS
        return (time.thread_time() - self._started + 1e-6) / (self._allowed_s + 1e-9)
