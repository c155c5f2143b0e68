"""Entries take turns."""

import contextlib
import itertools
import os
import resource
import signal
import sqlite3
import subprocess
from collections import Counter

import psutil
import pytest

import egglob
from egglob.contest.planner import read_contest
from egglob.execution import cores, resources
from egglob.execution.resources import Capacity
from egglob.execution.sandbox.policy import Sandbox
from egglob.execution.worker.protocol import REAL_CLOCK
from egglob.judging import collector, heat
from egglob.judging.executors import LocalCores
from egglob.judging.line_up import ToPlay, line_up
from egglob.results.store.reader import StoredRun
from helpers import (
    CATS,
    EGGLOB,
    FINDS_CAT,
    at_gate,
    blank_charts,
    command,
    gated,
    has_ended,
    open_gates,
    output,
    python_entry,
    started,
    wait_until,
)

pytestmark = blank_charts

RUN = ["run", "contest.yaml", "--out", "out", "--no-report"]
GIGABYTE = 2**30
TELLS = python_entry(f"""
    privStorage[0] += 1
    now = time.clock_gettime_ns({REAL_CLOCK})
    print(now, os.getpid(), *os.sched_getaffinity(0), privStorage[0])
    wordsFound[0] = "CAT"
    return 1""")


def copies(code, names):
    return {f"{name}.py": code for name in names}


def turns(arena):
    """In the order of play: the entry, the puzzle, its process, its core and its count of calls."""
    evidence = StoredRun(arena.folder / "out").evidence()
    told = [(*map(int, seen.log.split()), seen.entry, seen.puzzle) for seen in evidence if seen.log]
    return [(entry, puzzle, *facts) for _, *facts, entry, puzzle in sorted(told)]


def order_of(arena):
    return "".join(f"{entry}{puzzle} " for entry, puzzle, *_ in turns(arena)).strip()


def test_each_puzzle_goes_to_all_in_an_order_that_rotates(arena):
    rows = arena.run(copies(TELLS, "abc"), grids=[CATS] * 3).results()
    assert order_of(arena) == "a1 b1 c1 b2 c2 a2 c3 a3 b3"
    _, puzzles, processes, on_cores, calls = zip(*turns(arena), strict=True)
    assert (len(set(processes)), len(set(on_cores)), calls) == (3, 1, puzzles)
    assert set(rows.heat) == {1}


def test_no_entry_keeps_a_place_a_neighbour_or_a_size_of_puzzle():
    orders = [heat.order_of_turns(4, puzzle) for puzzle in range(1, 401)]
    places = Counter(pair for order in orders for pair in enumerate(order))
    assert set(places.values()) == {100}
    assert len({pair for order in orders for pair in itertools.pairwise(order)}) == 12
    assert {order[0] for order in orders[3::4]} == {0, 1, 2, 3}


def test_a_heat_size_of_1_plays_each_alone(arena):
    rows = egglob.run(arena.contest(copies(TELLS, "ab"), grids=[CATS] * 2), "out", heat_size=1)
    assert (order_of(arena), list(rows.results().heat)) == ("a1 a2 b1 b2", [1, 1, 2, 2])
    with pytest.raises(egglob.InputError, match="heat size must be 1 or more"):
        egglob.run("contest.yaml", "out", heat_size=0)


def test_a_crash_a_hang_or_a_broken_build_disturbs_no_other_entry(arena):
    files = {
        "a.py": TELLS,
        "crashes.py": python_entry("assert dimension == 4\nreturn 0"),
        "hangs.py": python_entry("time.sleep(99 * (dimension - 4))\nreturn 0"),
        "unbuilt.py": "(",
    }
    run = arena.run(files, grids=[CATS, CATS + "X" * 9, CATS], rules={"time_limit_s": 1})
    assert run.results().groupby("entry").verdict.agg(" ".join).to_dict() == {
        "a": "ok ok ok",
        "crashes": "ok crash ok",
        "hangs": "ok timeout ok",
        "unbuilt": "build_error build_error build_error",
    }
    assert [calls for *_, calls in turns(arena)] == [1, 2, 3]


