"""Estimate how much of a lead over the same puzzles may be luck.

The standings and `compare` both use this. benchmarks/rank_ranges.py checks it.
"""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

CONFIDENCE = 0.95
TAIL = (1 - CONFIDENCE) / 2
FEWEST_PUZZLES = 5  # from which to estimate a variance

_TINY = 1e-30  # keeps 0 / 0 at 0
_WINDFALL = 0.1  # of a lead. A smaller gain can't hide the rest


class Error(NamedTuple):
    """The error in a lead, or in an array of leads, by Student's distribution.

    The first axis has two views: of the lead as it is, and without its windfalls. A rival's one
    crash adds as much to the error as to the lead, and would otherwise put a clear win in doubt.
    """

    variance: Any
    freedom: Any
    windfalls: Any  # what is taken off the lead

    def plus(self, variance: Any) -> "Error":
        """Add an error whose variance is known, and not estimated from the puzzles."""
        total = self.variance + variance
        freedom = self.freedom * (total + _TINY) / (self.variance + _TINY)
        return Error(total, freedom, self.windfalls)

    def margin(self, tail: float = TAIL) -> float:
        """How far the confidence interval reaches below a single lead."""
        from scipy.special import stdtrit

        return float(np.min(self.windfalls - stdtrit(self.freedom, tail) * np.sqrt(self.variance)))

    def z_score(self, lead: Any) -> Any:
        """The normal deviate that is as unlikely between equals as this lead; 0 for none.

        This is Hill's approximation (1970). With SciPy's exact function, `egglob leaderboard`
        would take a quarter longer.
        """
        t_squared = (lead - self.windfalls).clip(0) ** 2 / (self.variance + _TINY)
        a = self.freedom - 0.5
        y, b = a * np.log1p(t_squared / self.freedom), 48 * a**2
        excess = (((0.4 * y + 3.3) * y + 24) * y + 85.5) / (0.8 * y**2 + 100 + b)
        return (np.sqrt(y) * (1 + (y + 3 - excess) / b)).max(axis=0)


def upper_quantile(tail: float) -> float:
    """The normal deviate that leaves this share beyond it."""
    return -NormalDist().inv_cdf(tail)


def lead_error(own: np.ndarray, rivals: np.ndarray, sizes: np.ndarray) -> Error:
    """The error in the lead of these scores over each row of `rivals`, or over its only one."""
    gains = own - rivals
    kinds, counts = np.unique(sizes, return_counts=True)
    if counts.min() >= FEWEST_PUZZLES:
        variance, freedom = _variance_by_size(gains, sizes[:, np.newaxis] == kinds)
    else:
        variance, freedom = _pooled_variance(gains, abs(own) + abs(rivals))
    views = np.array([[variance] * 2, [freedom] * 2, [0 * variance] * 2])

    best, worst = gains.max(axis=-1), gains.min(axis=-1)
    has_windfall = (best > -2 * worst) & (best > _WINDFALL * gains.sum(axis=-1))
    if has_windfall.any():
        views[:, 1, has_windfall] = _without_windfalls(gains[has_windfall])
    return Error(*views)


def _variance_by_size(gains: np.ndarray, members: np.ndarray) -> tuple[Any, Any]:
    """The variance summed over puzzle sizes, with Welch and Satterthwaite's degrees of freedom.

    A large puzzle can be worth thirty small ones, and the mix is fixed, so each size has its own.
    """
    counts, members = members.sum(axis=0), members.astype(float)
    sums, squares = gains @ members, np.square(gains) @ members
    parts = (counts * squares - sums**2).clip(0) / (counts - 1)
    shares = (parts + _TINY) / (parts + _TINY).sum(axis=-1, keepdims=True)
    return parts.sum(axis=-1), 1 / (shares**2 / (counts - 1)).sum(axis=-1)


def _pooled_variance(gains: np.ndarray, worth: np.ndarray) -> tuple[Any, Any]:
    """The variance and degrees of freedom of all sizes together, if some has too few puzzles.

    If one side wins them all, the noise may be in proportion to each puzzle's worth. To assume so
    of other pairs would make up to a fifth of the leads between equals sure. It can at most halve
    the error, since against a score of 0 all gains are in proportion, however noisy they are.
    """
    count = gains.shape[-1]
    variance = count * gains.var(axis=-1, ddof=1)
    in_proportion = (gains / (worth + _TINY)).var(axis=-1, ddof=1) * np.square(worth).sum(axis=-1)
    is_sweep = abs(np.sign(gains).sum(axis=-1)) == count
    variance = np.where(is_sweep, in_proportion.clip(variance / 4, variance), variance)
    return variance, np.full_like(variance, count - 1)


def _without_windfalls(gains: np.ndarray) -> Error:
    """The error after capping each gain at the largest loss, or at the median difference."""
    most = np.maximum(-gains.min(axis=1), np.median(abs(gains), axis=1))
    capped = np.minimum(gains, most[:, np.newaxis])
    # The cap evens them out, so their variance is taken about zero and not about their mean.
    variance = np.square(capped).sum(axis=1)
    return Error(variance, np.full_like(most, gains.shape[1] - 1), (gains - capped).sum(axis=1))
