"""What the clock counts. A noisy machine only adds time, so these test for "at least"."""

import pytest

from egglob.execution.worker.clock import Reading, time_call
from helpers import CATS, c_entry, python_entry

BURN = """
def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end: pass
"""


@pytest.mark.parametrize(
    ("cpu", "queued", "started", "ended", "charged"),
    [
        pytest.param(22, 39, 0, 61, 22, id="a busy machine is not charged"),
        pytest.param(1, 0, 5, 45, 40, id="a sleep is charged, and waking is not"),
        pytest.param(1, 8, 5, 48, 40, id="a wait before the call is not taken off it"),
        pytest.param(30, 0, 5, 5, 30, id="forged stamps can't beat the CPU time"),
        pytest.param(1, 0, 50, -9, 100, id="impossible stamps are ignored"),
    ],
)
def test_charged_time(cpu, queued, started, ended, charged):
    before, after = Reading(500, 70, 1000), Reading(500 + cpu, 70 + queued, 1100)
    assert time_call(before, after, 1000 + started, 1000 + ended, True).charged_ns == charged


def test_a_call_that_never_blocked_pays_only_for_its_cpu_time():
    assert time_call(Reading(0, 0, 1000), Reading(30, 0, 1100), 1005, 1095, False).charged_ns == 30


def test_sleep_is_charged(arena):
    [row] = arena.rows({"e.c": c_entry("usleep(50000); return 0;")})
    assert row.wall_ms >= 50
    assert row.time_ms > max(40, row.cpu_ms)


def test_loading_is_recorded_and_not_charged(arena):
    [row] = arena.rows({"e.py": python_entry("return 0", top=BURN + "burn(0.5)")})
    assert row.load_ms >= 500 > row.cpu_ms


def test_an_entry_that_stops_the_workers_clock_still_pays(arena):
    top = (
        BURN
        + """
program = sys.modules["egglob.execution.worker.program"]
stamps, forged = [], []
def frozen(clock):
    stamps.append(forged.pop() if forged else time.clock_gettime_ns(clock))
    return stamps[-1]
program._read_clock = frozen
"""
    )
    body = "forged.append(stamps[-1])\nburn(0.05)\nreturn 0"  # it ends when it began
    [row] = arena.rows({"e.py": python_entry(body, top)})
    assert row.wall_ms == 0
    assert row.time_ms >= 45


def test_a_background_thread_runs_only_on_the_clock(arena):
    entry = c_entry(
        """
        static struct timespec first; struct timespec now; pthread_t thread;
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
        if (!first.tv_nsec) first = now, pthread_create(&thread, 0, spin, 0);
        printf("%f", (now.tv_sec - first.tv_sec) * 1e3 + (now.tv_nsec - first.tv_nsec) / 1e6);
        return 0;""",
        top="static void *spin(void *_) { for (time_t t = time(0); time(0) < t + 30;); return 0; }",
    )
    # Drawing each sample keeps the judge busy between calls.
    dictionary = {"sample": {"min": 90_000, "max": 100_000}}
    rows = arena.rows({"e.c": entry}, grids=[CATS] * 10, dictionary=dictionary)
    assert float(arena.logs()[-1]) <= sum(row.time_ms for row in rows) + 10


def test_work_smuggled_into_the_preparing_of_arguments_is_charged(arena):
    top = (
        BURN
        + """
import gc
gc.disable = lambda: burn(0.1)  # the host calls this as it prepares
"""
    )
    [row] = arena.rows({"e.py": python_entry("return 0", top)})
    assert row.time_ms >= 90
