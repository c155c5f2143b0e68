"""Entries that work or wait for 60 ms, by every means that each language has."""

from helpers import c_entry, python_entry

BUDGET_MS = 60
C_HEADERS = "".join(
    f"#include <{name}.h>\n" for name in ("semaphore", "sys/time", "sys/select", "threads")
)
C_TOP = (
    C_HEADERS
    + """
static double ms(clockid_t clock) {
  struct timespec t; clock_gettime(clock, &t); return t.tv_sec * 1e3 + t.tv_nsec / 1e6; }
static double of_day(void) {
  struct timeval t; gettimeofday(&t, 0); return t.tv_sec * 1e3 + t.tv_usec / 1e3; }
static struct timespec *soon(clockid_t clock) {
  static struct timespec t; clock_gettime(clock, &t); t.tv_nsec += 60000000;
  t.tv_sec += t.tv_nsec / 1000000000; t.tv_nsec %= 1000000000; return &t; }
#define SPIN(now) for (double end = now + 60; now < end;)
static volatile int stop;
static void *spin(void *_) { SPIN(ms(CLOCK_MONOTONIC)); return 0; }
static void *work(void *_) { while (!stop); return 0; }
static pthread_t thread;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
"""
)


def c(body):
    return c_entry(f"{body}; return 0;", C_TOP)


def cpp(body, header):
    headers = f"#include <chrono>\n#include <{header}>\n"
    return (
        f'{headers}using namespace std; using namespace chrono;\nextern "C" long Boggle()'
        f" {{ {body}; return 0; }}"
    )


def rust(body):
    head = '#[no_mangle] pub extern "C" fn Boggle() -> i64'
    return f"use std::time::*; {head} {{ let budget = Duration::from_millis(60); {body}; 0 }}"


def pascal(body, units="SysUtils"):
    return (
        f"library e; {{$mode objfpc}} uses {units}; function Boggle: PtrInt; cdecl;"
        f" var start: Double; begin {body}; Result := 0 end; exports Boggle; end."
    )


def python(body):
    return python_entry(f"{body}\nreturn 0", "import ctypes, datetime, threading")


def spins_on(now):
    return python(f"end = {now} + 0.06\nwhile {now} < end: pass")


WATCHERS = {
    "monotonic.c": c("SPIN(ms(CLOCK_MONOTONIC))"),
    "raw.c": c("SPIN(ms(CLOCK_MONOTONIC_RAW))"),
    "of-day.c": c("SPIN(of_day())"),
    "joined.c": c("pthread_create(&thread, 0, spin, 0); pthread_join(thread, 0)"),
    "timer-thread.c": c(
        "stop = 0; pthread_create(&thread, 0, work, 0); usleep(60000);"
        " stop = 1; pthread_join(thread, 0)"
    ),
    "polling.c": c(
        "stop = 0; pthread_create(&thread, 0, work, 0); SPIN(of_day()) usleep(1000);"
        " stop = 1; pthread_join(thread, 0)"
    ),
    "mac.c": "long Boggle() { long end = TickCount() + 5; while (TickCount() < end); return 0; }",
    "chrono.cpp": cpp(
        "for (auto end = steady_clock::now() + 60ms; steady_clock::now() < end;)", "ratio"
    ),
    "instant.rs": rust("let start = Instant::now(); while start.elapsed() < budget {}"),
    "ticks.pas": pascal("start := GetTickCount64; while GetTickCount64 < start + 61 do"),
    "now.pas": pascal("start := Now; while Now < start + 61 / MSecsPerDay do"),
    "perf.py": spins_on("time.perf_counter()"),
    "datetime.py": spins_on("datetime.datetime.now().timestamp()"),
    "libc.py": python(
        "libc, t = ctypes.CDLL('libc.so.6'), (ctypes.c_long * 2)()\n"
        "now = lambda: libc.clock_gettime(1, t) + t[0] + t[1] / 1e9\n"
        "end = now() + 0.06\nwhile now() < end: pass"
    ),
}
WAITERS = {
    "absolute.c": c("clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, soon(CLOCK_MONOTONIC), 0)"),
    "condition.c": c(
        "pthread_mutex_lock(&lock);"
        " if (pthread_cond_timedwait(&condition, &lock, soon(CLOCK_REALTIME)) != ETIMEDOUT)"
        " abort(); pthread_mutex_unlock(&lock)"
    ),
    "semaphore.c": c("sem_t s; sem_init(&s, 0, 0); sem_timedwait(&s, soon(CLOCK_REALTIME))"),
    "select.c": c("SPIN(of_day()) select(0, 0, 0, 0, &(struct timeval){0, 5000})"),
    "wait-for.cpp": cpp(
        "mutex m; unique_lock held(m); condition_variable().wait_for(held, 60ms)",
        "condition_variable",
    ),
    "future.cpp": cpp("promise<int> p; p.get_future().wait_for(60ms)", "future"),
    "park.rs": rust("std::thread::park_timeout(budget)"),
    "event.pas": pascal("RTLEventWaitFor(RTLEventCreate, 61)", "cthreads"),
    "nap.pas": pascal("Sleep(60)"),
    "sleep.py": python("time.sleep(0.06)"),
    "lock.py": python("threading.Event().wait(0.06)"),
}
