"""An entry's own clocks advance as its charge does, in every language."""

import contextlib
import sys

import pytest

import egglob
from egglob.execution import preload
from egglob.execution.preload import can_read_real_time
from egglob.judging.collector import Observer, observed_by
from egglob.model import Source
from egglob.results.store.reader import StoredRun
from helpers import CATS, FINDS_CAT, c_entry, needs_compiler_for, started
from watchers import (
    BUDGET_MS,
    C_TOP,
    WAITERS,
    WATCHERS,
    c,
    python,
)


class BusyCore(Observer):
    """After the first attempt it starts two loops, which inherit the heat's core from the judge."""

    def __init__(self, cleanup):
        self._cleanup, self._loops = cleanup, []

    def attempted(self, entry, attempt, done):
        # Each ends by itself if the test is killed.
        loop = "import time\nend = time.monotonic() + 120\nwhile time.monotonic() < end: pass"
        while len(self._loops) < 2:
            self._loops.append(self._cleanup.enter_context(started([sys.executable, "-Sc", loop])))


def on_a_busy_core(arena, files, **keys):
    """The rows of the second puzzle, by when each entry's clocks lag well behind."""
    for name in files:
        needs_compiler_for(name)
    entries = [
        {"path": name, "dialect": "classic-mac"} if "mac" in name else name for name in files
    ]
    arena.contest(files, entries=entries, grids=[CATS] * 2, **keys)
    with contextlib.ExitStack() as cleanup, observed_by(BusyCore(cleanup)):
        egglob.run("contest.yaml", "out", heat_size=len(files))
    return egglob.load("out").results().query("puzzle == 2").set_index("entry")


def test_on_a_busy_core_an_entry_gets_its_whole_budget_and_pays_for_no_more(arena):
    rows = on_a_busy_core(arena, WATCHERS | WAITERS)
    assert dict(rows.detail[rows.verdict != "ok"]) == {}
    # With real clocks a watcher would get a third, and with a deadline unmoved a waiter nothing.
    assert dict(rows.time_ms[~rows.time_ms.between(0.7 * BUDGET_MS, 2 * BUDGET_MS)]) == {}
    watchers = rows.loc[[name.partition(".")[0] for name in WATCHERS]]
    assert watchers.wall_ms.sum() > 1.5 * watchers.time_ms.sum()  # so the core was busy


def test_a_threads_waits_do_not_count_toward_the_time_limit(arena):
    body = (
        "for (int i = 0; i < 5; i++) pthread_create(&thread, 0, spin, 0), pthread_join(thread, 0)"
    )
    rows = on_a_busy_core(arena, {"e.c": c(body)}, rules={"time_limit_s": 0.6})
    assert rows.verdict["e"] == "ok"
    assert rows.wall_ms["e"] > 600


def test_time_that_is_stolen_is_neither_charged_nor_shown_nor_held_to_the_limit(arena, monkeypatch):
    """A wait for a core looks just like it, if neither the judge nor the worker can read it."""
    monkeypatch.setattr("egglob.execution.worker.clock.ProcFile.read", lambda _: b"")
    blind = "setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});"
    body = f"{blind} for (int i = 0; i < 5; i++) spin(0); return 0;"
    entry = c_entry(body, f"#include <sys/resource.h>\n{C_TOP}")
    row = on_a_busy_core(arena, {"e.c": entry}, rules={"time_limit_s": 0.5}).loc["e"]
    assert row.verdict == "ok"
    assert row.wall_ms > 600
    assert row.time_ms == row.cpu_ms > 250


def test_a_sleep_is_charged_though_the_last_thread_to_read_the_clock_has_ended(arena):
    [row] = arena.rows({"e.c": c("pthread_create(&thread, 0, spin, 0); usleep(200000)")})
    assert 190 < row.time_ms < 300


def test_an_entry_whose_threads_all_sleep_still_times_out(arena):
    stuck = c("pthread_create(&thread, 0, (void *)pause, 0); pthread_join(thread, 0)")
    [row] = arena.rows({"e.c": stuck}, rules={"time_limit_s": 0.2})
    assert row.verdict == "timeout"


