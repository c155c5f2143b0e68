"""Show a run's progress: a bar on a terminal, and plain lines elsewhere."""

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from egglob.figures import count_of, figure, puzzle_called
from egglob.games.registry import nouns_of
from egglob.judging.collector import Observer, observed_by
from egglob.judging.heat import Heat
from egglob.model import Attempt, Entry, Nouns, Verdict
from egglob.output.escaping import gist, inert, shorten
from egglob.output.terminal import log_to, say

if TYPE_CHECKING:  # slow to import, and only a terminal needs it
    from rich.progress import Progress


@contextlib.contextmanager
def watching(*, quiet: bool = False) -> Iterator[None]:
    """Show the progress of whatever is played meanwhile. If `quiet`, it shows only a bar."""
    if not sys.stderr.isatty():
        with observed_by(Observer() if quiet else _Lines()):
            yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    name = TextColumn("{task.description}", markup=False)
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), name)
    # Seldom redrawn, since the judge shares the machine with the entry that it times.
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=2)
    try:
        with bar, observed_by(_Bar(bar, quiet)):
            log_to(sys.stderr)  # which the bar has replaced, so as to print above itself
            yield
    finally:
        log_to(sys.stderr)


class _Lines(Observer):
    def __init__(self) -> None:
        self._attempts, self._nouns = 0, Nouns()
        self._unbuilt: set[str] = set()
        self._names: dict[int, str] = {}  # of the puzzles

    def begin(self, attempts: int, done: int) -> None:
        self._attempts = attempts
        if done:
            say(f"{done:,} of {count_of(attempts, 'attempts')} already done")

    def starting(self, heat: Heat) -> None:
        self._nouns = nouns_of(heat.game).under(heat.rules)
        self._names |= {puzzle.number: puzzle.name for puzzle in heat.sequence.puzzles}

    def attempted(self, entry: Entry, attempt: Attempt, done: int) -> None:
        finding = attempt.finding
        puzzle = puzzle_called(attempt.puzzle, self._names.get(attempt.puzzle, ""))
        place = f"[{done}/{self._attempts}] {entry.name}, {puzzle}"
        if finding.verdict is Verdict.OK:
            time_ms = attempt.timing.charged_ns / 1e6
            amount = self._nouns.amount(finding.word_points)
            self._scored(f"{place}: {amount} in {figure(time_ms, 2)} ms")
        elif finding.verdict is not Verdict.BUILD_ERROR:
            say(f"{place}: {finding.verdict}: {shorten(gist(finding.detail), 200)}")
        elif not (entry.name in self._unbuilt or entry.source.refusal):  # the run has said that
            self._unbuilt.add(entry.name)
            say(f"{entry.name}: {finding.verdict}: {shorten(finding.detail, 2000)}")

    def _scored(self, line: str) -> None:
        say(line)


class _Bar(_Lines):
    """Failures still get a line, above the bar."""

    def __init__(self, bar: "Progress", quiet: bool) -> None:
        super().__init__()
        self._bar, self._task, self._quiet = bar, bar.add_task("", total=None), quiet

    def begin(self, attempts: int, done: int) -> None:
        super().begin(attempts, done)
        self._bar.update(self._task, total=attempts, completed=done)

    def starting(self, heat: Heat) -> None:
        super().starting(heat)
        names = ", ".join(entry.name for entry in heat.entries)
        self._bar.update(self._task, description=shorten(inert(names), 30))

    def attempted(self, entry: Entry, attempt: Attempt, done: int) -> None:
        if not self._quiet:
            super().attempted(entry, attempt, done)
        self._bar.update(self._task, completed=done)

    def _scored(self, line: str) -> None:
        pass
