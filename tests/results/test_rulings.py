import csv
import io

import pytest

import egglob
from egglob.ruling import Ruling
from helpers import CATS, FINDS_CAT, json_output, output
from made_up import answer, failure, store_run

ONE, TWO = answer("CAT"), answer("CAT", "CATS")
PLAYED = {
    "green": [TWO] * 6,
    "doe": [ONE, failure("crash"), *[TWO] * 4],
    "roe": [ONE, failure("judge_error"), *[ONE] * 4],
}
VOID = Ruling("void", "<b>Mistyped", puzzle=2)
COPIED = Ruling("disqualify", "Copied from Roe", entry="green")
LATE = Ruling("adjust", "=Late", entry="doe", points=-500)


def rule(folder, *rulings):
    """The same contest again with other rulings, and no play."""
    return store_run(folder, PLAYED, rulings=rulings, heats=[[]] if folder.exists() else None)


def board(folder, *options):
    keys = ("rank", "entry", "score", "status", "adjustment", "reason")
    return [tuple(row[key] for key in keys) for row in json_output("leaderboard", folder, *options)]


def test_rulings_change_the_standings_and_taking_them_out_undoes_that(tmp_path):
    run = rule(tmp_path / "run")
    before = board(run)
    assert board(rule(run, VOID, COPIED, LATE)) == [
        (1, "roe", 5, "finished", 0, ""),
        (2, "doe", -491, "finished", -500, "=Late"),
        (None, "green", 10, "disqualified", 0, "Copied from Roe"),
    ]
    assert [row["puzzle"] for row in json_output("results", run) if row["void"]] == [2] * 3
    assert json_output("leaderboard", run)[0]["worst_rank"] == 1  # the adjustment is no luck
    assert "is void\\: \\<b\\>Mistyped" in output("leaderboard", run, "--format", "markdown")
    assert "disqualified: Copied from Roe" in output("explain", run, "green", 1)
    assert "void: <b>Mistyped" in output("explain", run, "doe", 2)
    assert board(rule(run)) == before
    record = json_output("record", run)
    assert sorted(row["kind"] for row in record) == [
        "adjust",
        "disqualify",
        "void",
        *["withdrawn"] * 3,
    ]


def test_a_void_puzzle_that_the_referee_could_not_judge_is_not_played_again(arena, monkeypatch):
    def judge(*_):
        raise RuntimeError

    monkeypatch.setattr("egglob.games.boggle.game.GAME.judge", judge)
    grids = [CATS, CATS + "X" * 9]
    crashes_first = FINDS_CAT.replace("return 1", "return 1 // (dimension - 4)")
    arena.run({"a.py": crashes_first}, grids=grids)
    assert len(egglob.dry_run("contest.yaml", "out").plays) == 1
    arena.contest({"a.py": crashes_first}, grids=grids, rulings=[{"void": 2, "reason": "Odd"}])
    assert egglob.dry_run("contest.yaml", "out").plays.empty


def test_the_report_lists_rulings_and_an_anonymous_one_names_nobody(tmp_path, request):
    run = rule(tmp_path / "run", VOID, COPIED, LATE)
    page = egglob.load(run).report().read_text()
    for text in ("&lt;b&gt;Mistyped", "green is disqualified.", "adjusted by -500", "1 void"):
        assert text in page
    points = list(csv.DictReader(io.StringIO((run / "report/points.csv").read_text())))
    assert (points[1]["adjustment"], points[1]["penalties"]) == ("-500.0", "0.0")
    request.getfixturevalue("_blank_charts")
    folder = egglob.load(run).report(anonymous=True).parent
    for path in [*folder.glob("*.csv"), folder / "leaderboard.md"]:
        assert not any(name in path.read_text().lower() for name in PLAYED), path.name
    record = (folder / "record.csv").read_text()
    assert "is adjusted by -500" in record
    assert "Late" not in record


def test_a_season_carries_its_runs_rulings(tmp_path):
    spring, autumn = rule(tmp_path / "spring", VOID, LATE), rule(tmp_path / "autumn", VOID, COPIED)
    assert [row[:4] for row in board(spring, autumn)] == [
        (1, "roe", 10, "finished"),
        (2, "doe", -482, "finished"),
        (None, "green", 20, "disqualified"),
    ]


def test_relative_scores_give_every_puzzle_the_same_weight(tmp_path):
    played = {
        "a": [TWO, ONE, failure("crash"), failure("crash")],
        "b": [ONE, ONE, ONE, failure("crash")],
        "green": [TWO] * 4,
    }
    rows = json_output("leaderboard", store_run(tmp_path, played, rulings=[COPIED]), "--relative")
    assert [(row["entry"], row["relative"], row["relative_rank"]) for row in rows] == [
        ("b", 62.5, 1),
        ("a", 50, 2),
        ("green", None, None),
    ]


@pytest.mark.parametrize(("points", "relative"), [(-2, 75), (2, 125), (-500, 0)])
def test_a_relative_score_takes_in_an_adjustment_and_nobody_elses_moves(tmp_path, points, relative):
    rulings = [Ruling("adjust", "Late", entry="a", points=points)]
    run = store_run(tmp_path, {"a": [TWO] * 4, "b": [ONE] * 4}, rulings=rulings)
    rows = json_output("leaderboard", run, "--relative")
    assert {row["entry"]: row["relative"] for row in rows} == {"a": relative, "b": 50}


@pytest.mark.parametrize(
    ("rulings", "cause"),
    [
        ([{"disqualify": "gren", "reason": "x"}], r"yaml:\d+: .*did you mean 'Green'"),
        ([{"disqualify": "Green"}], "`reason` is missing"),
        ([{"disqualify": "Green", "reason": " "}], "a reason needs"),
        ([{"void": 3, "reason": "x"}], "no puzzle 3; they go from 1 to 2"),
        ([{"void": 0, "reason": "x"}], "no puzzle 0"),
        ([{"void": 1, "reason": "x"}, {"void": 2, "reason": "x"}], "every puzzle is void"),
        ([{"adjust": "Green", "reason": "x"}], "`adjust` and either `points` or `percent` go"),
        ([{"void": 1, "adjust": "Green", "reason": "x"}], "just one of"),
        ([{"adjust": "Green", "points": 1, "reason": "x"}] * 2, "repeated"),
    ],
)
def test_a_bad_ruling_is_named(arena, rulings, cause):
    with pytest.raises(egglob.InputError, match=cause):
        arena.run({"Green.py": FINDS_CAT}, grids=[CATS] * 2, rulings=rulings)
    assert not (arena.folder / "out/results.sqlite").exists()


def test_a_percentage_lowers_a_negative_total_too_and_follows_the_prices(tmp_path):
    played = {"good": [answer("CAT", "CATS")], "poor": [failure("crash")], "other": [answer("CAT")]}
    rulings = [Ruling("adjust", "Late", entry=name, percent=-60) for name in ("good", "poor")]
    run = egglob.load(store_run(tmp_path / "a", played, rulings=rulings, penalty=100))
    assert list(run.leaderboard().score) == pytest.approx([1, 0.8, -160])
    assert list(run.leaderboard(penalty=10).adjustment) == pytest.approx([0, -1.2, -6])
    assert list(run.leaderboard(penalty=10).stored_rank) == [1, 2, 3]
    assert list(run.leaderboard(relative=True).relative) == pytest.approx([50, 40, 0])
    assert "good is adjusted by -60%" in output("leaderboard", run.folder)
    season = json_output("leaderboard", run.folder, store_run(tmp_path / "b", played, penalty=100))
    assert [row["score"] for row in season] == pytest.approx([2.8, 2, -260])
