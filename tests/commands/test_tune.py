import subprocess

import pytest

import egglob
from egglob.commands.tune.race import TrialScores, is_hopeless
from egglob.commands.tune.search import open_study
from egglob.commands.tune.space import read_space
from helpers import EGGLOB, json_output, python_entry, started, wait_until

WORDS = ["A" * length for length in range(3, 13)]
# It claims the most at heat 7 in mode b.
PEAKED = python_entry("""
    param = lambda name, usual: os.environ.get(f"EGGLOB_PARAM_{name}", usual)
    count = round(9 - abs(float(param("HEAT", 1)) - 7)) - 2 * (param("MODE", "a") != "b")
    if param("MODE", "") == "crash":
        raise ValueError
    wordsFound[:count] = dictionary[:count]
    return count""")
GRIDS = ["A" * 15 + letter for letter in "BCDEFGHIJKLMNOP"]


@pytest.fixture
def contest(arena):
    return arena.contest({"e.py": PEAKED}, grids=GRIDS, words=WORDS, rules={"ms_per_point": 1e6})


def test_it_finds_the_best_drops_the_poor_early_and_confirms_on_unseen_puzzles(contest):
    params = ["--param", "heat=6..7", "--param", "mode=b,a,crash"]
    found = json_output("tune", "e.py", *params, "--contest", contest, "--jobs", 1)
    assert found["best"] == {"heat": 7, "mode": "b"}
    assert found["confirmed"] is True
    assert [trial["puzzles"] for trial in found["trials"]] == [10, 4, 1, 10, 4, 1]


def test_a_gain_on_only_the_puzzles_that_it_saw_is_not_confirmed(arena, contest):
    seen = [grid.encode() for at, grid in enumerate(GRIDS) if at % 3 != 2]
    arena.write(
        "e.py",
        PEAKED.replace(
            "    if param", f"    count = count if puzzle in {seen} else 1\n    if param"
        ),
    )
    found = egglob.tune("e.py", {"heat": [2, 7]}, contest=contest)
    assert found.best == {"heat": 7}
    assert not found.confirmed
    assert len(found.check.puzzles) == 5
    assert "No gain is confirmed" in str(found)


def test_rolled_puzzles_are_rolled_anew_and_an_idle_param_is_warned_of(arena, caplog):
    contest = arena.contest(
        game="alchemy",
        dictionary=None,
        rules={"ms_per_point": 10**9, "time_rounding": "floor"},  # or luck in timing may be a gain
        puzzles=[{"generate": {"count": 5, "sizes": [3], "seed": 1}}],
    )
    found = egglob.tune("builtin:line-filler", {"idle": "a,b"}, contest=contest)
    assert found.puzzles == 5
    assert len(found.check.puzzles) == 5
    assert not found.confirmed
    assert "the params changed nothing" in caplog.text
    assert "repeated" not in caplog.text


def test_a_search_in_which_no_trial_works_says_why(contest):
    with pytest.raises(egglob.InputError, match=r"no trial worked.*ValueError"):
        egglob.tune("e.py", {"heat": range(2), "mode": "crash"}, contest=contest)


def test_a_killed_search_resumes(contest):
    command = [*EGGLOB, "tune", "e.py", "--param", "heat=1.0..9", "--contest", contest]
    with started(command, stderr=subprocess.PIPE, text=True) as search:
        first = wait_until(lambda: (line := search.stderr.readline()).startswith("trial") and line)
        search.kill()
    found = egglob.tune("e.py", {"heat": (1.0, 9)}, trials=3, contest=contest, jobs=2)
    assert len(found.trials) == 3
    assert f"heat={found.trials.params[0]['heat']}: {found.trials.score[0]:.2f}" in first


def test_a_trial_is_dropped_only_when_it_is_unlikely_to_finish_ahead():
    def dropped(*gains):
        best = TrialScores(dict.fromkeys(map(str, range(40)), 100))
        return is_hopeless(
            TrialScores({str(n): 100 + gain for n, gain in enumerate(gains)}), best, 4
        )

    assert dropped(-5, -6, -4, -7)
    assert not dropped(-5, -6, -4)
    assert not dropped(-9, 6, -4, 5)
    assert dropped(*[-9, 6, -4, 5] * 9)  # as near as before, but too few are left to make it up


@pytest.mark.parametrize(
    ("written", "drawn", "value"),
    [
        ("1..5", 3, 3),
        ("-1..1.0", 0.123456, 0.12),
        ("1e-4..1:log", 0.00123456, 0.00123),
        ("007,2", "007", "007"),
        ("007, 2", "2", 2),
    ],
)
def test_a_range_of_integers_gives_integers_and_a_choice_stays_as_typed(written, drawn, value):
    [found] = read_space({"p": written}).values({"p": drawn}).values()
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    "written", ["5..1", "1..x", "0..1:log", "a,,b", "0,1..2,5", "1", "1...2", "1..inf"]
)
def test_a_bad_range_is_refused(written):
    with pytest.raises(egglob.InputError):
        read_space({"p": written})


def test_a_cache_whose_path_would_need_escaping_in_a_url_holds_the_study(arena):
    folder = arena.folder / "100% é?#%41"
    with open_study(folder) as study:
        study.tell(study.ask(), 7)
    with open_study(folder) as study:
        assert study.best_value == 7
    assert [*arena.folder.rglob("*")] == [folder, folder / "study.sqlite"]
