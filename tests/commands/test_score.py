import subprocess
import sys
import textwrap
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest import mock

import pytest

import egglob
from egglob.contest import planner
from egglob.execution.build.compilation import Compilation
from egglob.execution.cores import usable_cores
from helpers import CATS, FINDS_CAT, FINDS_CATS, c_entry, json_output, output, python_entry
from manual import blocks, text_of

FREE_TIME = {"ms_per_point": 1e6}
BY_PARAM = python_entry("wordsFound[:2] = 'CAT', 'CATS'\nreturn int(os.environ['EGGLOB_PARAM_N'])")


def test_it_is_the_contests_total_and_says_where_points_were_lost(arena):
    run = arena.run({"e.py": FINDS_CAT}, grids=[CATS, CATS + "X" * 9], rules=FREE_TIME)
    found = json_output("score", "e.py", "--contest", "contest.yaml")
    assert found["score"] == pytest.approx(run.leaderboard().score[0], abs=1e-3)
    assert found["ok"] is True
    assert found["failures"] == 0
    assert found["time_ms"] > 0
    assert "Size 5: 1 word point, less 0.00 for" in found["feedback"]
    assert found["feedback"].splitlines()[-1].startswith("Missed: CATS")
    assert [row["word_points"] for row in found["puzzles"]] == [1, 1]
    assert [*found["puzzles"][0]] == [*run.results()]
    total, table, feedback = output("score", "e.py", "--contest", "out").split("\n\n")
    assert total == "2.00"
    assert [line.split()[:4] for line in table.splitlines()[2:]] == [
        ["1", "4", "ok", "1"],
        ["2", "5", "ok", "1"],
    ]
    assert feedback.startswith("In all: 2 word points")


@pytest.mark.skipif(len(usable_cores()) < 2, reason="it takes two cores")
def test_jobs_play_side_by_side_and_count_up_to_the_first_timeout_in_order(arena):
    body = "time.sleep({5: 0.3, 6: 9}.get(dimension, 0))\nwordsFound[0] = 'CAT'\nreturn 1"
    grids = [CATS + "X" * more for more in (9, 9, 9, 9, 20, 0, 0, 0)]
    rules = FREE_TIME | {"time_limit_s": 0.8}
    contest = arena.contest({"e.py": python_entry(body)}, grids=grids, rules=rules)
    found = egglob.score("e.py", contest=contest, jobs=2)
    assert list(found.puzzles.verdict) == ["ok"] * 4 + ["timeout"]  # though that came sooner
    assert found.failures == 4
    assert list(found.puzzles.puzzle[found.puzzles.load_ms > 0]) == [1, 5]  # two processes


def test_each_bad_candidate_scores_below_the_worst_that_works(arena):
    rules = {"ms_per_point": 1e-8, "penalty": 0, "time_limit_s": 0.2}
    contest = arena.contest(grids=[CATS, CATS + "X" * 9, CATS], rules=rules)
    candidates = {  # best first
        "slow.py": (python_entry("time.sleep(0.05)\nreturn 0"), 0, "In all: 0 word points"),
        "once.py": (python_entry("print('hi')\nreturn 0 // (5 - dimension)"), 1, "printed:\n  hi"),
        "hangs.py": (
            python_entry("time.sleep(9 * (dimension - 4))\nreturn 0"),
            2,
            "the rest count as failed too (1)",
        ),
        "cheats.py": (
            python_entry("wordsFound[0] = 'DOG'\nreturn 1"),
            3,
            "and 2 more:\n  wordsFound[0]",
        ),
        "broken.py": ("(", 3, "It did not build"),
    }
    scores = []
    for name, (code, failures, said) in candidates.items():
        found = egglob.score(arena.write(name, code), contest=contest)
        assert (found.failures, found.ok) == (failures, not failures)
        assert said in found.feedback
        scores.append(found.score)
    assert scores == sorted(set(scores), reverse=True)
    for unreadable in (arena.write("e.zip", "no zip"), arena.write("e/entry.yaml", "[").parent):
        assert json_output("score", unreadable, "--contest", contest)["score"] == scores[-1]


