"""The competitor's commands, and a final, under relative scoring."""

import math

import pytest

import clock
import egglob
from helpers import CATS, FINDS_CAT, FINDS_CATS, SOON, python_entry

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