@pytest.mark.parametrize(
    ("entries", "sequences", "slots", "capacity", "heat_size", "sizes"),
    [
        pytest.param(8, 1, 1, Capacity(99 * GIGABYTE, 999), None, [8], id="all fit"),
        pytest.param(17, 1, 1, Capacity(99 * GIGABYTE, 999), None, [8, 9], id="evenly past 16"),
        pytest.param(7, 1, 1, Capacity(8 * GIGABYTE, 999), None, [2, 2, 3], id="by memory"),
        pytest.param(2, 1, 1, Capacity(1, 1), None, [1, 1], id="no capacity at all"),
        pytest.param(7, 1, 1, Capacity(1, 999), 4, [3, 4], id="as asked"),
        pytest.param(8, 1, 1, Capacity(99 * GIGABYTE, 64), 8, [4, 4], id="by descriptors"),
        pytest.param(8, 1, 3, Capacity(99 * GIGABYTE, 999), None, [2, 3, 3], id="no idle core"),
        pytest.param(8, 2, 2, Capacity(99 * GIGABYTE, 999), None, [8, 8], id="a sequence a core"),
        pytest.param(8, 1, 2, Capacity(99 * GIGABYTE, 999), 3, [2] * 4, id="a full last round"),
        pytest.param(
            2, 1, 5, Capacity(99 * GIGABYTE, 999), None, [1, 1], id="more cores than entries"
        ),
    ],
)
def test_the_sizes_of_heats(arena, entries, sequences, slots, capacity, heat_size, sizes):
    plan = read_contest(
        arena.contest(
            copies(FINDS_CAT, range(entries)),
            sequences=[{"name": f"s{n}", "puzzles": [CATS]} for n in range(sequences)],
            rules={"memory_mb": 2048},
        )
    )
    wanted = [ToPlay(sequence, plan.entries) for sequence in plan.sequences]
    heats = line_up(plan, wanted, slots, capacity, heat_size)
    assert sorted(len(heat.entries) for heat in heats) == sizes
    assert len({(e.name, heat.sequence.name) for heat in heats for e in heat.entries}) == sum(sizes)


def test_a_containers_limit_counts_as_memory(arena, monkeypatch):
    files = {"memory.max": "1000\n", "memory.current": "700\n", "memory.stat": "inactive_file 50\n"}
    for name, text in files.items():
        arena.write(name, text)
    monkeypatch.setattr(resources, "_CGROUPS", arena.folder)
    monkeypatch.setattr(
        resources, "_read", lambda p, real=resources._read: "0::/a" if "self" in str(p) else real(p)
    )
    assert resources.free_memory() == 350


def assert_all_ok(count):
    rows = egglob.load("out").results()
    assert list(rows.verdict) == ["ok"] * count
    assert not rows.restarted.any()
    return rows


def test_few_descriptors_make_smaller_heats_and_cost_nothing(arena):
    arena.contest(copies(FINDS_CAT, range(6)), grids=[CATS] * 2)
    few = (50, 50)
    command(*RUN, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, few))
    assert assert_all_ok(12).heat.nunique() > 1


def test_a_low_soft_limit_on_descriptors_is_raised_and_a_low_hard_one_runs_fewer_jobs(arena):
    arena.contest(copies(FINDS_CAT, range(6)))
    soft, hard = (50, resource.getrlimit(resource.RLIMIT_NOFILE)[1]), (24, 24)
    command(*RUN, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, soft))
    assert assert_all_ok(6).heat.nunique() == 1
    arena.contest(copies(FINDS_CAT, "abcd"))
    command(*RUN, "--jobs", 2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, hard))
    assert_all_ok(4)


def test_a_long_sequence_is_shared_out_while_a_short_one_is_not(arena):
    sequences = [{"name": "short", "puzzles": [CATS]}, {"name": "long", "puzzles": [CATS] * 40}]
    plan = read_contest(arena.contest(copies(FINDS_CAT, "abcd"), sequences=sequences))
    wanted = [ToPlay(sequence, plan.entries) for sequence in plan.sequences]
    heats = line_up(plan, wanted, 2, Capacity(99 * GIGABYTE, 999), None)
    assert [len(heat.entries) for heat in heats] == [4, 2, 2]


def cut_short_after(turns, patch):
    def cut_short(*arguments, real=heat._turns):
        yield from itertools.islice(real(*arguments), turns)
        raise KeyboardInterrupt

    patch.setattr(heat, "_turns", cut_short)


def test_an_interruption_during_the_last_puzzle_does_not_part_a_heat(arena, monkeypatch):
    with monkeypatch.context() as patch:
        cut_short_after(5, patch)
        with pytest.raises(KeyboardInterrupt):
            arena.run(copies(FINDS_CAT, "abc"), grids=[CATS] * 2)
    egglob.run("contest.yaml", "out")
    assert set(assert_all_ok(6).heat) == {2}


def test_descriptors_that_run_out_all_the_same_cost_nothing(arena, monkeypatch, caplog):
    monkeypatch.setattr(
        "egglob.judging.executors.capacity_here", lambda: Capacity(99 * GIGABYTE, 999)
    )
    contest, limits = (
        arena.contest(copies(FINDS_CAT, range(8))),
        resource.getrlimit(resource.RLIMIT_NOFILE),
    )
    in_use = set(map(int, os.listdir("/proc/self/fd")))  # noqa: PTH208
    free = [number for number in range(1024) if number not in in_use]  # gaps count too
    resource.setrlimit(resource.RLIMIT_NOFILE, (free[28], limits[1]))
    try:
        egglob.run(contest, "out")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert_all_ok(8)
    assert "playing that heat again" in caplog.text


def test_memory_that_runs_low_halves_the_heat(arena, monkeypatch):
    free = iter([0])
    monkeypatch.setattr(heat, "free_memory", lambda: next(free, GIGABYTE))
    arena.run(copies(FINDS_CAT, "abcd"), grids=[CATS] * 2)
    assert list(assert_all_ok(8).groupby("heat").entry.nunique()) == [2, 2]


