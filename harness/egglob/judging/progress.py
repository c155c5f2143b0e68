"""How the judge tells whoever is watching how far it has got."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

from egglob.judging.heat import Heat
from egglob.model import Attempt, Entry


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
