import contextlib
import csv
import io
import re
import sqlite3
from dataclasses import replace

import pytest

import egglob
from helpers import CATS, blank_charts, json_output, output
from made_up import SETUP, answer, failure, store_run

ONE, TWO = answer("CAT"), answer("CAT", "CATS")


@pytest.fixture
def run(tmp_path):
    played = {
        "slow": [answer("CAT", "CATS", ms=30)] * 2,
        "tied-b": [ONE, TWO],
        "tied-a": [TWO, ONE],
        "cheat": [TWO, answer("SCAT", ms=500)],
        "unbuilt": [failure("build_error", "e.c:1: error: oops")] * 2,
        "unfinished": [TWO],
        "wronged": [TWO, failure("judge_error")],
    }
    return store_run(tmp_path / "run", played, sequences={"entry": [CATS], "b": [CATS + "X" * 9]})


def column(rows, name):
    return [row[name] for row in rows]


def test_standings(run):
    rows = json_output("leaderboard", run)
    keys = [
        "rank",
        "entry",
        "score",
        "word_points",
        "time_charge",
        "penalties",
        "puzzles",
        "failures",
    ]
    assert [[row[key] for key in keys] for row in rows] == [
        [1, "tied-a", 3, 3, 0, 0, 2, 0],
        [1, "tied-b", 3, 3, 0, 0, 2, 0],
        [3, "slow", 1, 4, 3, 0, 2, 0],
        [4, "cheat", -14998, 2, 0, 15000, 2, 1],
        [None, "unfinished", 2, 2, 0, 0, 1, 0],
        [None, "wronged", 2, 2, 0, 0, 1, 0],
        [None, "unbuilt", None, 0, 0, 0, 0, 0],
    ]
    assert column(rows, "status")[4:] == ["incomplete", "incomplete", "build_error"]


def test_every_format_has_the_same_order_and_numbers(run):
    rows = json_output("leaderboard", run)
    expected = [(row["entry"], row["score"]) for row in rows]

    def number(text):
        return float(text.replace(",", "")) if text.strip() else None

    as_csv = csv.DictReader(io.StringIO(output("leaderboard", run, "--format", "csv")))
    assert [(row["entry"], number(row["score"])) for row in as_csv] == expected
    markdown = output("leaderboard", run, "--format", "markdown").splitlines()[2:9]
    assert [
        (line.split("|")[2].strip(), number(line.split("|")[3])) for line in markdown
    ] == expected
    _, rule, *lines = output("leaderboard", run).splitlines()[:9]
    spans = [slice(*found.span()) for found in re.finditer("-+", rule)]
    assert [(line[spans[1]].strip(), number(line[spans[2]])) for line in lines] == expected
    assert list(egglob.load(run).leaderboard().columns) == list(rows[0])


def test_results_have_the_promised_fields(run):
    rows = json_output("results", run)
    promised = "entry sequence puzzle dimension grid final_grid verdict detail words word_points"
    assert {*promised.split(), "time_ms", "cpu_ms", "wall_ms", "peak_memory_mb", "score"} <= set(
        rows[0]
    )
    assert [(row["puzzle"], row["score"]) for row in rows if row["entry"] == "cheat"] == [
        (1, 2),
        (2, -15000),
    ]
    assert "SCAT can't be formed" in output("results", run)


def test_breakdowns(run):
    assert json_output("leaderboard", run, "--by", "size")[0] == {
        "rank": 1,
        "entry": "tied-a",
        "score": 3,
        "size 4": 2,
        "size 5": 1,
    }
    cheat = json_output("leaderboard", run, "--by", "sequence")[3]
    assert (cheat["sequence entry"], cheat["sequence b"]) == (2, -15000)


