"""What the counted clock buys each command."""

import contextlib
import sqlite3

import pytest

import egglob
from egglob.errors import InputError
from egglob.execution.machine import cache_folder
from helpers import (
    CATS,
    blank_charts,
    c_entry,
    called,
    commit,
    git,
    json_output,
    needs_counter,
    output,
)

pytestmark = needs_counter

COUNTED = {"clock": "counted"}


def working(instructions):
    """It finds CAT, in so many instructions and as many more as its param says."""
    return c_entry(
        f"""char *more = getenv("EGGLOB_PARAM_MORE");
        long left = ({instructions} + (more ? atol(more) : 0)) / 2;
        __asm__ volatile("1: dec %0; jnz 1b" : "+r"(left));
        wordsFound[0] = (char *)dictionary[0];
        return 1;"""
    )


PAIR = {"quick.c": working(2_000_000), "slow.c": working(2_002_000)}
GRIDS = [CATS[:15] + letter for letter in "ABCDEFGHIJ"]


@pytest.fixture
def contest(arena):
    """It is measured, so each test must ask for the count."""
    return arena.contest(PAIR, grids=GRIDS)


def test_compare_sees_a_thousandth_more_cost(contest):
    for jobs in (1, 2):
        options = ["--contest", contest, "--clock", "counted", "--max-slowdown", "0.05%"]
        said = output("compare", *PAIR, *options, "--jobs", jobs, status=1)
        assert "and the counted time by +0.100% (+0.100% to +0.100%)" in said
    same = egglob.compare("quick.c", "quick.c", contest=contest, clock="counted")
    assert (same.change, same.interval) == (0, (0, 0))


def test_a_baseline_keeps_its_clock_and_its_scores_hold_without_its_source(arena, contest):
    egglob.save_baseline("quick.c", "b.json", contest=contest, clock="counted")
    (arena.folder / "b.source.zip").unlink()
    same = egglob.compare("b.json", "quick.c", max_slowdown_percent=0)
    assert (same.conclusion, same.interval) == ("same", (0, 0))
    found = egglob.compare("b.json", "slow.c")
    assert found.interval == pytest.approx((-0.005, -0.005), abs=1e-4)
    with pytest.raises(InputError, match="only scores, whose clock was counted, at 200 mi"):
        egglob.compare("b.json", "slow.c", clock="measured")


def test_score_is_the_same_each_time_and_sees_the_change(contest):
    quick, again, slow = (
        json_output("score", name, "--contest", contest, "--clock", "counted")["score"]
        for name in ("quick.c", "quick.c", "slow.c")
    )
    assert quick == again
    assert quick - slow == pytest.approx(10 * 2000 / 200_000 / 20)


def test_history_sees_the_change(arena, contest):
    git("init", "-q")
    for name, code in PAIR.items():
        commit(arena, name, {"solver.c": code})
    _, second = json_output("history", "solver.c", "--contest", contest, "--clock", "counted")
    assert (second["conclusion"], second["change"]) == ("within_tolerance", pytest.approx(-0.005))


def test_history_and_tune_reuse_no_count_by_another_counter(arena, contest, monkeypatch, cache):
    git("init", "-q")
    commit(arena, "first", {"solver.c": PAIR["quick.c"]})
    for version in ("old", "old", "new"):
        monkeypatch.setattr("egglob.execution.stopwatch.counter_version", version.__str__)
        egglob.history("solver.c", contest=contest, **COUNTED)
        egglob.tune("solver.c", {"more": [0, 2]}, trials=1, contest=contest, **COUNTED)
    for command in ("history", "tuning"):
        assert len({path.stem for path in (cache_folder() / command).iterdir()}) == 2


def test_tune_confirms_the_change(contest, caplog):
    options = ["--contest", contest, "--clock", "counted", "--trials", 2]
    found = json_output("tune", "slow.c", "--param", "more=-2000,2000", *options)
    assert int(found["best"]["more"]) == -2000
    assert found["confirmed"] is True
    assert "changed nothing" not in caplog.text


