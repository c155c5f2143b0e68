import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import egglob
from egglob.baselines.file import read_baseline
from egglob.commands.compare.difference import difference_of
from egglob.commands.compare.wording import render
from helpers import CATS, FINDS_CAT, FINDS_CATS, FIXTURES, TESTS, json_output, output, python_entry
from made_up import record


@pytest.mark.parametrize(
    ("new", "conclusion", "ok"),
    [
        (record([1000] * 8), "same", True),
        (record([900] * 8), "worse", False),
        (record([1100] * 8), "better", True),
        (record([995] * 8), "within_tolerance", True),
        (record([1000] * 8, ms=2000), "worse", False),
        (record([1500, 400] * 4), "same", True),
        (record([9000] * 8, failing=[3]), "new_failure", False),
    ],
)
def test_conclusions(new, conclusion, ok):
    found = difference_of(record([1000] * 8), new)
    assert (found.conclusion, found.ok) == (conclusion, ok)


def test_the_interval_is_students():
    found = difference_of(record([100] * 5), record([101, 102, 103, 104, 105]))
    margin = 2.776445 * np.std([1, 2, 3, 4, 5], ddof=1) * 5**0.5
    assert found.interval == pytest.approx((15 - margin, 15 + margin))


def test_one_large_board_neither_hides_a_loss_everywhere_nor_raises_an_alarm_alone():
    def mixed(points):
        return record(points, sizes=(7, 4, 4, 4, 4, 4))

    old = mixed([90, 110, 100, 80, 120, 2000])
    assert difference_of(old, mixed([0] * 6)).conclusion == "worse"
    assert difference_of(old, mixed([99, 100, 95, 88, 121, 1850])).inconclusive


def test_a_mended_failure_does_not_hide_a_loss():
    assert difference_of(record([1000] * 8, failing=[1]), record([900] * 8)).conclusion == "worse"
    assert difference_of(record([9] * 8, failing=[1]), record([9] * 8, failing=[1])).ok


def test_it_says_when_there_are_too_few_puzzles_or_other_machines():
    found = difference_of(record([1000] * 3), record([500] * 3, machine="two"))
    assert found.conclusion == "too_few"
    assert not found.ok
    assert "Too few puzzles to tell" in render(found)
    assert "different machines: one and two" in render(found)


def test_noise_seldom_alarms_and_a_tenth_lost_nearly_always_does():
    """On simulated scores; benchmarks/regression_power.py measures a real annealer."""
    random, worth = np.random.default_rng(1), np.resize([700, 3500, 8000, 17000], 48)

    def alarms(share):
        def noisy(mean):
            return record(mean * random.normal(1, 0.07, 48), sizes=(7, 4, 5, 6))

        return sum(not difference_of(noisy(worth), noisy(worth * share)).ok for _ in range(40))

    assert alarms(1) <= 2
    assert alarms(0.9) >= 38


@pytest.fixture
def solvers(arena):
    rules = {"ms_per_point": 1e6}
    return arena.run({"good.py": FINDS_CATS, "poor.py": FINDS_CAT}, grids=[CATS] * 6, rules=rules)


def test_each_side_may_be_an_entry_a_stored_run_or_a_baseline(arena, solvers):
    contest = ["--contest", "contest.yaml"]
    output("compare", "good.py", "--save-baseline", "base.json", *contest)
    for old in ("good.py", "out:good", "base.json"):
        assert json_output("compare", old, "poor.py", *contest, status=1)[
            "change"
        ] == pytest.approx(-6, abs=1e-3)
    assert json_output("compare", "out:poor", "base.json")["conclusion"] == "better"
    assert json_output("compare", "out:good", "good.py")["ok"]  # on the run's own puzzles
    assert json_output("compare", "base.json", "out:poor", "--tolerance", "60%")["ok"]


def test_unlike_puzzles_or_rules_are_refused(arena, solvers):
    egglob.save_baseline("out:good", "base.json")
    (arena.folder / "base.source.zip").unlink()
    with pytest.raises(egglob.InputError, match=r"unlike puzzles \(3 against 48"):
        egglob.compare(FIXTURES / "baseline-v1.json", "good.py")
    contest = arena.contest(grids=[CATS] * 6, words=["CAT"])
    with pytest.raises(egglob.InputError, match="the dictionary of puzzle 1 differs"):
        egglob.compare("base.json", "good.py", contest=contest)
    with pytest.raises(egglob.InputError, match=r"unlike rules \(ms_per_point"):
        egglob.compare("base.json", "good.py", contest=arena.contest(grids=[CATS] * 6))


def test_the_two_sides_take_turns(arena):
    tells = python_entry("open(os.environ['EGGLOB_PARAM_TO'], 'a').write(SIDE)\nreturn 0")
    sides = [arena.write(f"{side}.py", f"SIDE = {side!r}\n{tells}") for side in "on"]
    params = dict.fromkeys(["old_params", "new_params"], {"to": arena.folder / "order"})  # noqa: RUF024
    egglob.compare(*sides, contest=arena.contest(grids=[CATS] * 2), sandbox="off", **params)
    assert (arena.folder / "order").read_text() == "onno"


