"""The conditions that an entry builds and plays under."""

import threading
from dataclasses import dataclass, field

from egglob.execution.profiling.profiler import Profiler
from egglob.execution.sandbox.policy import Sandbox


class StoppedError(Exception):
    """The judge is stopping. Whatever was under way counts for nothing."""


@dataclass(frozen=True, slots=True)
class Scrutiny:
    """How closely an entry is watched. A contest has the defaults."""

    whole_log: bool = False
    profiler: Profiler = field(default_factory=Profiler)


@dataclass(frozen=True, slots=True)
class Context:
    sandbox: Sandbox
    stop: threading.Event = field(default_factory=threading.Event)
    core: int | None = None
    scrutiny: Scrutiny = field(default_factory=Scrutiny)

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise StoppedError
