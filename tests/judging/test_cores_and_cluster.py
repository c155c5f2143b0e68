"""Several cores, and a real Dask cluster on loopback."""

import contextlib
import itertools
import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

import egglob
from egglob.execution.cores import usable_cores
from egglob.execution.worker.protocol import REAL_CLOCK
from helpers import (
    CATS,
    EGGLOB,
    FINDS_CAT,
    c_entry,
    command,
    needs_counter,
    python_entry,
    started,
    wait_until,
)
from problems import problem_contest

WHERE_AND_WHEN = python_entry(f"""
    start = time.clock_gettime({REAL_CLOCK})
    time.sleep(0.7)
    print(*os.sched_getaffinity(0), start, time.clock_gettime({REAL_CLOCK}))
    return 0""")


@pytest.mark.skipif(len(usable_cores()) < 2, reason="needs two cores")
def test_jobs_run_side_by_side_each_on_its_own_core(arena, cache):
    contest = arena.contest({"a.py": WHERE_AND_WHEN, "b.py": WHERE_AND_WHEN}, grids=[CATS] * 2)
    egglob.run(contest, "out", jobs=2)
    a1, b1, a2, b2 = ([float(word) for word in log.split()] for log in arena.logs())
    assert a1[0] == a2[0] != b1[0] == b2[0]
    assert max(a1[1], b1[1]) < min(a2[2], b2[2])


