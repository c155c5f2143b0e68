"""Play heats on this machine's cores."""

import logging
import threading
from collections.abc import Generator

from egglob.execution.cores import cores_in_order, slow_cores
from egglob.execution.resources import Room, room_here
from egglob.execution.sandbox.policy import Sandbox
from egglob.execution.sandbox.scratch import sweep
from egglob.judging.heat import Heat, Turn, play

log = logging.getLogger(__name__)


class LocalCores:
    def __init__(self, sandbox: Sandbox, wanted: int = 1) -> None:
        cores = cores_in_order()[:wanted]
        self._sandbox, self._slots = sandbox, len(cores)
        if self._slots < wanted:
            log.warning("running %d at a time, since each job needs a core of its own", self._slots)
        if fast := fast_among_slow(cores):
            log.warning("this run mixes fast and slow cores, which is unfair: use --jobs %d", fast)
        sweep()

    def slots(self) -> int:
        return self._slots

    def room(self) -> Room:
        return room_here().shared_by(self._slots)

    def play(self, heat: Heat, stop: threading.Event) -> Generator[Turn, None, None]:
        return play(heat, self._sandbox, stop)


def fast_among_slow(cores: list[int]) -> int:
    """If these are of both kinds, how many come before the first slow one; otherwise 0."""
    slow = slow_cores()
    return next((place for place, core in enumerate(cores) if core in slow), 0)
