"""The one loop that hands out heats, for every command, here and on a cluster."""

import contextlib
import gc
import logging
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Protocol

from egglob.errors import ShortageError
from egglob.execution.context import StoppedError
from egglob.execution.log import overflow
from egglob.execution.resources import Capacity
from egglob.judging.collector import AttemptSink, Collector
from egglob.judging.heat import Heat, IndexedAttempt

log = logging.getLogger(__name__)

_LOOK_S = 0.25  # for a reason to stop, for new slots, and for attempts to save


class Executor(Protocol):
    """What plays heats: this machine's cores, or a cluster."""

    gaps_told: set[str]  # of its confinement, so that each is warned of once

    def slots(self) -> int:
        """How many it can play at once, just now."""

    def capacity(self) -> Capacity:
        """What each of those heats may use."""

    def play(
        self, heat: Heat, stop: threading.Event
    ) -> Generator[IndexedAttempt | None, None, None]:
        """Yield the turns of a heat.

        None means that it is starting again, so forget those so far.
        """


@overflow.running()  # once for all the heats
def play_all(
    heats: Sequence[Heat],
    executor: Executor,
    sink: AttemptSink,
    already_done: int = 0,
    should_stop: Callable[[], bool] = lambda: False,
    most_slots: int | None = None,
) -> None:
    """Play the heats, as many at once as there are slots, and give their attempts to the sink.

    `should_stop` is asked several times a second, and makes this raise StoppedError.
    """
    collector, stop = Collector(heats, sink, already_done, executor.gaps_told), threading.Event()
    waiting = deque(heats)
    running: dict[Future[str], tuple[Heat, int]] = {}  # with the slots at its start
    most = max((len(heat.entries) for heat in heats), default=1)
    most_at_once = most_slots or most * len(heats)
    # The pool's threads outlive their workers, as PR_SET_PDEATHSIG requires.
    pool = ThreadPoolExecutor(most_at_once + 1)
    try:
        while waiting or running:
            if should_stop():
                raise StoppedError
            slots = min(executor.slots(), most_at_once)
            while waiting and len(running) < slots:
                is_secret = waiting[0].sequence.secret
                if any(other.sequence.secret != is_secret for other, _ in running.values()):
                    break  # or an entry could signal a secret to its own play of a public sequence
                heat = waiting.popleft()
                if len(heat.entries) > most:
                    waiting.extendleft(_halves(heat))
                else:
                    running[pool.submit(_shortage_in, heat, executor, collector, stop)] = (
                        heat,
                        slots,
                    )
            pool.submit(collector.save).result()  # not in this thread, which Ctrl-C interrupts
            for future in wait(running, _LOOK_S, FIRST_COMPLETED).done:
                heat, slots_then = running.pop(future)
                if not (shortage := future.result()):
                    continue
                if len(heat.entries) == slots_then == 1:
                    raise ShortageError(shortage)
                gc.collect()  # its workers' memory maps hold descriptors
                if len(heat.entries) > 1:
                    most = min(most, (len(heat.entries) + 1) // 2)
                else:
                    most_at_once = min(most_at_once, slots_then // 2)
                log.warning("%s; playing that heat again, with fewer entries at a time", shortage)
                collector.forget(heat)
                waiting.appendleft(heat)
    finally:
        stop.set()
        pool.shutdown()


def _shortage_in(
    heat: Heat, executor: Executor, collector: Collector, stop: threading.Event
) -> str:
    """Play a heat, and return what ran short, if anything did."""
    try:
        _play_heat(heat, executor, collector, stop)
    except ShortageError as error:  # whose traceback would keep the heat's workers
        return str(error)
    return ""


def _play_heat(heat: Heat, executor: Executor, collector: Collector, stop: threading.Event) -> None:
    # One that has just failed to build is not tried again, so that a hang is paid for once.
    failed = {id(e): unbuilt for e in heat.entries if (unbuilt := collector.unbuilt.get(id(e)))}
    playing = replace(heat, entries=tuple(e for e in heat.entries if id(e) not in failed))
    collector.start(heat)
    if playing.entries:
        with contextlib.closing(executor.play(playing, stop)) as turns:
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