def test_jobs_stay_within_the_cores_that_the_process_may_use(arena):
    core = max(os.sched_getaffinity(0))
    arena.contest({"a.py": WHERE_AND_WHEN, "b.py": WHERE_AND_WHEN})
    arguments = ["run", "contest.yaml", "--out", "out", "--jobs", 4, "--no-report"]
    done = command(*arguments, preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    a, b = ([float(word) for word in log.split()] for log in arena.logs())
    assert "running 1 at a time" in done.stderr
    assert a[0] == b[0] == core
    assert a[2] < b[1]


@pytest.fixture(scope="module")
def _cluster(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    home, workers = tmp_path_factory.mktemp("cluster"), {}
    dask, quiet = [sys.executable, "-m", "dask"], {"stderr": subprocess.DEVNULL}
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    loopback += ["--scheduler-file", home / "scheduler.json"]

    def address():
        with contextlib.suppress(OSError, ValueError):
            return json.loads((home / "scheduler.json").read_text())["address"]

    def with_both_workers():
        for name in (name for name in "ab" if name not in workers or workers[name].poll()):
            (home / name).mkdir(exist_ok=True)
            own = os.environ | {"EGGLOB_CACHE_DIR": str(home / name)}
            arguments = [*dask, "worker", "--nthreads", 1, "--no-nanny", *loopback]
            workers[name] = stack.enter_context(
                started(arguments, cwd=home / name, env=own, **quiet)
            )
        with distributed.Client(wait_until(address, 60), set_as_default=False) as client:
            pids = {worker.pid for worker in workers.values()}
            wait_until(lambda: {*client.run(os.getpid, on_error="ignore").values()} == pids, 60)
        return address(), list(workers.values())

    with contextlib.ExitStack() as stack:
        log = stack.enter_context((home / "scheduler.log").open("w"))
        stack.enter_context(
            started([*dask, "scheduler", "--port", 0, *loopback], cwd=home, stderr=log)
        )
        yield with_both_workers
    assert "TimeoutError" not in (home / "scheduler.log").read_text()


@pytest.fixture
def cluster(_cluster):
    """The scheduler's address, and two workers with folders and caches of their own."""
    return _cluster()


# Its points show whether its storage has lasted from the start of the sequence.
COUNTS = """usleep(atoi(getenv("EGGLOB_PARAM_NAP"))); long n = ++*(char *)privStorage;
    memcpy(wordsFound, dictionary, 8 * n); return n;"""


def entries_playing(worker):
    with contextlib.suppress(psutil.Error):
        return [
            child for child in worker.children() if "worker.program" in " ".join(child.cmdline())
        ]


def test_a_cluster_that_loses_a_worker_scores_as_a_local_run_does(arena, cluster):
    address, workers = cluster
    files = {"a.c": c_entry(COUNTS), "b.c": c_entry(COUNTS + " "), "c.py": FINDS_CAT, "d.c": "("}
    sequences = [{"name": name, "puzzles": ["A" * 16] * 12} for name in "xy"]
    words = ["A" * n for n in range(3, 16)] + ["CAT"]

    def napping(microseconds):
        entries = [{"path": name, "params": {"nap": microseconds}} for name in files]
        return arena.contest(files, entries=entries, sequences=sequences, words=words)

    local, contest = egglob.run(napping(0), "local", jobs=2).results(), napping(50_000)

    arguments = ["run", contest, "--out", "out", "--scheduler", address, "--no-report"]
    with started(
        [*EGGLOB, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as judge:
        for line in judge.stderr:
            if "words kept" in line:  # the client has read them, and no worker needs to
                for name in [*files, "words.txt"]:
                    (arena.folder / name).rename(f"{name}.moved")
            if "puzzle 3:" in line and workers[0].poll() is None:
                wait_until(lambda: entries_playing(workers[0]))
                workers[0].kill()
        assert judge.wait(60) == 0
    assert workers[0].wait(5) == -signal.SIGKILL

    columns = ["entry", "puzzle", "verdict", "word_points", "machine", "sandbox"]
    assert egglob.load("out").results()[columns].equals(local[columns])


def test_stopping_the_judge_ends_the_entries_on_the_cluster(arena, cluster):
    address, workers = cluster
    arena.contest({"e.py": python_entry("time.sleep(60)")}, rules={"time_limit_s": 90})
    with started([*EGGLOB, "run", "contest.yaml", "--scheduler", address]) as judge:
        wait_until(lambda: any(map(entries_playing, workers)))
        judge.send_signal(signal.SIGINT)
        assert judge.wait(30) == 130
    wait_until(lambda: not any(map(entries_playing, workers)), seconds=20)


def test_a_search_on_a_cluster_finds_the_best(arena, cluster):
    puzzles = [{"generate": {"count": 8, "sizes": [8], "seed": 1}}]
    free = {"ms_per_point": 1e9}
    contest = arena.contest(game="bubbles", dictionary=None, puzzles=puzzles, rules=free)
    params = {"games": [40, 1, 2, 3]}
    found = egglob.tune("builtin:saver", params, contest=contest, scheduler=cluster[0])
    assert found.best == {"games": 40}
    assert len(found.trials) == 4
    assert found.check.change > 0


def test_heats_shrink_so_that_every_worker_plays(arena, cluster):
    address, _ = cluster
    contest = arena.contest({f"{name}.py": WHERE_AND_WHEN for name in "abcd"}, grids=[CATS] * 2)
    rows = egglob.run(contest, "out", scheduler=address).results()
    calls = sorted([float(word) for word in log.split()][1:] for log in arena.logs())
    assert list(rows.groupby("heat").entry.nunique()) == [2, 2]
    assert any(later[0] < earlier[1] for earlier, later in itertools.pairwise(calls))


@pytest.mark.skipif(len(usable_cores()) < 2, reason="needs two cores")
def test_workers_that_would_share_a_core_get_a_warning(arena, cluster, caplog):
    address, workers = cluster
    arena.contest({"e.py": FINDS_CAT})
    first, second, *_ = usable_cores()

    def said_when_on(*cores):
        for worker, core in zip(workers, cores, strict=True):
            worker.cpu_affinity([core])
        caplog.clear()
        egglob.run("contest.yaml", scheduler=address)
        return caplog.text

    assert "more Dask threads (2) than cores (1)" in said_when_on(first, first)
    assert "share cores" not in said_when_on(first, second)
    for worker in workers:
        worker.cpu_affinity(list(usable_cores()))


def test_losing_the_last_worker_is_told(arena, cluster):
    address, workers = cluster
    arena.contest({"e.py": python_entry("time.sleep(60)")}, rules={"time_limit_s": 90})
    with (
        (arena.folder / "said").open("w") as said,
        started([*EGGLOB, "run", "contest.yaml", "--scheduler", address], stderr=said),
    ):
        wait_until(lambda: any(map(entries_playing, workers)))
        for worker in workers:
            worker.kill()
        assert wait_until(lambda: "lost its last worker" in (arena.folder / "said").read_text())


@needs_counter
def test_a_cluster_counts_as_this_machine_does(arena, cluster):
    racer = c_entry(
        "long n = 0, end = clock() + 5000; while (clock() < end) n++;"
        " *wordsFound = (char *)*dictionary; return n % 2;"
    )
    contest = arena.contest({"a.c": racer}, rules={"clock": "counted"})
    local, remote = (
        egglob.run(contest, out, scheduler=address).results()[["instructions", "score", "machine"]]
        for out, address in (("local", None), ("remote", cluster[0]))
    )
    assert local.instructions[0] > 900_000
    assert remote.equals(local)


def test_a_problem_goes_to_the_cluster_with_its_code(arena, cluster):
    address, _ = cluster
    rows = egglob.run(problem_contest(arena), "out", scheduler=address).results()
    assert list(rows["value"]) == [20, 8, 10, 2]
