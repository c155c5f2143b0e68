"""The interface of a profiler, and its results."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# gcc names each specialised copy of a function so.
_COPY = re.compile(r"(\.(constprop|isra|part|cold|lto_priv)[.\d]*| \[clone [^]]*])+$")


@dataclass(frozen=True, slots=True)
class Hotspot:
    function: str
    percent: float  # of all the calls' cost, in this function itself
    calls: int | None


@dataclass(frozen=True, slots=True)
class ProfiledWorker:
    """What a profiler needs to know of a worker."""

    pid: int
    scratch: Path
    sources: Path
    library_name: str


class Profiler:
    """The base class, which profiles nothing."""

    measure = ""  # what its percentages are of, as a format for `total`
    cprofile_to = ""  # a file in the scratch folder, if the worker must use cProfile

    def __init__(self) -> None:
        self.total = 0.0
        self._costs: defaultdict[str, float] = defaultdict(float)
        self._calls: Counter[str] = Counter()

    def launcher(self, scratch: Path) -> list[str]:
        """The prefix for the worker's command. It must keep the process's id."""
        return []

    @contextlib.contextmanager
    def watching(self, worker: ProfiledWorker) -> Iterator[None]:
        """Profile the worker from when its entry has loaded until its end."""
        yield

    def hotspots(self) -> list[Hotspot]:
        """The entry's own functions, the hottest first."""
        return [
            Hotspot(function, 100 * cost / self.total, self._calls.get(function))
            for function, cost in sorted(self._costs.items(), key=lambda item: -item[1])
            if self.total
        ]

    def _add_cost(self, function: str, cost: float, calls: int = 0) -> None:
        function = _COPY.sub("", function)
        self._costs[function] += cost
        if calls:
            self._calls[function] += calls
