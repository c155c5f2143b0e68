"""What goes wrong with the judge or its machine never counts against an entry."""

import contextlib
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

import egglob
from egglob.execution.sandbox import jail
from egglob.execution.sandbox.policy import Sandbox
from egglob.games.boggle import game
from egglob.judging import play
from helpers import (
    CATS,
    EGGLOB,
    FINDS_CAT,
    at_gate,
    c_entry,
    command,
    needs_sandbox,
    output,
    python_entry,
    started,
)

RUN = ["run", "contest.yaml", "--out", "out", "--no-report"]
FINDS_CAT_IN_C = c_entry("wordsFound[0] = (char *)dictionary[0]; return 1;")


DAMAGE = {
    "deleted": Path.unlink,
    "emptied": lambda path: path.write_bytes(b""),
    "altered": lambda path: path.write_bytes(path.read_bytes().replace(b"a", b"b")),
    "made a folder": lambda path: path.unlink() or (path / "x").mkdir(parents=True),
    "its folder made a file": lambda path: shutil.rmtree(path.parent) or path.parent.touch(),
    "joined by a stray": lambda path: path.with_name("helper.py").write_text("1 / 0"),
}
CACHES_AS_IT_LOADS = python_entry(
    "wordsFound[0] = 'CAT'\nreturn 1",
    top="""
    import contextlib, pathlib
    with contextlib.suppress(ImportError): import helper
    note = pathlib.Path(os.environ["NUMBA_CACHE_DIR"], "note")
    if not note.exists(): note.parent.mkdir(exist_ok=True) or note.write_text("a" * 99)
    assert note.read_text() == "a" * 99""",
)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_heals(arena, cache, damage):
    files = {"c.c": FINDS_CAT_IN_C, "python.py": CACHES_AS_IT_LOADS}
    arena.run(files)
    for path in [path for path in cache.rglob("*") if path.is_file()]:
        if path.exists():
            DAMAGE[damage](path)
    assert [(row.verdict, row.detail) for row in arena.rows(files, out="again")] == [("ok", "")] * 2


def test_a_cache_that_is_deleted_during_a_run_is_the_judges_error(arena, cache, monkeypatch):
    def build_and_lose(*arguments, real=play.build):
        built = real(*arguments)
        shutil.rmtree(cache / "builds")
        return built

    monkeypatch.setattr(play, "build", build_and_lose)
    rows = arena.rows({"c.c": FINDS_CAT_IN_C, "python.py": FINDS_CAT})
    assert [(row.verdict, "cache changed" in row.detail) for row in rows] == [
        ("judge_error", True)
    ] * 2


def mount_with(monkeypatch, **figures):
    def statvfs(path, real=os.statvfs):
        found = real(path)
        names = [name for name in dir(found) if name.startswith("f_")]
        return type("Disk", (), {name: getattr(found, name) for name in names} | figures)

    monkeypatch.setattr(os, "statvfs", statvfs)


def test_a_noexec_cache_is_named_and_costs_python_entries_nothing(arena, monkeypatch):
    mount_with(monkeypatch, f_flag=os.ST_NOEXEC)
    arena.contest({"c.c": FINDS_CAT_IN_C, "python.py": FINDS_CAT})
    output(*RUN, status=3)
    native, python = egglob.load("out").results().itertuples()
    assert (native.verdict, python.verdict) == ("judge_error", "ok")
    assert "noexec" in native.detail


@pytest.mark.parametrize(
    ("disk", "cause"), [({"f_files": 99, "f_favail": 3}, "inodes"), ({"f_bavail": 9}, "MB free")]
)
def test_a_failure_proves_nothing_when_the_temp_folder_is_full(arena, monkeypatch, disk, cause):
    mount_with(monkeypatch, **disk)
    rows = arena.rows({"a.c": "(", "b.py": "(", "c.py": python_entry("1 / 0")})
    assert [(row.verdict, cause in row.detail) for row in rows] == [("judge_error", True)] * 3


def use_compiler(arena, monkeypatch, script):
    real = shutil.which("cc")
    text = f'#!/bin/sh\ncase "$*" in *-shared*) {script};; esac\nexec {real} "$@"'
    arena.write("prefix/bin/cc", text).chmod(0o755)
    monkeypatch.setenv("PATH", str(arena.folder / "prefix/bin"), prepend=os.pathsep)


def test_a_compiler_that_can_build_nothing_is_the_judges_error(arena, cache, monkeypatch):
    use_compiler(arena, monkeypatch, "echo cannot execute cc1; exit 1")
    [row] = arena.rows({"e.c": FINDS_CAT_IN_C})
    assert row.verdict == "judge_error"
    assert "cannot execute cc1" in row.detail


def test_a_compiler_is_not_charged_for_waiting(arena, cache, monkeypatch):
    use_compiler(arena, monkeypatch, "sleep 2")
    [row] = arena.rows({"e.c": FINDS_CAT_IN_C}, rules={"load_limit_s": 1})
    assert row.verdict == "ok", row.detail


def test_a_compiler_that_waits_for_ever_is_stopped(arena, cache, monkeypatch):
    monkeypatch.setattr("egglob.execution.build.compilation._IDLE_GRACE_S", 0)
    use_compiler(arena, monkeypatch, "sleep 30")
    [row] = arena.rows({"e.c": FINDS_CAT_IN_C}, rules={"load_limit_s": 0.5})
    assert row.verdict == "build_error"
    assert "within 0.5 s" in row.detail


