"""The competitor's commands, and a final, under relative scoring."""

import math

import pytest

import clock
import egglob
from helpers import CATS, FINDS_CAT, FINDS_CATS, SOON, commit, git, python_entry

RELATIVE = {"scoring": "relative"}


def test_one_entry_alone_goes_by_the_logarithm_and_a_failure_is_lowest(arena):
    files = {
        "two.py": FINDS_CATS,
        "none.py": python_entry("return 0"),
        "bad.py": python_entry("1/0"),
    }
    contest = arena.contest(files, grids=[CATS] * 2, rules=RELATIVE)
    two, none, bad = (egglob.score(name, contest=contest) for name in files)
    assert two.score == pytest.approx(2 * 100 * math.log(2))
    assert two.score > none.score > bad.score
    assert none.rows[0]["score"] > bad.rows[0]["score"]
    tried = str(egglob.try_entry("two.py", contest=contest))
    assert "2 word points, in " in tried
    assert "Score" not in tried


def test_a_baseline_is_compared_by_shares(arena):
    contest = arena.contest(
        {"one.py": FINDS_CAT, "two.py": FINDS_CATS}, grids=[CATS] * 6, rules=RELATIVE
    )
    egglob.save_baseline("two.py", "baseline.json", contest=contest)
    found = egglob.compare("baseline.json", "one.py", repeat=2)
    assert (found.conclusion, found.change) == ("worse", -300)


def test_a_final_has_its_own_best(arena):
    early = python_entry("wordsFound[:2] = 'CAT', 'CATS'\nreturn 2 if dimension == 4 else 1")
    late = python_entry("wordsFound[:2] = 'CAT', 'CATS'\nreturn 1 if dimension == 4 else 2")
    sequences = [
        {"name": "practice", "secret": False, "puzzles": [CATS]},
        {"name": "final", "final": True, "puzzles": ["CATSX" + "X" * 20]},
    ]
    arena.run(
        {"early.py": early, "late.py": late}, closes=SOON, sequences=sequences, rules=RELATIVE
    )
    clock.go_past(SOON)
    run = egglob.run("contest.yaml", "out")
    assert run.results()["score"].tolist() == [100, 50, 50, 100]
    assert run.leaderboard()[["entry", "score", "provisional_rank"]].values.tolist() == [
        ["late", 100, 2],
        ["early", 50, 1],
    ]


def test_history_takes_the_best_of_all_versions(arena):
    git("init", "-q")
    contest = arena.contest(grids=[CATS] * 6, rules=RELATIVE)
    versions = {"None": python_entry("return 0"), "One": FINDS_CAT, "Two": FINDS_CATS}
    for subject, code in (versions | {"Back": FINDS_CAT + "# again\n"}).items():
        commit(arena, subject, {"e.py": code})
    found = egglob.history("e.py", contest=contest)
    assert found.commits["score"].tolist() == [0, 300, 600, 300]
    assert found.commits["change"].tolist()[1:] == [300, 300, -300]
    assert set(found.furthest["best_value"]) == {2}


def test_tuning_prefers_any_answer_to_a_failure(arena):
    body = """
        count = int(os.environ.get("EGGLOB_PARAM_COUNT", 0))
        wordsFound[:2] = "CAT", "CATS"
        return count"""
    grids = [CATS[:-1] + letter for letter in "BDEFGHIJKL"]
    contest = arena.contest({"e.py": python_entry(body)}, grids=grids, rules=RELATIVE)
    assert egglob.tune("e.py", {"count": [-1, 0]}, contest=contest).best == {"count": 0}
    found = egglob.tune("e.py", {"count": [1, 2]}, contest=contest)
    assert (found.best, found.check.change) == ({"count": 2}, 500)