def test_rescoring_shows_how_ranks_move_and_stores_nothing(run):
    before = (run / "results.sqlite").read_bytes()
    cheap = json_output("leaderboard", run, "--ms-per-point", 600)[0]
    assert (cheap["entry"], cheap["score"], cheap["stored_rank"], cheap["places_gained"]) == (
        "slow",
        3.9,
        3,
        2,
    )
    assert column(json_output("leaderboard", run, "--ms-per-point", 600), "score")[3] == 2 - 500
    assert column(json_output("leaderboard", run, "--penalty", 0), "entry")[2:4] == [
        "cheat",
        "slow",
    ]
    assert column(json_output("leaderboard", run, "--time-rounding", "floor"), "score")[2] == 2
    assert (run / "results.sqlite").read_bytes() == before
    with pytest.raises(egglob.InputError, match="over 0"):
        output("leaderboard", run, "--ms-per-point", 0)


def test_floor_deducts_whole_points_for_each_call(tmp_path):
    played = {"a": [answer(ms=0.19), answer(ms=0.6), answer(ms=0.39)]}
    run = egglob.load(store_run(tmp_path, played, ms_per_point=0.2, time_rounding="floor"))
    assert list(run.results().score) == [0, -3, -1]


def test_a_real_lead_is_told_from_luck(tmp_path):
    played = {
        "sure": [TWO] * 21,
        "a": [ONE, answer()] * 10 + [ONE],
        "b": [answer(), ONE] * 10 + [answer()],
    }
    rows = json_output("leaderboard", store_run(tmp_path / "many", played))
    assert [(row["best_rank"], row["worst_rank"], row["too_close"]) for row in rows] == [
        (1, 1, False),
        (2, 3, True),
        (2, 3, False),
    ]
    few = json_output("leaderboard", store_run(tmp_path / "few", {"a": [TWO], "b": [ONE]}))
    assert few[0]["worst_rank"] == 2
    assert few[0]["too_close"] is True


def test_a_season_totals_runs_each_by_its_own_rules(tmp_path):
    timed = answer("CAT", "CATS", ms=10)
    spring = store_run(tmp_path / "spring", {"a": [timed], "b": [ONE], "once": [TWO]})
    autumn = store_run(tmp_path / "autumn", {"a": [timed], "b": [ONE]}, ms_per_point=10)
    rows = json_output("leaderboard", spring, autumn)
    assert [(row["rank"], row["entry"], row["score"]) for row in rows] == [
        (1, "a", 2.5),
        (2, "b", 2),
        (None, "once", 2),
    ]
    with pytest.raises(egglob.InputError, match="given twice"):
        output("leaderboard", spring, spring / ".." / "spring")


def test_a_run_with_no_attempt_yet_can_be_read(tmp_path):
    run = store_run(tmp_path, {"a": []}, sequences={"main": [CATS]})
    assert json_output("results", run) == []
    assert column(json_output("leaderboard", run), "status") == ["incomplete"]
    assert "incomplete" in egglob.load(run).report().read_text()


@blank_charts
def test_the_report_warns_of_unlike_machines(tmp_path):
    other = answer("CAT", setup=replace(SETUP, machine="Other CPU"))
    mixed = egglob.load(store_run(tmp_path / "mixed", {"a": [ONE], "b": [other]}))
    assert list(mixed.results().machine) == ["Test CPU", "Other CPU"]
    assert "unlike machines" in mixed.report().read_text()


def test_rejudge_reports_a_difference_and_the_leaderboard_reads_no_claims(run):
    assert "10 answers checked; differences: 0" in output("rejudge", run)
    with contextlib.closing(sqlite3.connect(run / "results.sqlite")) as database:
        database.executescript("UPDATE attempts SET word_points = 9 WHERE entry = 1 AND puzzle = 2")
        assert "slow, puzzle 2: stored ok, 2 words, 9 points; now ok, 2 words, 2 points" in output(
            "rejudge", run, status=1
        )
        database.executescript("DROP TABLE evidence")
    assert len(json_output("leaderboard", run)) == 7
