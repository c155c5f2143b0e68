"""The `egglob` fixture. pytest loads this wherever egglob is installed, so it stays light."""

import contextlib
import logging.handlers
import os
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pytest

import egglob as api
from egglob.figures import count_of
from egglob.inputs.bundled import PREFIX
from egglob.output.escaping import inert

Params = Mapping[str, object] | None
AnyPath = str | os.PathLike[str]


class Judge:
    """What the `egglob` fixture gives. Paths are relative to the test's own file."""

    def __init__(self, folder: Path, saving: bool) -> None:
        self._folder, self._saving = folder, saving

    def assert_legal(
        self, entry: AnyPath, *, params: Params = None, game: str | None = None
    ) -> None:
        """Fail unless the entry passes `egglob check`. What it misses is a warning."""
        __tracebackhide__ = True
        found = api.check(self._locate(entry), params=params, game=game)
        if not found.ok:
            _fail(str(found))
        if found.warnings:
            missed = f"{found.nouns.claims} missed in {count_of(len(found.warnings), 'cases')}"
            warnings.warn(f"{missed}. {found.warnings[0].explanation}", stacklevel=2)

    def assert_no_worse(
        self,
        entry: AnyPath,
        baseline: AnyPath,
        *,
        contest: AnyPath | None = None,
        game: str | None = None,
        params: Params = None,
        repeat: int = 1,
        tolerance_percent: float = 1,
        max_slowdown_percent: float | None = None,
        until_sure: bool = False,
        max_puzzles: int | None = None,
        fail_fast: bool = False,
        jobs: int = 1,
        time_limit_s: float | None = None,
        clock: str | None = None,
        mips: float | None = None,
    ) -> None:
        """Fail if `egglob compare` would. With --egglob-save-baseline, write the baseline."""
        __tracebackhide__ = True
        entry, baseline = self._locate(entry), self._folder / baseline
        shared: dict[str, Any] = {"contest": contest and self._folder / contest, "game": game}
        shared |= {"repeat": repeat, "jobs": jobs, "time_limit_s": time_limit_s}
        shared |= {"clock": clock, "mips": mips}
        if self._saving:
            with _logged_warnings() as logged:
                api.save_baseline(entry, baseline, params=params, **shared)
            for record in logged:
                warnings.warn(inert(record.getMessage()), stacklevel=2)
            return
        if not baseline.exists():
            advice = "make it with: pytest --egglob-save-baseline"
            pytest.fail(f"there is no baseline at {baseline}; {advice}", pytrace=False)
        found = api.compare(
            baseline,
            entry,
            new_params=params,
            tolerance_percent=tolerance_percent,
            max_slowdown_percent=max_slowdown_percent,
            until_sure=until_sure,
            max_puzzles=max_puzzles,
            fail_fast=fail_fast,
            **shared,
        )
        if not found.ok:
            _fail(str(found))
        # Of a test that passes, pytest shows only the warnings.
        doubts = [found.summary] if found.inconclusive or found.stored else []
        for warning in (*found.warnings, *doubts):
            warnings.warn(inert(warning), stacklevel=2)

    def _locate(self, entry: AnyPath) -> AnyPath:
        if str(entry).startswith(PREFIX):
            return entry
        if not ((self._folder / entry).exists() or "@" in str(entry)):  # perhaps a revision
            pytest.fail(f"there is no entry at {self._folder / entry}", pytrace=False)
        return self._folder / entry


@contextlib.contextmanager
def _logged_warnings() -> Iterator[list[logging.LogRecord]]:
    """Collect the warnings that are logged, since pytest shows the log only after a failure."""
    log, handler = (
        logging.getLogger("egglob.tools.regression"),
        logging.handlers.BufferingHandler(1000),
    )
    handler.setLevel(logging.WARNING)
    log.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        log.removeHandler(handler)


def _fail(report: str) -> None:
    """Fail the test, with the conclusion first, since pytest's summary shows one line."""
    evidence, _, conclusion = inert(report).rpartition("\n")
    pytest.fail(f"{conclusion}\n\n{evidence}", pytrace=False)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("egglob").addoption(
        "--egglob-save-baseline",
        action="store_true",
        help="write each baseline of assert_no_worse, instead of comparing with it",
    )


@pytest.fixture
def egglob(request: pytest.FixtureRequest) -> Judge:
    """Offers assert_legal(entry) and assert_no_worse(entry, baseline)."""
    return Judge(request.path.parent, request.config.getoption("--egglob-save-baseline"))
