"""Relative scoring, and totals of values. The expected numbers follow from docs/rules.md."""

import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import egglob
from egglob.commands.compare.difference import difference_of
from egglob.commands.compare.scores import scores_in_run
from egglob.commands.compare.until_sure import _lengths_with_the_mix
from egglob.model import MOST_VALUE, Attachment, Puzzle, Rules
from egglob.results.row import earned_alone, most_lost_alone, share
from egglob.results.standings import Standings
from egglob.results.store.reader import StoredRun
from egglob.results.tally import RunningTally
from egglob.ruling import Ruling
from egglob_reports.tables import provenance, puzzle_files
from egglob_reports.view import View
from helpers import CATS, json_output, output
from made_up import failure, store_run, valued

SHORTEST = {"scoring": "relative", "objective": "min"}
SUMMED = {"scoring": "total", "objective": "min", "penalty": 1000}
TOURS = {"ann": [100, 50], "bob": [200, 40], "cy": [400, "crash"]}


def run_of(folder, values, **keys):
    played = {
        name: [failure(v) if isinstance(v, str) else valued(v, ms=500) for v in own]
        for name, own in values.items()
    }
    return egglob.load(store_run(folder, played, **keys))


def scores(run):
    return run.results().groupby("entry")["score"].agg(list).to_dict()


def column(table, name):
    return dict(zip(table["entry"], table[name], strict=True))


@pytest.mark.parametrize(
    ("value", "best", "expected"),
    [
        (4, 5, 0.8),
        (5, 4, 0.8),
        (0, 0, 1),
        (3, 0, 0),
        (0, 3, 0),
        (-5, -10, 0.5),
        (-1, 1, 0),
        (0, -2, 0),
    ],
)
def test_a_share_is_the_smaller_size_over_the_larger(value, best, expected):
    assert share(value, best) == expected
    assert share(pd.Series([value]), pd.Series([best])).tolist() == [expected]


@pytest.mark.parametrize(
    ("objective", "expected"),
    [
        ("min", {"ann": [100, 80], "bob": [50, 100], "cy": [25, 0]}),
        ("max", {"ann": [25, 100], "bob": [50, 80], "cy": [100, 0]}),
        ("points", {"ann": [25, 100], "bob": [50, 80], "cy": [100, 0]}),
    ],
)
def test_a_puzzle_is_worth_its_share_of_the_best(tmp_path, objective, expected):
    run = run_of(tmp_path, TOURS, scoring="relative", objective=objective)
    assert scores(run) == expected
    board = run.leaderboard(relative=True)
    assert column(board, "score") == {name: sum(own) for name, own in expected.items()}
    assert column(board, "relative") == pytest.approx({n: sum(s) / 2 for n, s in expected.items()})
    assert column(board, "value") == {"ann": 150, "bob": 240, "cy": 400}
    assert board.columns[-3:].tolist() == ["relative", "relative_rank", "value"]
    assert not board[["time_charge", "penalties"]].any(axis=None)
    assert run.results(entry="bob")["score"].tolist() == expected["bob"]


def test_zero_negative_values_and_ties(tmp_path):
    values = {"a": [0, -10, -1, 7], "b": [0, -5, 1, 7], "c": [3, -10, -1, 7], "d": [0, -10, -1, 7]}
    run = run_of(tmp_path, values, **SHORTEST)
    assert scores(run)["b"] == [100, 50, 0, 100]
    assert scores(run)["c"] == [0, 100, 100, 100]
    assert column(run.leaderboard(), "rank") == {"a": 1, "d": 1, "c": 3, "b": 4}


def test_the_best_known_counts_only_while_it_is_better(tmp_path):
    run = run_of(tmp_path, TOURS, about={1: {"best_known": 80}, 2: {"best_known": 45}}, **SHORTEST)
    assert scores(run) == {"ann": [80, 80], "bob": [40, 100], "cy": [20, 0]}


