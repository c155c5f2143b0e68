"""Derive each entry's range of ranks from the paired differences between every two entries.

Entries are in the order of their ranks. A matrix has a row for each, and a column for each rival.
"""

from typing import NamedTuple

import numpy as np

from egglob.results.paired import TAIL, Error, lead_error, upper_quantile

SURE = upper_quantile(TAIL)


class Ranges(NamedTuple):
    best: np.ndarray
    worst: np.ndarray
    z_scores: np.ndarray  # how surely each leads each rival below it; elsewhere infinite


def errors_between(scores: np.ndarray, sizes: np.ndarray) -> Error:
    """The error in each entry's lead over each rival below it. `scores` has a row per entry."""
    errors = np.ones((len(Error._fields), 2, len(scores), len(scores)))
    for line, own in enumerate(scores[:-1]):
        errors[..., line, line + 1 :] = lead_error(own, scores[line + 1 :], sizes)
    return Error(*errors)


def ranges_of(leads: np.ndarray, errors: Error) -> Ranges:
    """Each entry's range of ranks: one place wider for each rival who may be on the other side."""
    lines = np.arange(1, len(leads) + 1)
    is_above = lines[:, np.newaxis] < lines
    z_scores = np.where(is_above, errors.z_score(leads), np.inf)
    first, last = _bounds_of_groups(z_scores < SURE)
    best = np.maximum(lines - _count_in_doubt(z_scores.T), first)
    worst = np.minimum(lines + _count_in_doubt(z_scores), last)
    # Those that scored alike everywhere, with no error in timing, would share a rank anywhere.
    are_copies = is_above & (leads == 0) & (errors.variance[0] < 1e-20)
    return Ranges(best, worst - (are_copies | are_copies.T).sum(axis=1), z_scores)


def _bounds_of_groups(in_doubt: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last place of each entry's group, which surely leads all who are below it."""
    lines = np.arange(1, len(in_doubt) + 1)
    reach = np.maximum.accumulate(np.maximum(lines, (in_doubt * lines).max(axis=1)))
    ends = lines[reach == lines]
    group = np.searchsorted(ends, lines)
    return np.append(0, ends)[group] + 1, ends[group]


def _count_in_doubt(z_scores: np.ndarray) -> np.ndarray:
    """For each row, how many of its differences are not sure, by Hochberg's step-up procedure.

    Among many rivals one may look sure by luck, so each that is in doubt raises the bar.
    """
    bars = [upper_quantile(TAIL / count) for count in range(1, len(z_scores) + 1)]
    return np.asarray((np.sort(z_scores, axis=1) >= bars).argmax(axis=1))
