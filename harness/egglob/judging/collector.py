"""Collect attempts from every heat's thread, pass them to a sink, and report progress."""

import contextlib
import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextvars import ContextVar

from egglob.figures import count_of
from egglob.judging.heat import Heat
from egglob.model import Attempt, Entry, Verdict

log = logging.getLogger(__name__)

LONG_HEAT_S = 2 * 3600
_ESTIMATE_AFTER_S = 60  # and once every entry has had a turn


class AttemptSink:
    """Receives the attempts, from one thread at a time. The base class keeps nothing."""

    def start(self, heat: Heat) -> None:
        """Begin a heat, and discard what any unfinished try at it has left."""

    def add(self, heat: Heat, entry: Entry, attempt: Attempt) -> None: ...

    def discard(self, heat: Heat) -> None:
        """Forget an unfinished try at a heat."""

    def end(self, heat: Heat) -> None: ...

    def save(self) -> None:
        """Store any buffered attempts. It is called several times a second."""


class Collector:
    """Passes attempts to a sink and to the observer of progress, one thread at a time."""

    def __init__(
        self, heats: Sequence[Heat], sink: AttemptSink, done: int, gaps_told: set[str]
    ) -> None:
        self._sink, self._observer, self._done = sink, current_observer(), done
        self._lock = threading.RLock()
        self._gaps_told, self._has_warned = gaps_told, False
        self._added: Counter[Heat] = Counter()
        self._first_turn_at: dict[Heat, float] = {}
        self.unbuilt: dict[int, Attempt] = {}  # by the entry's id
        self._observer.begin(done + sum(map(_count_turns, heats)), done)

    def start(self, heat: Heat) -> None:
        with self._lock:
            self.forget(heat)
            self._sink.start(heat)
            self._observer.starting(heat)

    def forget(self, heat: Heat) -> None:
        """Take a heat's attempts off the count of progress, since it will be played again."""
        with self._lock:
            self._sink.discard(heat)
            self._done -= self._added.pop(heat, 0)
            self._first_turn_at.pop(heat, None)

    def add(self, heat: Heat, entry: Entry, attempt: Attempt) -> None:
        with self._lock:
            if (gaps := attempt.setup.not_enforced) not in self._gaps_told:
                self._gaps_told.add(gaps)
                log.warning("not enforced in this run: %s", gaps)
            self._sink.add(heat, entry, attempt)
            self._warn_if_long(heat)
            self._added[heat] += 1
            self._done += 1
            if attempt.finding.verdict is Verdict.BUILD_ERROR:
                self.unbuilt[id(entry)] = attempt
            self._observer.attempted(entry, attempt, self._done)

    def end(self, heat: Heat) -> None:
        with self._lock:
            self._sink.end(heat)

    def save(self) -> None:
        with self._lock:
            self._sink.save()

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


class Observer:
    """Hears of a run's progress, from one thread at a time. The base class ignores it."""

    def begin(self, attempts: int, done: int) -> None: ...

    def starting(self, heat: Heat) -> None: ...

    def attempted(self, entry: Entry, attempt: Attempt, done: int) -> None: ...


_current: ContextVar[Observer | None] = ContextVar("observer", default=None)


@contextlib.contextmanager
def observed_by(observer: Observer) -> Iterator[None]:
    """Report to this observer on whatever is played meanwhile."""
    token = _current.set(observer)
    try:
        yield
    finally:
        _current.reset(token)


def current_observer() -> Observer:
    return _current.get() or Observer()