def test_a_bug_in_the_referee_costs_one_attempt(arena, monkeypatch):
    def judge(puzzle, answer, real=game.GAME.judge):
        return real(puzzle, answer) if puzzle.number != 2 else 1 / 0

    monkeypatch.setattr(game.GAME, "judge", judge)
    run = arena.run({"e.py": FINDS_CAT}, grids=[CATS] * 3)
    assert list(run.results().verdict) == ["ok", "judge_error", "ok"]
    assert "ZeroDivisionError" in run.results().detail[1]
    assert "differences: 0" in output("rejudge", "out")


# Each goes on once the test has paused the judge and removed `waiting`.
WAIT = 'fclose(fopen("waiting", "w")); while (!access("waiting", F_OK)) usleep(1000);'
DURING_A_PAUSE = {
    "prints a lot": c_entry(
        f'if (dimension == 4) {{ {WAIT} }} for (int i = 0; i < 60000; i++) printf("%99d\\n", i);'
        "return 0;"
    ),
    "leaves an alarm running": c_entry(f"alarm(2); if (dimension == 4) {{ {WAIT} }} return 0;"),
    "is loading": c_entry("return 0;", f"__attribute__((constructor)) void start() {{ {WAIT} }}"),
}


def test_a_paused_judge_costs_an_entry_nothing(arena):
    rules, judges = {"time_limit_s": 2, "load_limit_s": 2}, []
    with contextlib.ExitStack() as cleanup:
        for what, code in DURING_A_PAUSE.items():  # so that their pauses overlap
            contest = arena.contest({f"{what}.c": code}, grids=[CATS, "X" * 25], rules=rules)
            run = [*EGGLOB, "run", contest, "--out", what, "--no-report"]
            judges.append(judge := cleanup.enter_context(started(run, stdout=subprocess.DEVNULL)))
            note = at_gate(judge)
            judge.send_signal(signal.SIGSTOP)
            note.unlink()
        time.sleep(2.5)
        for judge in judges:
            judge.send_signal(signal.SIGCONT)
        assert [judge.wait(30) for judge in judges] == [0] * len(judges)
    for what in DURING_A_PAUSE:
        assert list(egglob.load(what).results().verdict) == ["ok", "ok"], what
    assert arena.logs("prints a lot")[0].endswith(" 59999\n")


def test_an_alarm_runs_on_in_the_next_call(arena):
    entry = c_entry('printf("%d", alarm(dimension == 4 ? 50 : 0) > 40); return 0;')
    arena.run({"e.c": entry}, grids=[CATS, "X" * 25, CATS])
    assert arena.logs() == ["0", "1", "0"]


def recurses(kilobytes, in_a_thread):
    call = (
        "pthread_t t; pthread_create(&t, 0, go, 0); pthread_join(t, 0);"
        if in_a_thread
        else "go(0);"
    )
    return c_entry(
        f"{call} return 0;",
        "static int down(int k) {"
        " volatile char b[1000]; b[0] = 0; return k ? down(k - 1) + b[0] : 0; }"
        f"static void *go(void *_) {{ return (void *)(long)down({kilobytes}); }}",
    )


@pytest.mark.parametrize("ulimit", [resource.RLIM_INFINITY, 2**20, 2**26])
def test_every_stack_has_8_mb_from_the_start_whatever_the_organisers_ulimit(arena, ulimit):
    if resource.getrlimit(resource.RLIMIT_STACK)[1] != resource.RLIM_INFINITY:
        pytest.skip("the hard limit on the stack is set")
    depths = {"a.c": (7000, False), "b.c": (7000, True), "c.c": (9000, False), "d.c": (9000, True)}
    files = {name: recurses(*how) for name, how in depths.items()}
    # libc notes the limit before any of Python runs, as Python 3.14 itself does.
    body = "pthread_attr_t usual; size_t size; pthread_getattr_default_np(&usual);"
    body += 'pthread_attr_getstacksize(&usual, &size); printf("%zu", size >> 20); return 0;'
    arena.contest(files | {"e.c": c_entry(body)})
    limits = (ulimit, resource.RLIM_INFINITY)
    command(*RUN, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, limits))
    assert list(egglob.load("out").results().verdict) == ["ok", "ok", "crash", "crash", "ok"]
    assert "8" in arena.logs()


def unable_to_raise_a_limit():
    resource.setrlimit(resource.RLIMIT_STACK, (2**21, 2**21))
    jail.drop_privileges()


def test_a_crash_on_a_stack_that_the_judge_could_not_grant_is_the_judges_error(arena):
    arena.contest(
        {"deep.c": recurses(4000, False), "shallow.c": recurses(10, False), "typo.py": "("}
    )
    command(*RUN, status=3, preexec_fn=unable_to_raise_a_limit)
    deep, shallow, typo = egglob.load("out").results().itertuples()
    assert (deep.verdict, shallow.verdict, typo.verdict) == ("judge_error", "ok", "build_error")
    assert "ulimit -H -s" in deep.detail


@needs_sandbox
def test_a_file_system_on_which_landlocks_rules_fail_is_named(arena, monkeypatch):
    def forgetful(sandbox, scratch, _readable, *rest, real=Sandbox.jail, **options):
        return real(sandbox, scratch, [], *rest, **options)

    monkeypatch.setattr(Sandbox, "jail", forgetful)
    [row] = arena.rows({"e.py": FINDS_CAT})
    assert row.verdict == "judge_error"
    assert "Landlock denies" in row.detail
