"""Play jobs on this machine's cores."""

import logging
import threading
from collections.abc import Generator

from egglob.execution.cores import usable_cores
from egglob.execution.sandbox.policy import Sandbox
from egglob.execution.sandbox.scratch import sweep
from egglob.judging.player import Job, play
from egglob.model import Attempt

log = logging.getLogger(__name__)


class LocalCores:
    def __init__(self, sandbox: Sandbox, wanted: int = 1) -> None:
        self._sandbox, self._slots = sandbox, min(wanted, len(usable_cores()))
        if self._slots < wanted:
            log.warning("running %d at a time, since each job needs a core of its own", self._slots)
        sweep()

    def slots(self) -> int:
        return self._slots

    def play(self, job: Job, stop: threading.Event) -> Generator[Attempt, None, None]:
        return play(job, self._sandbox, stop)