def test_an_unranked_entry_sets_no_best_and_gets_at_most_full_marks(tmp_path):
    values = TOURS | {"cheat": [1, 1], "half": [2], "stuck": [3, "judge_error"]}
    run = run_of(tmp_path, values, rulings=[Ruling("disqualify", "No", entry="cheat")], **SHORTEST)
    assert scores(run)["ann"] == [100, 80]
    assert scores(run)["cheat"] == [100, 100]
    assert scores(run)["half"] == [100]
    assert scores(run_of(tmp_path, values, heats=[[]], **SHORTEST))["ann"] == [1, 2]


def test_a_void_puzzle_counts_for_nobody_and_keeps_nobody_unranked(tmp_path):
    values = TOURS | {"stuck": [50, "judge_error"]}
    run = run_of(tmp_path, values, rulings=[Ruling("void", "Broken", puzzle=2)], **SHORTEST)
    assert column(run.leaderboard(), "score") == {"stuck": 100, "ann": 50, "bob": 25, "cy": 12.5}
    old, new = (scores_in_run(StoredRun(tmp_path), name) for name in ("ann", "cy"))
    assert difference_of(old, new).puzzles["puzzle"].tolist() == [1]


def test_adjustments_apply_to_the_relative_score(tmp_path):
    late = Ruling("adjust", "Late", entry="ann", percent=-50)
    bonus = Ruling("adjust", "Neat", entry="bob", points=10)
    board = run_of(tmp_path, TOURS, rulings=[late, bonus], **SHORTEST).leaderboard(relative=True)
    assert column(board, "score") == {"bob": 160, "ann": 90, "cy": 25}
    assert column(board, "relative") == pytest.approx({"bob": 80, "ann": 45, "cy": 12.5})


def test_a_total_is_negated_if_lower_is_better_and_grades_go_by_the_values(tmp_path):
    run = run_of(tmp_path, TOURS, **SUMMED)
    assert scores(run) == {"ann": [-100, -50], "bob": [-200, -40], "cy": [-400, -1000]}
    grades = column(run.leaderboard(relative=True), "relative")
    assert grades == pytest.approx({"ann": 90, "bob": 75, "cy": 12.5})
    assert "The score negates it" in output("leaderboard", tmp_path)
    cheap = run.leaderboard(penalty=1)
    assert column(cheap, "score")["cy"] == -400 - 2 * 50
    assert column(cheap, "stored_rank") == {"ann": 1, "bob": 2, "cy": 3}


@pytest.mark.parametrize(
    ("objective", "value", "lost"), [("min", 5000, 10_000), ("max", -7, 14), ("max", 7, 0)]
)
def test_no_failure_beats_a_legal_answer(tmp_path, objective, value, lost):
    run = run_of(tmp_path, {"legal": [value], "broken": ["crash"]}, objective=objective, penalty=0)
    assert scores(run)["broken"] == [-lost]
    assert run.leaderboard()["entry"].tolist() == ["legal", "broken"]


def test_by_default_a_failure_is_strictly_below_a_value_of_zero(tmp_path):
    values = {"legal": [0, 3, "crash"], "broken": ["crash"] * 3}
    run = run_of(tmp_path, values, about={3: {"best_known": 40}}, objective="min")
    assert scores(run) == {"legal": [0, -3, -80], "broken": [-1, -6, -80]}


def test_many_sizes_are_shown_in_ranges_that_tell_nothing_of_the_secret(tmp_path):
    about = {number: {"size": 10 * number} for number in range(1, 15)}
    sequences = {"open": [CATS] * 13, "hidden": [CATS]}
    run_of(tmp_path, {"a": [1] * 14}, about=about, sequences=sequences, **SHORTEST)
    table = Standings([StoredRun(tmp_path)]).breakdown("size", lumped=["hidden"])
    assert table.iloc[0, 3:].to_dict() == {
        **{f"size {least} to {least + 20}": 300 for least in (10, 40, 70, 100)},
        "size 130": 100,
        "secret": 100,
        "value": 14,
    }