def test_unlike_games_are_refused_and_a_game_can_be_named(arena, solvers):
    arena.write("ladder.py", "def Ladder(*_): return 0")
    with pytest.raises(egglob.InputError, match=r"ladder\.py is for the game ladder"):
        egglob.compare("good.py", "ladder.py")
    with pytest.raises(egglob.InputError, match="out:good is for the game boggle"):
        egglob.compare("out:good", "out:poor", game="ladder")
    arena.write("both.py", "def Ladder(*_): return 0\nBoggle = Ladder")
    output("compare", "both.py", "--game", "ladder", "--save-baseline", "base.json")
    assert read_baseline(arena.folder / "base.json").game == "ladder"
    with pytest.raises(egglob.InputError, match=r"base\.json is for the game ladder"):
        egglob.compare("base.json", "out:good")


def test_saving_over_a_better_baseline_warns_with_the_figure(solvers, caplog):
    for entry in ("poor", "good", "poor"):
        egglob.save_baseline(f"out:{entry}", "base.json")
    assert [message for message in caplog.messages if "replaced" in message] == [
        "base.json has been replaced by one that is 50.0% worse"
    ]


def test_one_failure_among_repeats_is_a_new_failure_in_text_and_junit(arena, solvers):
    marker = repr(str(arena.folder / "once"))
    flaky = (
        f"if not os.path.exists({marker}):\n    open({marker}, 'w'); raise ValueError('<\\x01>')\n"
    )
    arena.write("flaky.py", python_entry(flaky + "wordsFound[:2] = 'CAT', 'CATS'\nreturn 2"))
    arguments = ["out:good", "flaky.py", "--repeat", 2, "--sandbox", "off", "--format", "junit"]
    suite = ElementTree.fromstring(output("compare", *arguments, status=1))[0]
    failed = [case.get("name") for case in suite.iter("testcase") if len(case)]
    assert (failed, suite.get("tests"), suite.get("failures")) == (
        ["puzzle 1", "total score"],
        "7",
        "2",
    )
    assert f"puzzle 1 ({CATS}): crash: ValueError" in suite.find("system-out").text


def test_the_text_keeps_points_and_time_apart_and_lists_the_worst(solvers):
    text = output("compare", "out:good", "out:poor", status=1)
    assert re.search(r"word points +4 +6 +12\.0 +6\.0 +-6\.0 +-6\.0 to -6\.0", text)
    assert "time, ms" in text
    assert "Worst puzzles" in text


def test_a_broken_build_is_a_fault_on_the_new_side_and_bad_input_on_the_old(arena, solvers):
    arena.write("broken.py", "(")
    found = json_output("compare", "out:good", "broken.py", status=1)
    assert (found["conclusion"], found["change"], found["interval"]) == ("new_failure", None, None)
    with pytest.raises(egglob.InputError, match="did not build"):
        egglob.compare("broken.py", "out:good")


def test_a_baseline_replaces_only_a_baseline_and_never_with_a_worse_one(arena, solvers):
    for path in ("good.py", arena.write("package.json", '{"name": "egglob-baseline"}')):
        with pytest.raises(egglob.InputError, match="baseline"):
            egglob.save_baseline("out:good", path)
    output("compare", "out:good", "--save-baseline", "base.json")
    output("compare", "base.json", "out:poor", "--save-baseline", "base.json", status=1)
    assert read_baseline(arena.folder / "base.json").entry == "good"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "a newer egglob"),
        ({"attempts": [{}]}, "damaged at attempts.0"),
        ({"attempts": []}, "damaged at attempts"),
        ({"rules": {"ms_per_point": 0}}, "damaged at rules.ms_per_point"),
        ({"format": 1}, "not an egglob"),
    ],
)
def test_a_newer_or_damaged_baseline_is_refused(arena, change, message):
    content = json.loads((FIXTURES / "baseline-v1.json").read_text()) | change
    with pytest.raises(egglob.InputError, match=message):
        read_baseline(arena.write("base.json", json.dumps(content)))


THREE_LINES = """def test_solver(egglob):
    egglob.assert_legal("solver.py", game="boggle")
    egglob.assert_no_worse("solver.py", "baseline.json", contest="contest.yaml", game="boggle")
"""


def test_the_pytest_plugin_in_a_users_own_repository(arena):
    def pytest_says(*options):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", *options]
        return subprocess.run(command, capture_output=True, text=True, timeout=200).stdout

    solver = arena.write("solver.py", (TESTS.parent / "entries/as-dealt.py").read_text())
    arena.write("test_solver.py", THREE_LINES)
    unsaved = arena.write("test_unsaved.py", THREE_LINES.replace("baseline.json", "none.json"))
    arena.contest(grids=[CATS] * 6, rules={"ms_per_point": 1e6})
    egglob.save_baseline("solver.py", "baseline.json", contest="contest.yaml")
    solver.write_text(solver.read_text().replace("len(prefix) >= 3", "len(prefix) >= 4"))
    assert "WORSE: the score changed by -50.0%" in (said := pytest_says())
    assert "make it with: pytest --egglob-save-baseline" in said
    unsaved.unlink()
    saved = pytest_says("--egglob-save-baseline")
    assert "1 passed" in saved
    assert "baseline.json has been replaced by one that is 50.0% worse" in saved
    assert (
        sum(row.word_points for row in read_baseline(arena.folder / "baseline.json").attempts) == 6
    )
