"""The conditions that an entry builds and plays under."""

import threading
from dataclasses import dataclass, field

from egglob.execution.sandbox.policy import Sandbox


class StoppedError(Exception):
    """The judge is stopping. Whatever was under way counts for nothing."""


@dataclass(frozen=True, slots=True)
class Context:
    sandbox: Sandbox
    stop: threading.Event = field(default_factory=threading.Event)
    core: int | None = None

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise StoppedError