def test_a_kill_by_the_kernel_for_want_of_memory_is_not_the_entrys_crash(arena, monkeypatch):
    files = {"e.py": python_entry("os.kill(os.getpid(), 9)")}
    assert arena.rows(files, out="by itself")[0].verdict == "crash"
    monkeypatch.setattr("egglob.execution.worker.handle.oom_kills", itertools.count().__next__)
    assert arena.rows(files)[0].verdict == "judge_error"


def workers_of(judge):
    with contextlib.suppress(psutil.Error):
        return [
            child for child in judge.children() if "worker.program" in " ".join(child.cmdline())
        ]
    return []


def test_a_frozen_worker_that_is_killed_costs_its_entry_nothing(arena):
    arena.contest({"a.py": gated(True, "return 0"), "b.py": FINDS_CAT}, grids=[CATS + "X" * 9])
    with started([*EGGLOB, *RUN], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as judge:
        waiting = str(at_gate(judge).parent)
        [frozen] = [worker for worker in workers_of(judge) if worker.cwd() != waiting]
        frozen.send_signal(signal.SIGKILL)
        wait_until(lambda: has_ended(frozen))
        assert open_gates(judge) == 0
        assert b"playing that heat again" in judge.stderr.read()
    assert_all_ok(2)


def stored_attempts():
    with contextlib.closing(sqlite3.connect("out/results.sqlite")) as database:
        return database.execute("SELECT count(*) FROM attempts").fetchone()[0]


def test_a_replay_puts_entries_in_one_heat_and_keeps_their_earlier_attempts(arena):
    arena.run(copies(FINDS_CAT, "ab"))
    before = arena.run(copies(FINDS_CAT, "abc")).results()
    output(*RUN, "--replay", "a", "--replay", "c", "--jobs", 2)
    after = assert_all_ok(3)
    assert (list(before.heat), list(after.heat), stored_attempts()) == ([1, 1, 2], [3, 1, 3], 5)
    entries = egglob.load("out").report().with_name("entries.csv").read_text().splitlines()
    assert sorted((line[0], line[-1]) for line in entries[1:]) == [
        ("a", "1"),
        ("b", "0"),
        ("c", "1"),
    ]
    with pytest.raises(egglob.InputError, match="no entry 'aa' to replay; did you mean 'a'"):
        egglob.run("contest.yaml", "out", replay="aa")
    with pytest.raises(egglob.InputError, match="no run here to replay"):
        egglob.run("contest.yaml", "mistyped", replay="a")
    with pytest.raises(egglob.InputError, match="don't fit in one heat; raise --heat-size"):
        egglob.run("contest.yaml", "out", replay=["a", "b"], heat_size=1)


def test_a_replay_that_is_cut_short_or_fails_leaves_the_earlier_scores(arena, monkeypatch, caplog):
    before = arena.run(copies(FINDS_CAT, "ab"), grids=[CATS] * 2).results()

    with monkeypatch.context() as patch:
        cut_short_after(3, patch)
        with pytest.raises(KeyboardInterrupt):
            egglob.run("contest.yaml", "out", replay=["a", "b"])
    assert egglob.load("out").results().equals(before)
    monkeypatch.setattr("egglob.games.boggle.game.GAME.judge", None)
    assert egglob.run("contest.yaml", "out", replay=["a"]).results().equals(before)
    assert "a did not finish its replay" in caplog.text


def test_a_heat_that_is_on_course_to_take_hours_gets_advice(arena, monkeypatch, caplog):
    arena.run({"a.py": FINDS_CAT}, grids=[CATS] * 4, out="quick")
    assert caplog.messages == []
    clock = itertools.count(step=2000)
    monkeypatch.setattr(collector, "time", type("Clock", (), {"monotonic": clock.__next__}))
    arena.run({"a.py": FINDS_CAT}, grids=[CATS] * 4)
    [advice] = caplog.messages
    assert "Shorter `sequences`" in advice


@pytest.mark.parametrize(
    "files",
    [
        {"cpu_atom/cpus": "0-1\n"},
        {f"system/cpu/cpu{n}/cpu_capacity": f"{[446, 446, 1024, 1000][n]}\n" for n in range(4)},
        {
            f"system/cpu/cpu{n}/cpufreq/cpuinfo_max_freq": f"{[43, 43, 58, 55][n]}\n"
            for n in range(4)
        },
    ],
    ids=["intel", "capacity", "frequency"],
)
def test_fast_cores_come_first_and_mixing_gets_a_warning(arena, monkeypatch, caplog, files):
    for name, text in files.items():
        arena.write(name, text)
    monkeypatch.setattr(cores, "_DEVICES", arena.folder)
    monkeypatch.setattr(cores, "usable_cores", lambda: {0, 1, 2, 3})
    assert cores.cores_in_order(preferred=0) == [2, 3, 0, 1]
    LocalCores(Sandbox.choose(), 2)
    assert caplog.messages == []
    LocalCores(Sandbox.choose(), 3)
    assert "mixes fast and slow cores, which is unfair: use --jobs 2" in caplog.text