def test_the_report_folds_away_a_long_list_of_files(tmp_path):
    files = {n: Attachment.of(f"city{n}.tsp", 0, b"%d" % n) for n in range(1, 31)}
    about = {n: {"name": file.name, "attachment": file} for n, file in files.items()}
    about[30]["best_known"] = 1.125
    run = run_of(tmp_path, {"ann": [7] * 30, "bob": [9] * 30}, about=about, **SHORTEST)
    view = View(Standings([StoredRun(tmp_path)]))
    assert len(provenance(view)["puzzle-sets"]) == 1
    listed = puzzle_files(view)
    assert listed["best_value"].tolist() == [7] * 29 + [1.125]
    assert listed["sha256"].tolist() == [file.digest for file in files.values()]
    assert "<details><summary>Show 30 " in run.report().read_text()


def test_until_sure_may_look_early_though_each_puzzle_has_its_own_file():
    files = [Attachment.of("", 0, b"%d" % number) for number in range(8)]
    puzzles = [Puzzle(n, "", 10 + n % 2, file) for n, file in enumerate(files)]
    assert _lengths_with_the_mix(puzzles) == {2, 4, 6, 8}


def test_a_secret_puzzle_has_no_name_or_best_in_what_is_published(tmp_path):
    about = {
        1: {"name": "berlin.tsp"},
        2: {"name": "paris.tsp"},
        3: {"name": "zanzibar.tsp", "best_known": 31337},
        4: {"name": "zanzibar2.tsp"},
    }
    run = run_of(
        tmp_path / "run",
        {"ann": [1, 2, 40_000, 4], "bob": [2, 2, "crash", 5]},
        sequences={"open": [CATS] * 2, "hidden": [CATS] * 2},
        secret=["hidden"],
        about=about,
        rulings=[Ruling("void", "Broken", puzzle=number) for number in (2, 4)],
        **SHORTEST,
    )
    pages = [*run.report().parent.iterdir(), *run.feedback(tmp_path / "feedback").values()]
    text = "".join(page.read_text() for page in pages if page.suffix != ".png")
    assert "Puzzle 2 (paris.tsp) is void" in text
    assert "Puzzle 4 is void" in text
    for absent in ("zanzibar", "31337", "31,337"):
        assert absent not in text


def test_a_season_adds_up_each_run_under_its_own_rules(tmp_path):
    run_of(tmp_path / "a", TOURS, **SHORTEST)
    run_of(tmp_path / "b", {"ann": [30], "bob": [45], "cy": [35]})  # each less 25 for its time
    board = json_output("leaderboard", tmp_path / "a", tmp_path / "b", "--relative")
    assert {row["entry"]: row["score"] for row in board} == {"ann": 185, "bob": 170, "cy": 35}
    assert board[0]["relative"] == pytest.approx((100 + 80 + 25) / 3)


@pytest.mark.parametrize(
    ("rules", "price"),
    [(SHORTEST, "penalty"), (SHORTEST, "ms_per_point"), (SUMMED, "ms_per_point")],
)
def test_a_price_that_means_nothing_is_refused(tmp_path, rules, price):
    with pytest.raises(egglob.InputError, match=f"{price} means nothing"):
        run_of(tmp_path, TOURS, **rules).leaderboard(**{price: 5})


def test_free_time_puts_no_rank_in_doubt(tmp_path):
    values = {"ann": [1000] * 6, "bob": [1001] * 6}
    board = run_of(tmp_path, values, heats=[["ann"], ["bob"]], **SHORTEST).leaderboard()
    assert board["worst_rank"].tolist() == [1, 2]


@pytest.mark.parametrize("rules", [SHORTEST, SUMMED | {"penalty": 0}])
def test_a_running_tally_equals_a_fresh_one(tmp_path, rules):
    running, values = RunningTally(), {}
    for name, own in {
        "cy": [400, "crash"],
        "ann": [100, 50],
        "bob": [200, 40],
        "di": [150, 900],
    }.items():
        values[name] = own
        run_of(tmp_path, values, heats=[[name]], **rules)
        kept = Standings([StoredRun(tmp_path)], running=running).leaderboard
        pd.testing.assert_frame_equal(kept, Standings([StoredRun(tmp_path)]).leaderboard)