def test_a_sleep_is_charged_though_threads_have_waited_for_each_other(arena):
    body = "pthread_t three[3]; for (int i = 0; i < 3; i++) pthread_create(three + i, 0, spin, 0);"
    body += "for (int i = 0; i < 3; i++) pthread_join(three[i], 0); usleep(100000)"
    [row] = arena.rows({"e.c": c(body)})
    assert row.time_ms - row.cpu_ms > 80


def test_a_signal_is_not_lost_when_a_timed_wait_ends_early_between_calls(arena):
    """The waiter's real deadline passes in the rival's turn, and its own is then far off."""
    waiter = """
        static void *serve(void *_) {
          pthread_mutex_lock(&lock);
          struct timespec end; clock_gettime(CLOCK_REALTIME, &end); end.tv_sec++;
          while (!stop) pthread_cond_timedwait(&condition, &lock, &end);
          pthread_mutex_unlock(&lock); return 0; }"""
    body = """
        if (dimension == 4) { pthread_create(&thread, 0, serve, 0); usleep(20000); return 0; }
        pthread_mutex_lock(&lock); usleep(20000); stop = 1; pthread_cond_signal(&condition);
        pthread_mutex_unlock(&lock); pthread_join(thread, 0); return 0;"""
    files = {"a.c": c_entry(body, C_TOP + waiter), "b.py": python("time.sleep(0.6)")}
    first, second, *_ = arena.rows(files, grids=[CATS, "X" * 25])
    assert first.verdict == "ok"
    assert second.verdict == "ok"
    assert second.time_ms < 500


def test_the_clocks_stand_still_between_calls(arena):
    files = {
        "a.py": python("print(time.time(), time.monotonic())"),
        "b.py": python("time.sleep(1)"),
    }
    arena.run(files, grids=[CATS] * 2)
    first, second = ([*map(float, log.split())] for log in arena.logs() if log)
    assert [0 < after - before < 0.5 for before, after in zip(first, second, strict=True)] == [1, 1]


def test_without_a_c_compiler_python_plays_and_the_gap_is_recorded(arena, monkeypatch):
    monkeypatch.setattr(preload, "_built", [])
    monkeypatch.setenv("PATH", str(arena.folder))
    [row] = arena.rows({"e.py": FINDS_CAT})
    assert row.verdict == "ok"
    assert "needs a C compiler" in StoredRun(arena.folder / "out").setups().not_enforced[0]
    assert StoredRun(arena.folder / "out").attempts().reads_real_time[0]


@pytest.mark.parametrize(
    ("name", "code", "can"),
    [
        ("e.c", "start = __rdtsc();", True),
        ("e.c", 'asm volatile("RDTSC" : "=a"(low));', True),
        ("e.cpp", 'asm(".byte 0x0f, 0x31");', True),
        ("e.c", "syscall(SYS_clock_gettime, 1, &now);", True),
        ("e.c", "alarm (2);", True),
        ("e.c", "select(0, NULL, NULL, NULL, &wait);", True),
        ("e.rs", "unsafe { core::arch::x86_64::_rdtsc() }", True),
        ("e.c", 'asm("mov $228, %eax; syscall");', True),
        ("e.py", "import select", True),
        ("e.py", "from signal import SIGALRM, alarm as ring", True),
        ("e.py", "'No syscall is made.'; np.select([a], [b]); queue.poll()", False),
        ("helper.so", "", True),
        ("e.pas", "fpAlarm(1);", True),
        ("e.py", "signal.setitimer(signal.ITIMER_REAL, 0.04)", True),
        ("e.c", "clock_gettime(CLOCK_MONOTONIC, &now); // and not rdtsc", False),
        ("e.cpp", 'parent = select(population); asm volatile("" ::: "memory");', False),
        ("e.py", "time.perf_counter()  # alarm() goes by real time", False),
        ("words.txt", "SYSCALL", False),
    ],
)
def test_what_code_can_read_real_time(name, code, can):
    assert can_read_real_time(Source("c", {name: code.encode()}, name)) == can


def test_a_run_records_which_entries_can_read_real_time(arena):
    arena.run({"own.c": WATCHERS["monotonic.c"], "real.c": c("alarm(0)")})
    attempts = StoredRun(arena.folder / "out").attempts()
    assert list(attempts.entry[attempts.reads_real_time]) == ["real"]
