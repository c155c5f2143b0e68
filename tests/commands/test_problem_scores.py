"""Every command on a problem whose value is its instance times its answer, and lower is better."""

import math

import pytest
import yaml

import egglob
from helpers import output

PROBLEM = """
objective = "min"

def score(instance, output):
    return int(instance) * int(output)

def generate(size, seed):
    return str(size + seed % 7)
"""
FILES = {"small.txt": 1, "large.txt": 1000}
GENERATED = [{"generate": {"count": 6, "sizes": [10], "seed": 1}}]
ENTRIES = {
    "steady.py": "print(4)",
    # Far worse on the small puzzle, and a little better on the large one.
    "lopsided.py": "print(16 if int(input()) == 1 else 3)",
    "wrong.py": "print('many')",
}


def write_contest(arena, puzzles=None, scoring="relative", **keys):
    for name, text in (ENTRIES | FILES | {"problem/problem.py": PROBLEM}).items():
        arena.write(name, str(text))
    contest = {
        "game": "./problem",
        "rules": {"time_limit_s": 10, "scoring": scoring},
        "entries": list(ENTRIES),
        "puzzles": puzzles or [{"files": name} for name in FILES],
    }
    given = {key: value for key, value in (contest | keys).items() if value is not None}
    return arena.write("contest.yaml", yaml.safe_dump(given))


@pytest.mark.parametrize(
    ("scoring", "expected"),
    [
        ("relative", [["steady", 100 + 75], ["lopsided", 25 + 100], ["wrong", 0]]),
        ("total", [["lopsided", -3016], ["steady", -4004], ["wrong", -2 * (16 + 4000)]]),
    ],
)
def test_the_contest_and_compare_weigh_puzzles_alike(arena, scoring, expected):
    contest = write_contest(arena, scoring=scoring)
    run = egglob.run(contest, "out")
    assert run.leaderboard()[["entry", "score"]].values.tolist() == expected
    assert run.leaderboard(relative=True).set_index("entry")["relative"]["steady"] == 87.5
    (winner, most), (second, less), _ = expected
    assert egglob.compare(f"{second}.py", f"{winner}.py", contest=contest).change == most - less
    alone = [egglob.score(f"{name}.py", contest=contest).score for name, _ in expected]
    assert alone[0] > alone[1] > alone[2]


def test_alone_an_entry_goes_by_the_best_known_where_there_is_one(arena):
    puzzles = [{"files": "small.txt", "best_known": 2}, {"files": "large.txt"}]
    found = egglob.score("steady.py", contest=write_contest(arena, puzzles))
    assert [row["value"] for row in found.rows] == [4, 4000]
    assert found.score == pytest.approx(50 - 100 * math.log(4000))


def test_a_failure_under_a_total_is_a_short_number(arena):
    found = egglob.score("wrong.py", contest=write_contest(arena, scoring="total"))
    assert str(found).splitlines()[0] == "-8e+100"
    assert [row["score"] for row in found.rows] == [None, None]


def test_a_file_is_named_once_and_repeated_alone(arena):
    contest = write_contest(arena)
    report = egglob.run(contest, "out").report()
    assert output("explain", "out", "steady", 2).count("large.txt") == 1
    [_, only_set] = report.with_name("puzzle-sets.csv").read_text().splitlines()
    assert only_set.startswith("1,2,")
    compared = str(egglob.compare("steady.py", "wrong.py", contest=contest))
    assert "puzzle 2 (large.txt): bad_output" in compared
    assert "--puzzles 2 " in compared


@pytest.mark.parametrize("scoring", ["relative", "total"])
def test_tuning_finds_the_least_legal_answer(arena, scoring):
    contest = write_contest(arena, GENERATED, scoring)
    arena.write("e.py", "import os\nprint(os.environ.get('EGGLOB_PARAM_ANSWER', 8))")
    found = egglob.tune("e.py", {"answer": ["9", "none", "2"]}, contest=contest)
    assert str(found.best["answer"]) == "2"
    assert found.confirmed


def test_until_sure_allows_for_unseen_losses_above_the_value(arena):
    contest = write_contest(arena, GENERATED)
    arena.write("better.py", "print(1)")
    found = egglob.compare("steady.py", "better.py", contest=contest, until_sure=True)
    assert found.conclusion == "better"
    change, low, high = (found.overall[f"word_points_{end}"] for end in ("change", "low", "high"))
    assert high - change > change - low


def test_grades_go_by_the_values(arena):
    arena.write("class.csv", "id,name\nsteady,Ann\nlopsided,Bo\nwrong,Cy\n")
    egglob.run(write_contest(arena, roster="class.csv"), "out")
    lines = output("leaderboard", "out", "--format", "gradebook", "--relative").splitlines()
    assert [float(line.split(",")[-1]) for line in lines[1:]] == [87.5, 62.5, 0]
