"""The conditions that an entry builds and plays under."""

import threading
from dataclasses import dataclass, field
from pathlib import Path

from egglob.execution.profiling.profiler import Profiler
from egglob.execution.sandbox.policy import Sandbox


class StoppedError(Exception):
    """The judge is stopping, so whatever was under way is discarded."""


@dataclass(frozen=True, slots=True)
class Debugger:
    """Where pdb stops a Python entry. It then has the terminal, and no time limit."""

    step_into: int = 0  # the number of a call, from 1
    post_mortem: bool = False


@dataclass(frozen=True, slots=True)
class Diagnostics:
    """Debugging aids for an entry's author. A contest uses none."""

    whole_log: bool = False
    profiler: Profiler = field(default_factory=Profiler)
    debugger: Debugger | None = None


@dataclass(frozen=True, slots=True)
class Context:
    """What the builds and workers of one heat share."""

    sandbox: Sandbox
    stop: threading.Event = field(default_factory=threading.Event)
    core: int | None = None
    diagnostics: Diagnostics = field(default_factory=Diagnostics)
    builds: Path | None = None  # a folder in place of the build cache
    target: str = "native"  # the processor to build for

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise StoppedError
