import contextlib
import functools
import gc
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import browser
import clock
from egglob.errors import InputError
from egglob.execution.counting.programs import programs
from egglob.execution.log import overflow
from egglob.execution.sandbox.policy import Sandbox
from egglob_reports import charts
from helpers import TESTS, Arena, skip_outside_ci, started

settings.register_profile("quick", derandomize=True, max_examples=200, deadline=None, database=None)
settings.load_profile("quick")
gc.set_threshold(50_000)  # as the command does
# A shell starts a background job with SIGINT ignored, and every child would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# What `make quick` runs: the quickest files of each layer, by how their paths begin.
QUICK = (
    *(
        f"commands/test_{name}."
        for name in ["baselines", "check", "git", "options", "score", "seeds"]
    ),
    *(f"execution/test_{name}." for name in ["clock", "eviction", "hostile_text", "sandbox"]),
    *(
        f"games/test_{name}."
        for name in ["alchemy", "bubbles", "dice", "grids", "problem", "referee", "word_lists"]
    ),
    *(f"reports/test_{name}." for name in ["export", "feedback", "privacy", "publishing"]),
    *("contest/", "results/", "lifecycle/test_final."),
    *("test_fast_paths.", "test_figures."),
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run only the tests of `make quick`")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        items[:] = [
            item
            for item in items
            if str(item.path.relative_to(TESTS)).startswith(QUICK)
            and not {"window", "_counter"} & set(item.fixturenames)
        ]


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """All of xdist's workers share the builds and the cores, but never with the user's cache."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EGGLOB_CACHE_DIR", str(folder / "cache"))
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.delenv("EGGLOB_SANDBOX", raising=False)
        if Sandbox.choose().gaps:
            patch.setenv("EGGLOB_SANDBOX", "auto")
        yield


@pytest.fixture(scope="session", autouse=True)
def _shared_overflow_process():
    """Each contest would start its own, which is a sixth of the cost of a small one."""
    gc.freeze()
    with overflow.running():
        yield


@pytest.fixture
def cache(arena, monkeypatch):
    """A cache that no other test uses."""
    monkeypatch.setenv("EGGLOB_CACHE_DIR", str(arena.folder / "cache"))
    return arena.folder / "cache"


@pytest.fixture
def _sandbox():
    if Sandbox.choose().gaps:
        skip_outside_ci("there is no Landlock or no seccomp")


@pytest.fixture(scope="session")
def _counter(_own_cache):
    try:
        programs()
    except InputError as error:
        skip_outside_ci(str(error))


@pytest.fixture
def arena(tmp_path, monkeypatch):
    """An empty working folder, with the means to hold a small contest in it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(clock.FILE, f"{tmp_path}.clock")
    monkeypatch.setattr("egglob.stages.now", clock.now)
    return Arena(tmp_path)


@pytest.fixture
def bystander():
    """The id of a process of the test's own, for an entry to aim at."""
    with started([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process.pid


@pytest.fixture(scope="session")
def _opened():
    """Each browser is started once, when it is first wanted."""
    with contextlib.ExitStack() as windows:
        yield functools.cache(lambda kind: windows.enter_context(kind()))


@pytest.fixture(params=[browser.Chromium, browser.Firefox], ids=["chromium", "firefox"])
def window(request, _opened):
    window = _opened(request.param)
    window.set_screen(1200)
    window.set_colours("light")
    window.forget_history()  # a full one loses entries
    yield window
    assert window.troubles() == []


@pytest.fixture
def _blank_charts(monkeypatch):
    """For a test of a report that does not look at them. Drawing takes two seconds."""
    blank = [charts.Chart(name, name, "", b"\x89PNG", "") for name in charts.CHART_NAMES]
    monkeypatch.setattr(charts, "draw_charts", lambda _: blank)