def test_tables_for_people_have_only_what_means_something(tmp_path):
    about = {1: {"name": "berlin.tsp", "size": 0}, 2: {"size": 0, "best_known": 20}}
    run = run_of(tmp_path / "run", TOURS, about=about, **SHORTEST)
    headings = output("results", run.folder).splitlines()[0]
    assert headings.split() == "entry puzzle puzzle name verdict value time ms score detail".split()  # noqa: SIM905
    headings = output("leaderboard", run.folder).splitlines()[0]
    assert headings.split()[:6] == ["rank", "entry", "score", "language", "value", "puzzles"]
    explained = output("explain", run.folder, "bob", 1)
    assert "puzzle 1 (berlin.tsp;" in explained
    assert (
        "Value 200 (lower is better), in 500.000 ms. Score 50.00, against a best of 100"
        in explained
    )

    report = run.report()
    page = report.read_text()
    assert "A lower value is better." in page
    for absent in (">time charge<", "Where the points came from", "By size", "ms_per_point"):
        assert absent not in page
    assert not report.with_name("price-of-time.png").exists()
    feedback = run.feedback(tmp_path / "feedback")["cy"].read_text()
    for present in ("berlin.tsp", "best value", "(best known)"):
        assert present in feedback


def test_a_comparison_takes_the_best_of_its_two_sides(tmp_path):
    values = {"old": [100, 50, 10] * 2, "new": [80, 40, 8] * 2, "other": [1] * 6}
    run_of(tmp_path, values, about={1: {"best_known": 40}}, **SHORTEST)
    found = egglob.compare(f"{tmp_path}:old", f"{tmp_path}:new")
    assert found.conclusion == "better"
    assert found.change == pytest.approx((50 - 40) + 5 * (100 - 80))
    assert egglob.compare(f"{tmp_path}:new", f"{tmp_path}:old").conclusion == "worse"


def test_a_comparison_of_tiny_values_shows_their_digits(tmp_path):
    run_of(tmp_path, {"old": [0.002] * 6, "new": [0.001] * 6}, **SHORTEST)
    lines = str(egglob.compare(f"{tmp_path}:old", f"{tmp_path}:new")).splitlines()
    [values] = (line.split() for line in lines if line.startswith("value"))
    assert values[3:6] == ["0.01200", "0.00600", "-0.00600"]


def test_a_comparison_has_no_row_for_a_size_of_one_puzzle(tmp_path):
    about = {number: {"size": 10 * number} for number in range(1, 7)}
    run_of(tmp_path, {"old": [10] * 6, "new": [9] * 6}, about=about, **SHORTEST)
    assert egglob.compare(f"{tmp_path}:old", f"{tmp_path}:new").totals["size"].tolist() == ["all"]


def test_alone_a_gain_of_one_percent_is_worth_a_point_at_any_scale():
    rules = Rules(**SHORTEST)
    for value in (1e-3, 7542, 1e12):
        gain = earned_alone(0.99 * value, None, rules) - earned_alone(value, None, rules)
        assert gain == pytest.approx(-100 * math.log(0.99))
    assert [earned_alone(value, 100, rules) for value in (200, 100, 50)] == [50, 100, 150]


VALUES = st.floats(-MOST_VALUE, MOST_VALUE)


@given(
    VALUES,
    VALUES,
    st.none() | VALUES,
    st.sampled_from(["min", "max"]),
    st.sampled_from(["total", "relative"]),
)
def test_alone_a_better_value_never_earns_less(first, second, best_known, objective, scoring):
    rules = Rules(scoring=scoring, objective=objective)
    worse, better = sorted([first, second], reverse=objective == "min")
    least = -most_lost_alone(rules)
    assert (
        least <= earned_alone(worse, best_known, rules) <= earned_alone(better, best_known, rules)
    )


@pytest.mark.parametrize("rules", [SHORTEST, SUMMED])
@pytest.mark.parametrize("own", [["crash"], ["build_error"], ["judge_error"]])
def test_a_run_with_no_legal_answer_can_be_read(tmp_path, rules, own):
    run = run_of(tmp_path / "run", {"a": own}, **rules)
    assert run.leaderboard(relative=True)["value"].isna().all()
    assert "Standings" in run.report().read_text()
    assert "Build log" in run.feedback(tmp_path / "feedback")["a"].read_text()
