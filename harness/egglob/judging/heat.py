"""A heat: entries that take turns on one core, so that its changes of speed fall on all alike."""

import contextlib
import errno
import functools
import random
import threading
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from egglob.errors import ShortageError
from egglob.execution.context import Context, Diagnostics
from egglob.execution.cores import claim_core, pinned, probe_ns
from egglob.execution.resources import free_memory, is_shortage
from egglob.execution.sandbox.policy import Sandbox
from egglob.judging.play import Play
from egglob.model import MEGABYTE, Attempt, Cause, Entry, GameRef, PuzzleSequence, Rules

IndexedAttempt = tuple[int, Attempt]  # an entry's index in its heat, and its attempt

_PROBE_EVERY_S = 0.1  # between checks of the core's speed and the machine's memory
_LEAST_FREE_BYTES = 128 * MEGABYTE  # with less, frozen workers may be swapped out


@dataclass(frozen=True, slots=True, eq=False)
class Heat:
    """Entries and the sequence that they play. It is played whole or again from its start."""

    game: GameRef
    entries: tuple[Entry, ...]
    sequence: PuzzleSequence
    rules: Rules
    seed: int = 1  # EGGLOB_SEED
    diagnostics: Diagnostics = field(default_factory=Diagnostics)  # only on this machine
    builds: Path | None = None  # likewise: a folder in place of the build cache


def play(
    heat: Heat, sandbox: Sandbox, stop: threading.Event
) -> Generator[IndexedAttempt, None, None]:
    """Play a heat, and yield each turn. Every entry plays a puzzle before any plays the next.

    All workers are frozen at a yield. Raises ShortageError if the machine can't hold them all.
    """
    try:
        with claim_core() as core, contextlib.ExitStack() as cleanup:
            context = Context(sandbox, stop, core, heat.diagnostics, heat.builds)
            plays = [
                Play(heat.game, entry, heat.sequence, heat.rules, heat.seed, context)
                for entry in heat.entries
            ]
            for entry_play in plays:
                cleanup.callback(entry_play.close)
                entry_play.build(cleanup)
            # The first to load gets the most fragmented memory, so vary that order too.
            for index in order_of_turns(len(plays), heat.sequence.puzzles[0].number):
                plays[index].load()
            # The judge takes its turns on the same core, so that no idle one need be woken.
            with pinned({core}):
                yield from _turns(heat, plays)
    except (OSError, MemoryError, RuntimeError) as error:
        if is_shortage(error):
            cure = " (see `ulimit -n`)" if getattr(error, "errno", 0) == errno.EMFILE else ""
            raise ShortageError(f"{error}{cure}" or "the judge ran out of memory") from None
        raise


def order_of_turns(entries: int, puzzle: int) -> list[int]:
    """The order in which the entries meet a puzzle. It rotates, so each has every place in turn.

    Then it is shuffled, so that none keeps one neighbour, or goes first on one size of puzzle.
    """
    if entries == 1:
        return [0]
    cycle, shift = divmod(puzzle - 1, entries)
    order = _shuffled(entries, cycle) if cycle else range(entries)
    return [*order[shift:], *order[:shift]]


@functools.lru_cache(maxsize=16)
def _shuffled(entries: int, seed: int) -> tuple[int, ...]:
    random.Random(seed).shuffle(order := list(range(entries)))
    return tuple(order)


def _turns(heat: Heat, plays: list[Play]) -> Iterator[IndexedAttempt]:
    """Yield the attempts of loaded entries, some with a measure of the core's speed."""
    due, is_shared = 0.0, len(plays) > 1
    for puzzle in heat.sequence.puzzles:
        for index in order_of_turns(len(plays), puzzle.number):
            attempt = plays[index].attempt(puzzle)
            if is_shared and attempt.finding.cause is Cause.SHORTAGE:
                raise ShortageError(f"{heat.entries[index].name}: {attempt.finding.detail}")
            if time.monotonic() >= due:
                if is_shared and free_memory() < _LEAST_FREE_BYTES:
                    raise ShortageError("the machine is nearly out of memory")
                attempt, due = (
                    replace(attempt, probe_ns=probe_ns()),
                    time.monotonic() + _PROBE_EVERY_S,
                )
            yield index, attempt
