"""Show a run's progress: a bar on a terminal, and plain lines elsewhere."""

import contextlib
import sys
from collections.abc import Iterator

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from egglob.cli.terminal import say
from egglob.dispatch import Observer
from egglob.model import Attempt, Entry, Verdict
from egglob.plain_text import gist, inert, shorten
from egglob.runner import Job


@contextlib.contextmanager
def watching() -> Iterator[Observer]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    name = TextColumn("{task.description}", markup=False)
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), name)
    # Seldom redrawn, since the judge shares the machine with the entry that it times.
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    with Progress(*columns, console=console, transient=True, refresh_per_second=2) as bar:
        yield _Bar(bar)


class _Lines(Observer):
    def __init__(self) -> None:
        self._done = self._attempts = 0
        self._unbuilt: set[str] = set()

    def begin(self, attempts: int, already_done: int) -> None:
        self._attempts, self._done = attempts, already_done
        if already_done:
            say(f"{already_done:,} of {attempts:,} attempts are already done")

    def attempted(self, entry: Entry, attempt: Attempt) -> None:
        self._done += 1
        finding = attempt.finding
        place = f"[{self._done}/{self._attempts}] {entry.name}, puzzle {attempt.puzzle}"
        if finding.verdict is Verdict.OK:
            time_ms = attempt.timing.charged_ns / 1e6
            self._scored(f"{place}: {finding.word_points:,.10g} word points in {time_ms:,.2f} ms")
        elif finding.verdict is not Verdict.BUILD_ERROR:
            say(f"{place}: {finding.verdict}: {shorten(gist(finding.detail), 200)}")
        elif entry.name not in self._unbuilt:
            self._unbuilt.add(entry.name)
            say(f"{entry.name}: {finding.verdict}: {shorten(finding.detail, 2000)}")

    def _scored(self, line: str) -> None:
        say(line)


class _Bar(_Lines):
    """Failures still get a line, above the bar."""

    def __init__(self, bar: Progress) -> None:
        super().__init__()
        self._bar, self._task = bar, bar.add_task("", total=None)

    def starting(self, job: Job) -> None:
        name = shorten(inert(job.entry.name), 30)
        self._bar.update(self._task, description=name, total=self._attempts, completed=self._done)

    def attempted(self, entry: Entry, attempt: Attempt) -> None:
        super().attempted(entry, attempt)
        self._bar.advance(self._task)

    def _scored(self, line: str) -> None:
        pass
