"""Decide which entries share a heat."""

import itertools
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from egglob.errors import InputError
from egglob.execution.resources import Capacity
from egglob.execution.sandbox.scratch import SCRATCH_BYTES
from egglob.games.registry import load_game
from egglob.judging.heat import Heat
from egglob.model import MEGABYTE, Entry, Plan, PuzzleSequence

USUAL_MOST = 16  # more would gain little, and an interruption would lose more

_WORKER_BYTES = 64 * MEGABYTE + SCRATCH_BYTES  # a scratch folder may lie in memory
_WORKER_DESCRIPTORS, _SPARE_DESCRIPTORS = 10, 24
_PROGRAM_DESCRIPTORS = 4  # more: a program's input and output, and two pipes
_MEMORY_SHARE = 0.9
_SLACK = 0.5  # of a share

Group = tuple[PuzzleSequence, list[Entry]]


@dataclass(frozen=True, slots=True)
class ToPlay:
    """The entries that have yet to play a sequence."""

    sequence: PuzzleSequence
    entries: Sequence[Entry]
    together: Sequence[Entry] = ()  # others, who must share a heat


def line_up(
    plan: Plan, wanted: Sequence[ToPlay], slots: int, capacity: Capacity, heat_size: int | None
) -> list[Heat]:
    """Form the heats. `capacity` is each slot's. A `heat_size` overrides the limit by memory."""
    each = _WORKER_DESCRIPTORS + _PROGRAM_DESCRIPTORS * load_game(plan.game).signature.is_program
    by_descriptors = max(1, (capacity.descriptors - _SPARE_DESCRIPTORS) // each)
    if plan.rules.timer.is_exact:  # then turns would cancel nothing
        wanted = [ToPlay(due.sequence, [*due.together, *due.entries]) for due in wanted]
        heat_size = heat_size or 1
    most = min(by_descriptors, heat_size or _safe_size(plan, capacity))
    if max(len(to_play.together) for to_play in wanted) > min(
        by_descriptors, heat_size or by_descriptors
    ):
        cure = "--heat-size" if heat_size and heat_size < by_descriptors else "`ulimit -n`"
        raise InputError(f"the entries to replay don't fit in one heat; raise {cure}")

    groups: list[Group] = []
    heats: list[Group] = []
    for to_play in wanted:
        if to_play.together and len(to_play.entries) + len(to_play.together) <= most:
            heats.append((to_play.sequence, [*to_play.together, *to_play.entries]))
            continue
        if to_play.together:
            heats.append((to_play.sequence, list(to_play.together)))
        if to_play.entries:
            groups.append((to_play.sequence, list(to_play.entries)))
    counts = _heat_counts(groups, heats, most, slots)
    for turn, ((sequence, entries), count) in enumerate(zip(groups, counts, strict=True)):
        if turn and count > 1:  # new company in each sequence, so that drift averages out
            random.Random(sequence.puzzles[0].number).shuffle(entries)
        heats += [(sequence, part) for part in _spread(entries, count)]
    return [Heat(plan.game, tuple(part), sequence, plan.rules) for sequence, part in heats]


def _safe_size(plan: Plan, capacity: Capacity) -> int:
    """The most entries that fit in a heat even if each takes all the memory that it may."""
    needs = [load_game(plan.game).memory(plan.puzzles, native) for native in (True, False)]
    given = max(sum(r.size for r in need.regions) + need.adapter_bytes for need in needs)
    each = plan.rules.memory_mb * MEGABYTE + given + _WORKER_BYTES
    return max(1, min(USUAL_MOST, int(capacity.memory * _MEMORY_SHARE) // each))


def _heat_counts(groups: list[Group], others: list[Group], most: int, slots: int) -> list[int]:
    """For each group, how many heats: the fewest that fit, and then more to keep each slot busy."""
    sizes = [len(entries) for _, entries in groups]
    turns = [len(entries) * len(sequence.puzzles) for sequence, entries in (*groups, *others)]
    share_of_one = sum(turns) / slots
    # A group that is far more than one slot's share of the work would leave the others waiting.
    shares = (count / share_of_one - _SLACK for count in turns)
    counts = [
        min(size, math.ceil(max(size / most, share)))
        for size, share in zip(sizes, shares, strict=False)
    ]
    total = sum(counts) + len(others)
    # Where entries must be parted anyway, one more heat costs little and fills the last round.
    parted = any(size > most for size in sizes) and total < 4 * slots
    for _ in range(-total % slots if parted or total < slots else 0):
        fullest = max(range(len(sizes)), key=lambda at: sizes[at] / counts[at], default=None)
        if fullest is not None and counts[fullest] < sizes[fullest]:
            counts[fullest] += 1
    return counts


def _spread(entries: Sequence[Entry], count: int) -> list[list[Entry]]:
    ends = [len(entries) * part // count for part in range(count + 1)]
    return [list(entries[start:end]) for start, end in itertools.pairwise(ends)]
