"""Nothing is lost, and nothing is counted twice."""

import contextlib
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import threading
import time

import psutil
import pytest

import egglob
from egglob.contest.planner import read_contest
from egglob.execution.sandbox import scratch
from egglob.results.store import opening, writer
from helpers import (
    CATS,
    EGGLOB,
    FINDS_CAT,
    FINDS_CATS,
    TESTS,
    at_gate,
    c_entry,
    gated,
    has_ended,
    needs_compiler_for,
    needs_sandbox,
    open_gates,
    python_entry,
    started,
    wait_until,
)

RUN = ["run", "contest.yaml", "--out", "out", "--no-report"]
# Its count shows whether its storage has lasted from the start of the sequence.
COUNTS_CALLS = """
    privStorage[0] += 1
    wordsFound[: privStorage[0]] = dictionary[: privStorage[0]]
    return privStorage[0]"""


def judge():
    return started([*EGGLOB, *RUN], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def end(process, signal_number):
    """Signal the judge, and see that nothing that it started is left."""
    children = process.children(recursive=True)
    process.send_signal(signal_number)
    status = process.wait(30)
    wait_until(lambda: all(map(has_ended, children)), seconds=5)
    return status


def counting_contest(arena, sequences):
    arena.contest(
        {"a.py": gated("privStorage[0] == 2", COUNTS_CALLS), "b.py": python_entry(COUNTS_CALLS)},
        words=["A" * length for length in range(3, 8)],
        sequences=[{"name": f"s{n}", "puzzles": ["A" * 16] * 5} for n in range(sequences)],
    )


def finish(sequences):
    """Run it to its end, and see that it has every row once."""
    with judge() as process:
        assert open_gates(process) == 0
    rows = egglob.load("out").results()
    assert list(rows.puzzle) == list(range(1, 5 * sequences + 1)) * 2
    assert list(rows.words) == [1, 2, 3, 4, 5] * 2 * sequences


def stored_rows():
    """The rows of finished plays, and the count of the others."""
    rows = egglob.load("out").results()
    whole = rows[rows.groupby(["entry", "sequence"]).puzzle.transform("size") == 5]
    return set(zip(whole.entry, whole.puzzle, whole.wall_ms, strict=True)), len(rows) - len(whole)


def test_a_run_that_is_killed_in_a_heat_or_as_one_ends_has_every_row_once(arena):
    counting_contest(arena, sequences=12)
    kept = set()
    for signal_number, is_held in [
        (signal.SIGKILL, True),
        (signal.SIGKILL, False),
        (signal.SIGINT, True),
        (signal.SIGTERM, False),
        (signal.SIGKILL, False),
    ]:
        with judge() as process:
            at_gate(process).unlink()
            note = at_gate(process)
            wait_until(lambda: stored_rows()[1])
            if not is_held:  # so the signal lands anywhere up to the next gate
                note.unlink()
            assert end(process, signal_number) in (130, -signal_number)
        finished, unfinished = stored_rows()
        assert kept < finished
        assert unfinished or not is_held
        kept = finished
    finish(sequences=12)


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_no_worker_outlives_the_judge(arena, signal_number):
    needs_compiler_for("e.c")
    spins = c_entry(
        'fclose(fopen("begun", "w")); for (time_t t = time(0); time(0) < t + 60;); return 0;'
    )
    arena.contest({"e.c": spins}, rules={"time_limit_s": 100})

    def in_a_call(process):
        with contextlib.suppress(psutil.Error):
            return any(os.path.exists(f"{child.cwd()}/begun") for child in process.children())  # noqa: PTH110

    with judge() as process:
        wait_until(lambda: in_a_call(process))
        assert end(process, signal_number) in (130, -signal.SIGKILL)
    assert egglob.load("out").leaderboard().status[0] == "incomplete"


@needs_sandbox
def test_no_compiler_outlives_the_judge(arena):
    needs_compiler_for("e.cpp")
    arena.contest(entries=[str(TESTS / "execution/faulty/build_error/hangs-compiling.cpp")])
    with judge() as process:
        wait_until(lambda: len(process.children(recursive=True)) >= 3)
        assert end(process, signal.SIGKILL) == -signal.SIGKILL


def test_a_failed_write_is_the_judges_fault_and_loses_nothing(arena):
    counting_contest(arena, sequences=2)
    with judge() as process:
        at_gate(process)
        wait_until(lambda: stored_rows()[1])
        process.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        assert open_gates(process) == 3
        assert b"Traceback" not in process.stderr.read()
    assert len(egglob.load("out").results()) >= 1
    finish(sequences=2)


def test_a_second_judge_on_the_same_folder_is_refused(arena):
    arena.contest({"e.py": gated(True, "return 0")})
    with judge() as first:
        at_gate(first)
        with pytest.raises(egglob.InputError, match="another judge"):
            egglob.run("contest.yaml", "out")
        assert first.poll() is None


def times(run):
    return dict(zip(run.results().entry, run.results().load_ms, strict=True))


def test_a_late_entry_runs_alone_and_a_withdrawn_one_can_come_back(arena):
    before = times(arena.run({"a.py": FINDS_CAT}))
    both = times(arena.run({"a.py": FINDS_CAT, "b.py": FINDS_CATS}))
    assert both["a"] == before["a"]
    assert times(arena.run(entries=["b.py"])) == {"b": both["b"]}
    assert times(arena.run(entries=["a.py", "b.py"])) == both


def test_a_changed_entry_loses_its_old_points_even_if_it_no_longer_builds(arena):
    assert list(arena.run({"a.py": FINDS_CATS}).results().word_points) == [2]
    assert list(arena.run({"a.py": FINDS_CAT}).results().word_points) == [1]
    board = arena.run({"a.py": "broken("}).leaderboard()
    assert board.word_points[0] == 0
    assert board.status[0] == "build_error"
    assert board["rank"].isna()[0]


def test_other_params_make_another_entry(arena):
    first = times(arena.run({"a.py": FINDS_CAT}))
    assert times(arena.run(entries=[{"path": "a.py", "params": {"heat": 1}}])) != first


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"grids": ["SCAT" + "X" * 12]}, "puzzle 1 was CATS"),
        ({"grids": [CATS, CATS]}, "it had 1 puzzle, and now has 2"),
        ({"game": "ladder", "puzzles": [{"start": "cat", "end": "cat"}]}, "run of boggle, not"),
        ({"words": ["CAT"]}, "another dictionary"),
        ({"rules": {"time_limit_s": 5}}, "time_limit_s was 10 and is now 5"),
        ({"sequences": [{"name": "x", "puzzles": [CATS]}]}, "was called 'main'"),
    ],
)
def test_another_contest_in_the_same_folder_is_refused(arena, change, cause):
    before = times(arena.run({"a.py": FINDS_CAT}))
    with pytest.raises(egglob.InputError, match=cause):
        arena.run({"a.py": FINDS_CAT}, **change)
    assert times(egglob.load("out")) == before