def test_try_shows_the_count_and_an_aid_takes_the_measured_clock(arena):
    contest = arena.contest(PAIR, rules=COUNTED)
    assert " ms (2,00" in output("try", "quick.c", "--contest", contest)
    assert "instructions" not in json_output("try", "quick.c", "--contest", contest, "--sanitize")
    with pytest.raises(InputError, match="needs the measured clock"):
        egglob.try_entry("quick.c", clock="counted", profile=True)


@blank_charts
def test_ranks_allow_nothing_for_timing_and_the_report_names_the_clock(arena):
    measured = arena.run(PAIR, grids=GRIDS, out="measured")
    counted = arena.run(PAIR, grids=GRIDS, rules=COUNTED | {"mips": 100})
    board = counted.leaderboard()
    assert list(board.entry) == ["quick", "slow"]
    assert list(board.best_rank) == list(board.worst_rank) == [1, 2]
    assert list(counted.results().time_ms.round()) == [20] * 20
    assert "counted, at 100 million instructions a second" in counted.report().read_text()
    assert "The clock is measured." in measured.report().read_text()
    assert "instructions" not in measured.results()


def test_a_season_says_that_it_mixes_clocks(arena, caplog):
    arena.run(PAIR, out="measured")
    arena.run(PAIR, rules=COUNTED)
    done = called("leaderboard", "measured", "out")
    assert "different clocks. measured: measured; out: counted" in done.output + caplog.text


def test_a_change_of_clock_is_an_amendment_that_plays_everything_again(arena):
    arena.run(PAIR)
    contest = arena.contest(PAIR, rules=COUNTED)
    with pytest.raises(InputError, match="clock was measured and is now counted, which needs play"):
        egglob.run(contest, "out")
    assert set(egglob.dry_run(contest, "out").plays.why) == {"it played under another clock"}
    assert (egglob.run(contest, "out", amend="to count").results().instructions > 2e6).all()


def test_mips_without_the_counted_clock_is_refused(arena):
    with pytest.raises(InputError, match="mips is for the counted clock; add `clock: counted`"):
        arena.run(PAIR, rules={"mips": 100})


def alter(statement):
    with contextlib.closing(sqlite3.connect("out/results.sqlite")) as database, database:
        database.execute(statement)


SLOW_WAS_QUICK = "UPDATE attempts SET cpu_ns = 9, wall_ns = 9 WHERE instructions > 2002000"


@pytest.mark.parametrize("column", ["machine", "toolchain"])
def test_under_other_software_a_disagreement_is_no_difference_and_no_proof(arena, column):
    arena.run(PAIR, rules=COUNTED)
    alter(f"UPDATE setups SET {column} = 'old ' || {column}")
    said = output("rejudge", "out", "--play")
    assert "has changed since the run: it had old c" in said
    assert "Valgrind" not in said
    alter(SLOW_WAS_QUICK)
    said = output("rejudge", "out", "--play", status=3)
    assert "slow, puzzle 1 cannot be repeated here: stored ok" in said
    assert "differences: 0; cannot be repeated here: 1." in said


@blank_charts
def test_a_run_that_resumes_under_another_counter_says_so(arena, caplog):
    arena.run({"quick.c": PAIR["quick.c"]}, rules=COUNTED)
    alter("UPDATE setups SET machine = 'old ' || machine")
    done = called("run", arena.contest(PAIR, rules=COUNTED), "--out", "out")
    assert "unlike machines, and may be unfair: counter" in done.output + caplog.text


def test_rejudge_proves_a_score_by_playing_it_again(arena):
    arena.run(PAIR | {"broken.c": "(", "crashes.c": c_entry("abort();")}, rules=COUNTED)
    assert output("rejudge", "out", "--play") == "3 attempts played again; differences: 0\n"
    alter(SLOW_WAS_QUICK)
    said = output("rejudge", "out", "--play", "--jobs", 2, status=1)
    assert said.startswith("slow, puzzle 1: stored ok, 1 word, 1 point, 0.000009 ms; now ok,")
    assert said.endswith("differences: 1\n")

    arena.run(PAIR, out="measured")
    with pytest.raises(InputError, match="measured clock, which no play can repeat"):
        called("rejudge", "measured", "--play")
