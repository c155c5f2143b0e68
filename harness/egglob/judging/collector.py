"""Collect attempts from every heat's thread, pass them to a sink, and report progress."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Sequence

from egglob.figures import count_of
from egglob.judging.heat import Heat
from egglob.judging.progress import current_observer
from egglob.model import Attempt, Entry, Verdict

log = logging.getLogger(__name__)

LONG_HEAT_S = 2 * 3600
_ESTIMATE_AFTER_S = 60  # and once every entry has had a turn


class Keeper:
    """Receives the attempts, from one thread at a time. The base class keeps nothing."""

    def start(self, heat: Heat) -> None:
        """Begin a heat, and discard what any unfinished try at it has left."""

    def add(self, heat: Heat, entry: Entry, attempt: Attempt) -> None: ...

    def discard(self, heat: Heat) -> None:
        """A try at a heat has been given up."""

    def end(self, heat: Heat) -> None: ...

    def save(self) -> None:
        """Store any buffered attempts. It is called several times a second."""


class Collector:
    """Passes attempts to a keeper and to the observer of progress, one thread at a time."""

    def __init__(
        self, heats: Sequence[Heat], keeper: Keeper, done: int, gaps_told: set[str]
    ) -> None:
        self._keeper, self._observer, self._done = keeper, current_observer(), done
        self._lock = threading.RLock()
        self._gaps_told, self._has_warned = gaps_told, False
        self._added: Counter[Heat] = Counter()
        self._first_turn_at: dict[Heat, float] = {}
        self.unbuilt: dict[int, Attempt] = {}  # by the entry's id
        self._observer.begin(done + sum(map(_count_turns, heats)), done)

    def start(self, heat: Heat) -> None:
        with self._lock:
            self.forget(heat)
            self._keeper.start(heat)
            self._observer.starting(heat)

    def forget(self, heat: Heat) -> None:
        """Take a heat's attempts off the count of progress, since it will be played again."""
        with self._lock:
            self._keeper.discard(heat)
            self._done -= self._added.pop(heat, 0)
            self._first_turn_at.pop(heat, None)

    def add(self, heat: Heat, entry: Entry, attempt: Attempt) -> None:
        with self._lock:
            if (gaps := attempt.setup.not_enforced) not in self._gaps_told:
                self._gaps_told.add(gaps)
                log.warning("not enforced in this run: %s", gaps)
            self._keeper.add(heat, entry, attempt)
            self._warn_if_long(heat)
            self._added[heat] += 1
            self._done += 1
            if attempt.finding.verdict is Verdict.BUILD_ERROR:
                self.unbuilt[id(entry)] = attempt
            self._observer.attempted(entry, attempt, self._done)

    def end(self, heat: Heat) -> None:
        with self._lock:
            self._keeper.end(heat)

    def save(self) -> None:
        with self._lock:
            self._keeper.save()

    def _warn_if_long(self, heat: Heat) -> None:
        """Warn, once, if a heat is on course to take hours."""
        spent_s = time.monotonic() - self._first_turn_at.setdefault(heat, time.monotonic())
        if spent_s > _ESTIMATE_AFTER_S and self._added[heat] >= len(heat.entries):
            whole_s = spent_s / self._added[heat] * _count_turns(heat)
            if whole_s > LONG_HEAT_S and not self._has_warned:
                self._has_warned = True
                log.warning(
                    "the sequence %r is on course to take %s in this heat, and an"
                    " interruption would lose all of that. Shorter `sequences` lose less",
                    heat.sequence.name,
                    count_of(round(whole_s / 3600), "hours"),
                )


def _count_turns(heat: Heat) -> int:
    return len(heat.entries) * len(heat.sequence.puzzles)