def test_the_callers_own_mistakes_are_raised(arena, monkeypatch):
    contest = arena.contest({"e.pas": "library e;"})
    with pytest.raises(egglob.InputError, match=r"none\.c: no such file"):
        egglob.score("none.c", contest=contest)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(egglob.JudgeError, match="is not installed"):
        egglob.score("e.pas", contest=contest)


def test_threads_share_one_plan_until_its_files_change(arena):
    contest = arena.contest({"e.py": BY_PARAM}, rules=FREE_TIME)
    with mock.patch.object(planner, "Planner", wraps=planner.Planner) as reads:
        with ThreadPoolExecutor(4) as pool:
            found = pool.map(
                lambda n: egglob.score("e.py", contest=contest, params={"n": n % 3}), range(8)
            )
        assert [round(result.score) for result in found] == [0, 1, 2, 0, 1, 2, 0, 1]
        assert egglob.score(arena.write("new.py", FINDS_CATS), contest=contest).ok
        assert reads.call_count == 1
    arena.write("words.txt", "CAT")
    assert not egglob.score("new.py", contest=contest).ok


def test_a_search_of_params_builds_once(arena):
    contest = arena.contest({"e.c": c_entry('return !getenv("EGGLOB_PARAM_N");')})
    assert egglob.score("e.c", contest=contest, params={"n": 1}).ok
    with mock.patch.object(Compilation, "run", side_effect=AssertionError):
        assert egglob.score("e.c", contest=contest, params={"n": 2}).ok


SEARCH = """
    import glob, multiprocessing, os, pathlib, psutil, egglob

    def score(n):
        pathlib.Path(f"{n}.py").write_text(f"def Boggle(*_): return 0 // {n}")
        return egglob.score(f"{n}.py", contest="contest.yaml").ok

    assert [score(n) for n in (0, 1, 1)] == [False, True, True]
    assert not psutil.Process().children() + glob.glob("tmp/*")
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert all(pool.map(score, range(1, 5)))
"""


def test_a_search_leaves_nothing_behind_even_from_forked_workers(arena, monkeypatch):
    arena.contest()
    (arena.folder / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(arena.folder / "tmp"))
    monkeypatch.setenv("EGGLOB_CACHE_DIR", str(arena.folder / "cache"))
    subprocess.run([sys.executable, "-c", textwrap.dedent(SEARCH)], check=True)
    assert list(arena.folder.glob("tmp/*")) == []


def test_a_search_keeps_its_builds_within_the_caches_bound(arena, cache, monkeypatch):
    monkeypatch.setattr("egglob.execution.build.eviction._EVERY_S", 0)
    monkeypatch.setattr("egglob.execution.build.eviction.MOST_BUILDS", 3)
    contest = arena.contest()
    for number in range(8):
        assert egglob.score(arena.write("e.py", f"{FINDS_CAT}# {number}"), contest=contest).ok
    assert 1 <= len(list(cache.glob("builds/*/sources/e.py"))) <= 3


def test_the_manuals_evaluator_keeps_every_candidate_in_order_above_an_error(arena):
    arena.contest(rules={"ms_per_point": 1e-3}).rename("practice.yaml")
    # The fields of OpenEvolve 0.4's class, which is too large a thing to install for this.
    theirs = SimpleNamespace(EvaluationResult=namedtuple("Result", "metrics artifacts"))
    names = {"__file__": str(arena.folder / "evaluator.py")}
    with mock.patch.dict(sys.modules, {"openevolve.evaluation_result": theirs}):
        exec(blocks(text_of("commands.md", "score"), "python")[0], names)
    codes = [FINDS_CAT, python_entry("time.sleep(0.1)\nreturn 0"), python_entry("return -1"), "("]
    found = [names["evaluate"](str(arena.write("e.py", code))) for code in codes]
    fitness = [result.metrics["combined_score"] for result in found]
    assert fitness == sorted({*fitness, 0}, reverse=True)[:-1]
    assert found[-1].artifacts["feedback"].startswith("It did not build")
