import os
import re
import shutil
import subprocess

import pytest

from egglob import InputError
from helpers import CATS, EGGLOB, FINDS_CAT, c_entry, needs_sandbox, output, python_entry
from made_up import answer, store_run


@pytest.fixture
def run(tmp_path):
    played = {
        "a": [
            answer("CAT", grid="CAXXTSXXXXXXXXXX", log="thinking\n"),
            answer("SCAT", "ACT", "dog"),
        ]
    }
    return store_run(tmp_path, played)


def test_it_shows_the_boards_the_missed_words_and_the_log(run):
    text = output("explain", run, "a", 1)
    assert "C  A  T  S      C  A  X  X" in text
    assert "Missed: ACT (1), CAST (1), CATS (1), SCAT (1)" in text
    assert "Log:\n  thinking" in text


def test_it_gives_every_offence_its_reason(run):
    text = output("explain", run, "a", 2)
    assert "Score -15,000.00" in text
    assert (
        "  SCAT: no C is adjacent to the end of S\n  ACT: no T is adjacent to the end of AC" in text
    )
    assert "dog: it is not from the dictionary" in text


@pytest.mark.parametrize(
    ("puzzle", "word", "shown"),
    [
        (1, "cat", "CAT: claimed, worth 1\n1  2  .  .\n3  .  .  ."),
        (1, "scat", "SCAT: not claimed, worth 1\n2  3  .  .\n4  1  .  ."),
        (2, "cast", "CAST: no S is adjacent to the end of CA"),
    ],
)
def test_a_words_path(run, puzzle, word, shown):
    assert shown in output("explain", run, "a", puzzle, "--word", word)


def test_a_wrong_entry_or_puzzle_is_named(run):
    with pytest.raises(InputError, match="has no entry 'aa'; did you mean 'a'"):
        output("explain", run, "aa", 1)
    with pytest.raises(InputError, match="no puzzle 3; they go from 1 to 2"):
        output("explain", run, "a", 3)


def replay(arena, files, which, typed=""):
    """Run one of the printed commands in a shell. The entry fails on its process's third call."""
    sequences = [{"name": "a", "puzzles": [CATS]}, {"name": "b", "puzzles": [CATS] * 4}]
    [name] = files
    arena.run(
        files, sequences=sequences, entries=[{"name": "it's $HOME", "path": name}], out="my run"
    )
    os.remove(name)  # noqa: PTH107 - the stored source is what runs
    text = output("explain", "my run", "it's $HOME", 4)
    command = [line for line in text.splitlines() if "egglob replay" in line][which]
    done = subprocess.run(
        command, shell=True, input=typed, capture_output=True, text=True, timeout=120
    )
    return done.stdout + done.stderr


THIRD_CALL_PY = {"e.py": python_entry("privStorage[0] += 1\nassert privStorage[0] < 3\nreturn 0")}
THIRD_CALL_C = {
    "e.c": c_entry("char *calls = privStorage;\nif (++*calls == 3) abort();\nreturn 0;")
}


def test_the_replay_fails_as_the_run_did(arena):
    shown = replay(arena, THIRD_CALL_PY, 0)
    assert "unconfined" not in shown
    assert "puzzle 2: ok: 0 word points\npuzzle 3: ok" in shown
    assert shown.endswith("AssertionError\n")
    assert "differs" not in shown


def test_the_replay_has_a_time_limit_and_imports_nothing_from_the_working_folder(arena, capfd):
    run = arena.run({"e.py": python_entry("time.sleep(60)")}, rules={"time_limit_s": 0.3})
    assert run.replay("e", 1) == "timeout"
    arena.write("helper.py", "")
    assert (
        run.replay("e", 1, source=arena.write("fix.py", f"import helper\n{FINDS_CAT}"))
        == "build_error"
    )
    assert "No module named 'helper'" in capfd.readouterr().err


@needs_sandbox
def test_the_replay_is_confined_and_a_debugger_needs_the_sandbox_off(arena):
    run = arena.run({"e.py": python_entry(f"open({str(arena.folder / 'new')!r}, 'w')\nreturn 0")})
    assert run.replay("e", 1) == "crash"
    for mode in (None, "auto"):
        with pytest.raises(InputError, match="a debugger can't run an entry confined"):
            run.replay("e", 1, pdb=True, sandbox=mode)
    assert not (arena.folder / "new").exists()
    assert run.replay("e", 1, sandbox="off") == "ok"


def test_the_replay_says_when_its_verdict_differs(arena, capfd):
    run = arena.run({"e.py": FINDS_CAT})
    assert run.replay("e", 1, source=arena.write("fix.c", c_entry("abort();"))) == "crash"
    assert re.search(
        "crash: killed by SIGABRT.* differs from the stored verdict, ok", capfd.readouterr().err
    )


def test_the_replay_stops_in_pdb_at_the_exception_and_with_step_at_the_call_too(arena):
    ask = "p 'calls', privStorage[0]\n"
    assert "('calls', 3)" in replay(arena, THIRD_CALL_PY, 1, typed=f"{ask}quit\n")
    both = [*EGGLOB, "replay", "--sandbox=off", "--pdb", "--step", "my run", "it's $HOME", "4"]
    done = subprocess.run(both, input=f"{ask}c\n{ask}q\n", capture_output=True, text=True)
    assert re.findall(r"'calls', (\d)", done.stdout) == ["2", "3"]


@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
def test_the_replay_stops_in_gdb_at_that_puzzle(arena):
    shown = replay(arena, THIRD_CALL_C, 1, typed="p (int)*(char *)privStorage\ncontinue\nquit\n")
    assert "char *calls = privStorage;" in shown
    assert "$1 = 2" in shown
    assert "SIGABRT" in shown
