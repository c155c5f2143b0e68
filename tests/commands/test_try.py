import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

import egglob
from egglob.execution.profiling.profilers import Perf
from egglob.games.registry import game_named, game_names
from egglob.model import PuzzleSequence, Rules
from egglob.results.row import row_of
from helpers import (
    CATS,
    c_entry,
    json_output,
    needs_compiler_for,
    output,
    python_entry,
    skip_outside_ci,
)
from made_up import DICTIONARY, answer, failure, puzzle_of, store_run


def test_it_shows_all_that_was_printed_and_the_board_and_the_verdict(arena):
    arena.write(
        "e.py", python_entry("print(*range(99999), sep='\\n')\nwordsFound[0] = 'SCAT'\nreturn 1")
    )
    words = arena.write("words.txt", "cat\nscat")
    shown = output("try", "e.py", "CATS", "XXXX", "XXXX XXXX", "--dictionary", words, status=1)
    assert shown.startswith("\n".join(map(str, range(99999))))
    for part in ("Verdict: illegal_word", "C  A  T  S", "SCAT: no C is adjacent"):
        assert part in shown


@pytest.mark.parametrize("game", game_names())
def test_each_game_rolls_a_puzzle_that_can_be_given_back(game):
    starter = game_named(game).starters / "starter.py"
    rolled = json_output("try", starter)
    again = egglob.try_entry(starter, game_named(game).as_written(rolled["grid"])).row
    assert (again["grid"], again["word_points"]) == (rolled["grid"], rolled["word_points"])
    assert rolled["word_points"] > 0


def test_an_unfinished_line_outlasts_a_timeout(arena):
    arena.write("e.py", python_entry("print('thinking', end='')\ntime.sleep(9)"))
    assert egglob.try_entry("e.py", time_limit_s=0.2).log == "thinking"


def test_it_does_not_wait_for_pandas():
    tries = (
        "import sys, egglob.cli as cli; cli.app(['try', 'builtin:as-dealt'], standalone_mode=False)"
    )
    subprocess.run(
        [sys.executable, "-c", f"{tries}; sys.exit('pandas' in sys.modules)"], check=True
    )


@pytest.mark.parametrize("rounding", ["exact", "floor"])
def test_its_row_is_that_of_the_results(tmp_path, rounding):
    played = [answer("CAT", ms=0.6), answer("SCAT", ms=9), failure("crash"), failure("build_error")]
    rules = {"ms_per_point": 0.2, "time_rounding": rounding}
    stored = json_output("results", store_run(tmp_path, {"e": played}, **rules))
    puzzles = [puzzle_of(CATS, DICTIONARY, number) for number in range(1, 5)]
    pairs = zip(puzzles, played, strict=True)
    main = PuzzleSequence("main", tuple(puzzles))
    assert [row_of("e", main, p, attempt(p), Rules(**rules)) for p, attempt in pairs] == stored


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"puzzle": "boards.txt"}, "boards.txt: no such file"),
        ({"puzzle": CATS, "size": 5}, "not both"),
        ({"puzzles": "3-99"}, "from 1 to 48"),
        ({"size": 9}, "sizes has 9"),
        ({"sanitize": True, "profile": True}, "--sanitize or --profile"),
    ],
)
def test_a_bad_request_is_named(options, cause):
    with pytest.raises(egglob.InputError, match=cause):
        egglob.try_entry("builtin:as-dealt", **options)


def repeated(text):
    """What the last command in the text finds."""
    command = shlex.split(re.findall(r"egglob try .*", text)[-1])
    return json.loads(output(*command[1:], "--format", "json", status=1))


def test_a_failure_in_check_or_compare_ends_with_a_command_that_repeats_it(arena):
    fails = """
        privStorage[0] += 1
        if privStorage[0] == int(os.environ["EGGLOB_SEED"]) + int(os.environ["EGGLOB_PARAM_AT"]):
            raise ValueError(bytes(puzzle))
        return 0"""
    entry = arena.write("it's mine.py", python_entry(fails))
    found = egglob.check(entry, params={"at": 6})
    assert [fault.command.split("--cases ")[1][:4] for fault in found.faults] == ["1-7 ", "8-14"]
    assert repeated(str(found))["detail"] == found.faults[-1].detail

    contest = arena.contest(grids=[CATS] * 3)
    found = egglob.compare(
        entry, entry, contest=contest, repeat=2, old_params={"at": 9}, new_params={"at": 1}
    )
    assert "--puzzles 1-3 " in str(found)
    assert (repeated(str(found))["puzzle"], repeated(str(found))["verdict"]) == (3, "crash")


