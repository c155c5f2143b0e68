"""The `egglob` fixture. pytest loads this wherever egglob is installed, so it stays light."""

import contextlib
import inspect
import logging.handlers
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import egglob as api
from egglob.figures import count_of
from egglob.inputs.bundled import PREFIX
from egglob.output.escaping import inert

AnyPath = str | os.PathLike[str]


class Judge:
    """What the `egglob` fixture gives. Paths are relative to the test's own file."""

    def __init__(self, folder: Path, saving: bool) -> None:
        self._folder, self._saving = folder, saving

    def assert_legal(self, entry: AnyPath, **options: Any) -> None:
        """Fail unless the entry passes `egglob.check`, whose keywords it takes."""
        __tracebackhide__ = True
        found = api.check(self._locate(entry), **self._located(options))
        if not found.ok:
            evidence, _, counts = inert(str(found)).rpartition("\n")
            pytest.fail(f"{counts}\n\n{evidence}", pytrace=False)  # a summary shows one line
        if found.warnings:
            missed = f"{found.nouns.claims} missed in {count_of(len(found.warnings), 'cases')}"
            warnings.warn(f"{missed}. {found.warnings[0].explanation}", stacklevel=2)

    def assert_no_worse(
        self, entry: AnyPath, baseline: AnyPath, *, params: Any = None, **options: Any
    ) -> None:
        """Fail if `egglob.compare` would, whose keywords it takes; or save the baseline."""
        __tracebackhide__ = True
        entry, baseline = self._locate(entry), self._folder / baseline
        options = self._located(options)
        if self._saving:
            # To refuse now what a comparison would.
            inspect.signature(api.compare).bind(baseline, entry, new_params=params, **options)
            kept = options.keys() & inspect.signature(api.save_baseline).parameters
            with _logged_warnings() as logged:
                api.save_baseline(entry, baseline, params=params, **{k: options[k] for k in kept})
            doubts = [record.getMessage() for record in logged]
        elif not baseline.exists():
            advice = "make it with: pytest --egglob-save-baseline"
            pytest.fail(f"there is no baseline at {baseline}; {advice}", pytrace=False)
        else:
            found = api.compare(baseline, entry, new_params=params, **options)
            if not found.ok:
                pytest.fail(inert(str(found)), pytrace=False)
            doubts = [*found.warnings]
            doubts += [found.summary] if found.inconclusive or found.stored else []
        for doubt in doubts:  # of a test that passes, pytest shows only the warnings
            warnings.warn(inert(doubt), stacklevel=2)

    def _located(self, options: dict[str, Any]) -> dict[str, Any]:
        from egglob.games.registry import game_names

        paths = {key: options[key] for key in ("contest", "game") if options.get(key)}
        if paths.get("game") in game_names():
            del paths["game"]
        return options | {key: self._folder / path for key, path in paths.items()}

    def _locate(self, entry: AnyPath) -> AnyPath:
        if str(entry).startswith(PREFIX):
            return entry
        if not ((self._folder / entry).exists() or "@" in str(entry)):  # perhaps a revision
            pytest.fail(f"there is no entry at {self._folder / entry}", pytrace=False)
        return self._folder / entry


@contextlib.contextmanager
def _logged_warnings() -> Iterator[list[logging.LogRecord]]:
    """Collect the warnings that are logged, since pytest shows the log only after a failure."""
    log = logging.getLogger("egglob.commands.compare")
    handler = logging.handlers.BufferingHandler(1000)
    handler.setLevel(logging.WARNING)
    log.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        log.removeHandler(handler)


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
