"""A competitor's commands, and the standings, on a problem."""

import re
from pathlib import Path

import pytest

import egglob
from egglob.errors import InputError
from egglob.pytest_plugin import Judge
from helpers import blank_charts, called, needs_sandbox, output
from problems import PICK, problem_contest

pytestmark = [needs_sandbox, blank_charts]


def test_a_competitor_needs_only_the_folder(arena):
    problem_contest(arena)
    arena.write("wrong.py", "print(0)")
    assert egglob.try_entry("least.py", puzzle="in/a.txt", game="pick").row["value"] == 10
    assert egglob.try_entry("least.py", game="./pick/", size=7).row["dimension"] == 7
    assert egglob.check("least.py", game="pick").ok
    [fault, *_] = egglob.check("wrong.py", game="pick").faults
    assert "'0' is not on offer" in output(*fault.command.split()[1:], status=1)
    assert len(egglob.score("least.py", game="pick").puzzles) == 20


def test_a_test_finds_a_problem_from_its_own_folder(arena, monkeypatch):
    problem_contest(arena)
    assert egglob.check("least.py", game=Path("pick")).ok
    monkeypatch.chdir("in")
    Judge(arena.folder, saving=False).assert_legal("least.py", game="./pick")


def test_one_file_is_tried_by_a_contests_rules(arena):
    contest = problem_contest(arena, rules={"scoring": "total"})
    arena.write("other.txt", "9 7\n")
    assert egglob.try_entry("least.py", puzzle="other.txt", contest=contest).row["score"] == -7


def test_a_problem_without_a_generator_says_what_can_be_played(arena):
    problem_contest(arena, code=PICK.replace("def generate", "def unused"))
    for command in (egglob.score, egglob.try_entry):
        with pytest.raises(InputError, match=r"^problem\.py has no `generate`.*try ENTRY FILE"):
            command("least.py", game="pick")


def test_without_a_generator_until_sure_finds_what_a_plain_comparison_does(arena):
    losses = [2, 9, 4, 12, 1, 7]
    instances = {f"in/{n}.txt": f"{100 + loss} 100\n" for n, loss in enumerate(losses)}
    code = PICK.replace("def generate", "def unused")
    contest = problem_contest(arena, code=code, instances=instances)
    plain, sure = (
        egglob.compare("least.py", "first.py", contest=contest, until_sure=until_sure)
        for until_sure in (False, True)
    )
    assert (sure.conclusion, sure.interval) == ("worse", plain.interval)


def test_tiny_totals_are_told_apart_and_shown(arena):
    instances = {f"in/{n}.txt": f"{n + 1}e-12 {n}e-12\n" for n in range(1, 6)}
    contest = problem_contest(arena, instances=instances, rules={"scoring": "total"})
    assert list(egglob.run(contest, "out").leaderboard()["rank"]) == [1, 2]
    assert " -0.000000000015 " in output("leaderboard", "out")
    assert float(output("score", "least.py", "--contest", contest).split()[0]) == -15e-12
    compared = str(egglob.compare("least.py", "first.py", contest=contest))
    assert "the score changed by -0.000000000005 " in compared
    assert "Worst puzzles" in compared


def test_a_season_of_two_problems_says_so(arena):
    egglob.run(problem_contest(arena), "one")
    egglob.run(problem_contest(arena, code=PICK.replace('"min"', '"max"')), "two")
    assert "of different games" in called("leaderboard", "one", "two").stderr


def test_junit_names_no_secret_puzzle(arena):
    sequences = [{"name": "hidden", "secret": True, "puzzles": [{"files": "in/*"}]}]
    contest = problem_contest(arena, sequences=sequences)
    arena.write("wrong.py", "print(input())")
    command = ("compare", "least.py", "wrong.py", "--contest", contest, "--format", "junit")
    assert "puzzle 1: bad_output" in (printed := output(*command, status=1))
    assert not re.search(r"a\.txt|20 10 40", printed)


def test_a_problem_of_files_alone_is_compared_and_tuned_on_those(arena):
    instances = {f"in/{n}.txt": f"{n + 20} {n} {n + 40}\n" for n in range(1, 13)}
    code = PICK.replace("def generate", "def unused")
    contest = problem_contest(arena, code=code, instances=instances)
    found = egglob.compare("least.py", "first.py", contest=contest, until_sure=True)
    assert found.conclusion == "worse"
    assert egglob.compare("least.py", "least.py", contest=contest, until_sure=True).ok
    arena.write("nth.py", "import os; print(input().split()[int(os.getenv('EGGLOB_PARAM_N', 0))])")
    printed = output("tune", "nth.py", "--contest", contest, "--param", "n=0,1,2", "--trials", 3)
    assert "Best: --param n=1" in printed


def test_check_shows_no_secret_puzzle(arena):
    sequences = [{"name": "hidden", "secret": True, "puzzles": [{"files": "in/*"}]}]
    checked = egglob.check("least.py", contest=problem_contest(arena, sequences=sequences))
    assert checked.ok
    assert not any(name in str(checked) for name in (" a.txt", " b.txt"))


def test_a_long_lived_caller_sees_a_new_instance_and_new_code(arena):
    contest = problem_contest(arena)
    assert len(egglob.score("least.py", contest=contest).puzzles) == 2
    arena.write("in/c.txt", "6\n")
    assert egglob.try_entry("least.py", contest=contest, puzzles=3).row["value"] == 6
    arena.write("pick/problem.py", PICK.replace("float(output)", "2 * float(output)"))
    assert egglob.try_entry("least.py", contest=contest, puzzles=3).row["value"] == 12
