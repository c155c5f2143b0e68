"""The command as a whole, and the formats that it has stored."""

import logging
import os
import pty
import subprocess
import sys
from dataclasses import replace

import pytest

import egglob
from egglob.commands import demo
from helpers import EGGLOB, FINDS_CAT, command, output

HEAVY = {"pandas", "matplotlib", "numba", "numpy", "dask", "distributed", "scipy", "pydantic"}


@pytest.mark.parametrize(
    "arguments",
    [["-m", "egglob", "--help"], ["-c", "import egglob.pytest_plugin"]],
    ids=["help", "plugin"],
)
def test_nothing_heavy_is_imported(arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "egglob" in imported
    assert imported & HEAVY == set()


@pytest.mark.parametrize("game", ["boggle", "ladder"])
def test_init_writes_a_contest_that_runs_as_it_is(arena, game):
    output("init", "my contest", "--game", game)
    assert "reference" in output("run", "my contest/contest.yaml", "--no-report")
    assert set(egglob.load("my contest/runs/contest").results().verdict) == {"ok"}
    with pytest.raises(egglob.InputError, match="exists already"):
        output("init", "my contest")


def test_data_goes_to_stdout_and_plain_progress_to_stderr(arena):
    arena.contest({"a.py": FINDS_CAT, "broken.py": "("})
    done = command("run", "contest.yaml", "--out", "out")
    assert done.stdout == output("leaderboard", "out")
    assert "[1/2] a, puzzle 1: 1 word point in" in done.stderr
    assert "SyntaxError" in done.stderr
    assert "\x1b" not in done.stderr
    assert (arena.folder / "out/report/index.html").exists()


def test_a_terminal_gets_a_bar(arena):
    arena.contest({"[red]x.py": FINDS_CAT})
    screen, terminal = pty.openpty()
    arguments = [*EGGLOB, "run", "contest.yaml", "--no-report"]
    subprocess.run(
        arguments, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    )
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert "━" in shown
    assert "[red]x" in shown
    assert "word points in" not in shown


def test_exit_statuses(arena):
    assert "there is no run here" in command("leaderboard", "nowhere", status=2).stderr
    arena.write("file", "")
    contest = arena.contest({"a.py": FINDS_CAT})
    no_cache = os.environ | {"EGGLOB_CACHE_DIR": str(arena.folder / "file")}
    assert "the judge failed" in command("run", contest, status=3, env=no_cache).stderr


def test_without_a_compiler_the_demo_runs_the_python_entries_and_says_so(
    arena, monkeypatch, caplog
):
    def with_dear_time(path, real=demo.read_contest):
        plan = real(path)
        return replace(plan, rules=replace(plan.rules, ms_per_point=0.01))

    monkeypatch.setattr(demo, "read_contest", with_dear_time)
    monkeypatch.setenv("PATH", str(arena.folder))
    with caplog.at_level(logging.INFO, "egglob"):
        output("demo", "--out", "out", "--no-report")
    assert "left out hill-climber" in caplog.text
    assert "apt-get install g++" in caplog.text
    rows = egglob.load("out").results()
    assert (set(rows.entry), set(rows.verdict)) == ({"reference", "as-dealt"}, {"ok"})
    assert set(rows.dimension) == {4, 5, 6, 7}


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import egglob.execution.worker.program", "typing enum collections pathlib re"),
        ("import egglob.cli; egglob.load", "scipy matplotlib egglob.judging egglob.entries"),
        ("import egglob.cli; egglob.run", "scipy matplotlib"),
    ],
    ids=["a worker", "reading a run", "holding one"],
)
def test_a_step_imports_nothing_heavy_that_it_does_not_need(code, unwanted):
    """Without site, since an installed package may import anything as Python starts."""
    script = f"import sys; sys.path[:] = {sys.path!r}; {code}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-S", "-c", script], capture_output=True, check=True)
    assert not set(unwanted.split()) & set(done.stdout.decode().split())