def journal_mode(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA journal_mode").fetchone()[0]


def test_a_run_that_is_read_as_it_ends_still_leaves_one_plain_file(arena):
    arena.run({"a.py": FINDS_CAT}, out=".")
    with opening.open_run(arena.folder, read_contest(arena.folder / "contest.yaml")):
        reader = sqlite3.connect("results.sqlite", check_same_thread=False)
        reader.execute("SELECT * FROM contest").fetchall()
        threading.Timer(0.3, reader.close).start()
    assert journal_mode("results.sqlite") == "delete"


@needs_sandbox
def test_a_run_left_in_wal_mode_opens_where_nothing_can_be_written(arena):
    arena.run({"a.py": FINDS_CAT})
    with contextlib.closing(sqlite3.connect("out/results.sqlite")) as database:
        database.execute("PRAGMA journal_mode = WAL")
    (spare := arena.folder / "spare").mkdir()
    read_only = f"""if True:
        import ctypes, egglob.api.runs, landlock
        ctypes.set_errno(0)
        rules = landlock.Ruleset()
        rules.allow("/", rules=landlock.FSAccess.READ_FILE | landlock.FSAccess.READ_DIR)
        rules.allow({str(spare)!r})
        rules.apply()
        print(egglob.load("out").results().word_points[0])"""
    environment = os.environ | {"TMPDIR": str(spare)}
    done = subprocess.run([sys.executable, "-c", read_only], capture_output=True, env=environment)
    assert done.stdout == b"1\n", done.stderr


def test_a_newer_format_is_refused_and_left_alone(arena):
    arena.run({"a.py": FINDS_CAT})
    path = arena.folder / "out/results.sqlite"
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    for use in (lambda: egglob.load("out"), lambda: egglob.run("contest.yaml", "out")):
        with pytest.raises(egglob.InputError, match=r"newer egglob.*format 99"):
            use()
    assert path.read_bytes() == before


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_a_file_that_is_not_ours_is_refused_and_left_alone(arena, content):
    path = arena.write("out/results.sqlite", content)
    with pytest.raises(egglob.InputError, match="not an egglob results file"):
        arena.run({"a.py": FINDS_CAT})
    assert path.read_bytes() == content


def test_a_dead_judges_scratch_is_swept_and_a_live_ones_is_not(arena, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(arena.folder))
    dead = arena.write("egglob-scratch-dead/a/b/file", "").parents[2]
    with scratch.scratch_folder() as live:
        for folder in (dead, live):
            os.utime(folder, (0, 0))
        scratch.sweep()
        assert not dead.exists()
        assert live.exists()


def test_a_kill_loses_no_sequence_however_quick_and_a_long_call_holds_nothing_back(arena):
    hangs = python_entry("time.sleep(60 * (dimension == 5))\nreturn 0")
    sequences = [
        {"name": "quick", "puzzles": [CATS] * 30},
        {"name": "stuck", "puzzles": [*[CATS] * 20, "X" * 25]},
    ]
    arena.contest({"e.py": hangs}, sequences=sequences, rules={"time_limit_s": 100})

    def stored():
        with contextlib.suppress(egglob.InputError):
            return len(egglob.load("out").results())

    with judge() as process:
        wait_until(lambda: stored() == 50)
        end(process, signal.SIGKILL)
    assert "stuck" in (to_play := str(egglob.dry_run("contest.yaml", "out")))
    assert "quick" not in to_play


def test_ctrl_c_in_the_middle_of_a_save_loses_none_of_its_attempts(arena, monkeypatch):
    hangs = python_entry("time.sleep(60 * (dimension == 5))\nreturn 0")
    insert = writer.Writer._insert_attempts

    def interrupted(store, attempts):
        if any(attempt.puzzle == 2 for _, _, attempt in attempts):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            time.sleep(0.1)
        insert(store, attempts)

    monkeypatch.setattr(writer, "_BATCH_S", 100)  # so that only the scheduler saves it
    monkeypatch.setattr(writer.Writer, "_insert_attempts", interrupted)
    with pytest.raises(KeyboardInterrupt):
        arena.run({"e.py": hangs}, grids=[CATS, CATS, "X" * 25], rules={"time_limit_s": 100})
    assert egglob.load("out").results()["puzzle"].tolist() == [1, 2]


def test_a_run_leaves_no_process_behind(arena):
    arena.contest({"a.py": FINDS_CAT, "b.py": FINDS_CAT})
    code = "import egglob, psutil; egglob.run('contest.yaml'); print(psutil.Process().children())"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"[]\n"
