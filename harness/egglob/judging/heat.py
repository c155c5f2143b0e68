"""A heat: entries that take turns on one core, so that its changes of speed fall on all alike."""

import contextlib
import functools
import random
import threading
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

from egglob.errors import ShortageError
from egglob.execution.context import Context, Scrutiny
from egglob.execution.cores import claim_core, pinned, probe_ns
from egglob.execution.resources import Shortage, free_memory, is_shortage
from egglob.execution.sandbox.policy import Sandbox
from egglob.judging.player import Player
from egglob.model import MEGABYTE, Attempt, Entry, PuzzleSequence, Rules

Turn = tuple[int, Attempt]  # an entry's place in its heat, and its attempt

_LOOK_S = 0.1  # between looks at the core's speed and the machine's memory
_LEAST_FREE = 128 * MEGABYTE  # with less, frozen workers are swapped out and pay to come back


@dataclass(frozen=True, slots=True, eq=False)
class Heat:
    """The unit of work and of resuming: storage and globals can't be restored half way."""

    game: str
    entries: tuple[Entry, ...]
    sequence: PuzzleSequence
    rules: Rules
    seed: int = 1  # EGGLOB_SEED


def play(
    heat: Heat,
    sandbox: Sandbox,
    stop: threading.Event | None = None,
    scrutiny: Scrutiny | None = None,
) -> Generator[Turn, None, None]:
    """Each puzzle goes to all before the next. All are frozen while the caller holds a turn.

    Raises ShortageError if the entries are too many for the machine.
    """
    try:
        with claim_core() as core, contextlib.ExitStack() as cleanup:
            context = Context(sandbox, stop or threading.Event(), core, scrutiny or Scrutiny())
            players = [
                Player(heat.game, e, heat.sequence, heat.rules, heat.seed, context)
                for e in heat.entries
            ]
            for player in players:
                cleanup.callback(player.close)
                player.build()
            # The first to load gets the most scattered memory, so that changes too.
            for place in order_of_turns(len(players), heat.sequence.puzzles[0].number):
                players[place].load()
            # The judge takes its turns on the same core, so that no idle one need be woken.
            with pinned(set() if core is None else {core}):
                yield from _turns(heat, players)
    except (OSError, MemoryError, RuntimeError) as error:
        if is_shortage(error):
            cure = " (see `ulimit -n`)" * ("open files" in str(error))
            raise ShortageError(f"{error}{cure}" or "the judge ran out of memory") from None
        raise


def play_alone(
    game: str, entry: Entry, sequence: PuzzleSequence, rules: Rules, sandbox: Sandbox
) -> Generator[Attempt, None, None]:
    with contextlib.closing(play(Heat(game, (entry,), sequence, rules), sandbox)) as turns:
        yield from (attempt for _, attempt in turns)


def order_of_turns(entries: int, puzzle: int) -> list[int]:
    """It rotates, so that each has every place once in as many puzzles as there are entries.

    Then it is shuffled, so that none keeps one neighbour, or goes first on one size of puzzle.
    """
    cycle, shift = divmod(puzzle - 1, entries)
    order = _shuffled(entries, cycle) if cycle and entries > 1 else range(entries)
    return [*order[shift:], *order[:shift]]


@functools.lru_cache(maxsize=16)
def _shuffled(entries: int, seed: int) -> tuple[int, ...]:
    random.Random(seed).shuffle(order := list(range(entries)))
    return tuple(order)


def _turns(heat: Heat, players: list[Player]) -> Iterator[Turn]:
    due, in_company = 0.0, len(players) > 1
    for puzzle in heat.sequence.puzzles:
        for place in order_of_turns(len(players), puzzle.number):
            attempt = players[place].attempt(puzzle)
            if in_company and isinstance(attempt.finding, Shortage):
                raise ShortageError(f"{heat.entries[place].name}: {attempt.finding.detail}")
            if time.monotonic() >= due:
                if in_company and free_memory() < _LEAST_FREE:
                    raise ShortageError("the machine is nearly out of memory")
                attempt, due = replace(attempt, probe_ns=probe_ns()), time.monotonic() + _LOOK_S
            yield place, attempt