@pytest.mark.parametrize(
    ("ending", "body", "fault"),
    [
        ("c", "char *p = malloc(4); p[dimension] = 1; return p[0];", "heap-buffer-overflow"),
        ("c", "return 2147483647 + (int)dimension;", "signed integer overflow"),
        ("cpp", "try { throw 1; } catch (int) {} return *(char *)dictionary[0] = 0;", "SEGV"),
    ],
)
def test_the_sanitizers_name_the_line(arena, ending, body, fault):
    needs_compiler_for(f"e.{ending}")
    body = f'printf("a: runtime error: b"); {body}'
    code = c_entry(body).replace("#define _GNU_SOURCE\n", "")
    arena.write(f"my dir/src/my e.{ending}", code)
    tried = egglob.try_entry("my dir", sanitize=True)
    found = tried.row
    assert tried.log == "a: runtime error: b"
    line = code.splitlines().index(body) + 1
    assert re.match(rf"src/my e\.{ending}:{line}: .*{fault}", found["detail"])
    assert (found["verdict"], found["sandbox"]) == (
        "crash",
        egglob.try_entry("builtin:as-dealt").row["sandbox"],
    )


def test_check_with_the_sanitizers_passes_a_sound_entry_and_finds_a_silent_fault(arena):
    needs_compiler_for("e.c")
    assert egglob.check("builtin:hill-climber", params={"swaps": 1}, sanitize=True).ok
    arena.write("e.c", c_entry("volatile char *p = malloc(7); p[dimension] = 1; return 0;"))
    [fault] = egglob.check("e.c", sanitize=True).faults
    assert repeated(fault.command)["detail"] == fault.detail


def test_the_sanitizers_work_where_libasan_is_a_linker_script(arena, monkeypatch):
    cc = shutil.which("cc")
    real = subprocess.check_output([cc, "-print-file-name=libasan.so"], text=True).strip()
    script = arena.write("prefix/lib/libasan.so", f"INPUT ( {os.path.realpath(real)} )")
    arena.write("prefix/bin/cc", f'#!/bin/sh\nexec {cc} -B{script.parent} "$@"').chmod(0o755)
    monkeypatch.setenv("PATH", str(arena.folder / "prefix/bin"), prepend=os.pathsep)
    arena.write("e.c", c_entry("volatile char *p = malloc(3); p[dimension] = 2; return 0;"))
    assert "heap-buffer-overflow" in egglob.try_entry("e.c", sanitize=True).row["detail"]


HOT_C = c_entry(
    "hot(); mild(); return 0;",
    "#define SPIN(n) for (volatile long i = 0; i < n; i++);\n"
    "static void hot(void) { SPIN(30000000) }\nstatic void mild(void) { SPIN(3000000) }",
)


def test_a_python_profile_has_only_the_entrys_own_functions(arena):
    top = "import json\ndef hot():\n    for _ in range(300000): pass"
    found = egglob.try_entry(
        arena.write("e.py", python_entry("json.dumps(hot())\nreturn 0", top)), profile=True
    )
    assert [(spot.function, spot.calls) for spot in found.profile] == [
        ("hot (e.py:3)", 1),
        ("Boggle (e.py:5)", 1),
    ]


@pytest.mark.parametrize("tool", ["perf", "valgrind"])
def test_a_native_profile_has_the_hottest_first(arena, monkeypatch, caplog, tool):
    needs_compiler_for("e.c")
    if not shutil.which(tool):
        skip_outside_ci(f"{tool} is not installed")
    if tool == "valgrind":
        monkeypatch.setattr(Perf, "refusal", lambda: "no")
    elif Perf.refusal():
        pytest.skip("this kernel does not allow perf")
    entry, sandbox = arena.write("e.c", HOT_C), "off" if tool == "valgrind" else None
    for mode in [None, "auto"] if tool == "valgrind" else []:
        with pytest.raises(egglob.InputError, match="valgrind can't run an entry confined"):
            egglob.try_entry(entry, profile=True, sandbox=mode)
    found = egglob.try_entry(entry, profile=True, sandbox=sandbox)
    assert [spot.function for spot in found.profile][:2] == ["hot", "mild"]
    assert f"by {tool}" in str(found)
    assert ("unconfined" in caplog.text) == (tool == "valgrind")


def test_without_a_profiler_it_says_how_to_install_one(arena, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(egglob.InputError, match="apt-get install linux-perf"):
        egglob.try_entry(arena.write("e.c", HOT_C), profile=True)
