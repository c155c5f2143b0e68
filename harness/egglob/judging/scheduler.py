"""The one loop that hands out heats: for contests and comparisons, here and on a cluster."""

import contextlib
import logging
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Protocol

from egglob.errors import ShortageError
from egglob.execution.log import overflow
from egglob.execution.resources import Room
from egglob.judging.collector import Collector, Keeper
from egglob.judging.heat import Heat, Turn

log = logging.getLogger(__name__)

_LOOK_S = 1  # for new slots, and for attempts to save


class Place(Protocol):
    """Where heats are played."""

    def slots(self) -> int:
        """How many it can play at once, just now."""

    def room(self) -> Room:
        """What each of those may use."""

    def play(self, heat: Heat, stop: threading.Event) -> Generator[Turn | None, None, None]:
        """None means that the heat is starting again, so forget its turns so far."""


@overflow.running()  # once for all the heats
def play_all(heats: Sequence[Heat], place: Place, keeper: Keeper, already_done: int = 0) -> None:
    collector, stop = Collector(heats, keeper, already_done), threading.Event()
    waiting = deque(heats)
    running: dict[Future[None], tuple[Heat, int]] = {}  # with the slots at its start
    most = max((len(heat.entries) for heat in heats), default=1)
    most_at_once = most * len(heats)
    # The pool's threads outlive their workers, as PR_SET_PDEATHSIG requires.
    pool = ThreadPoolExecutor(most_at_once + 1)
    try:
        while waiting or running:
            slots = min(place.slots(), most_at_once)
            while waiting and len(running) < slots:
                heat = waiting.popleft()
                if len(heat.entries) > most:
                    waiting.extendleft(_halves(heat))
                else:
                    running[pool.submit(_carry_out, heat, place, collector, stop)] = (heat, slots)
            pool.submit(collector.save).result()  # not in this thread, which Ctrl-C interrupts
            for future in wait(running, _LOOK_S, FIRST_COMPLETED).done:
                (heat, its_slots), error = running.pop(future), future.exception()
                if not isinstance(error, ShortageError) or len(heat.entries) == its_slots == 1:
                    future.result()
                    continue
                if len(heat.entries) > 1:
                    most = min(most, (len(heat.entries) + 1) // 2)
                else:
                    most_at_once = min(most_at_once, its_slots // 2)
                log.warning("%s; playing that heat again, with fewer entries at a time", error)
                collector.forget(heat)
                waiting.appendleft(heat)
    finally:
        stop.set()
        pool.shutdown()


def _carry_out(heat: Heat, place: Place, collector: Collector, stop: threading.Event) -> None:
    # One that has just failed to build is not tried again, so that a hang is paid for once.
    failed = {id(e): unbuilt for e in heat.entries if (unbuilt := collector.unbuilt.get(id(e)))}
    playing = replace(heat, entries=tuple(e for e in heat.entries if id(e) not in failed))
    collector.start(heat)
    if playing.entries:
        with contextlib.closing(place.play(playing, stop)) as turns:
            for turn in turns:
                if turn is None:
                    collector.start(heat)
                else:
                    collector.add(heat, playing.entries[turn[0]], turn[1])
    for entry in heat.entries:
        for puzzle in heat.sequence.puzzles if id(entry) in failed else ():
            collector.add(heat, entry, replace(failed[id(entry)], puzzle=puzzle.number, log=""))
    collector.end(heat)


def _halves(heat: Heat) -> list[Heat]:
    half = len(heat.entries) // 2
    return [replace(heat, entries=part) for part in (heat.entries[half:], heat.entries[:half])]
