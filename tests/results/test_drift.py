"""Rank ranges and intervals allow for what turns can't cancel."""

import re
from dataclasses import replace

import pytest

import egglob
from egglob.api import runs
from egglob.model import Finding, Timing, Verdict
from helpers import blank_charts, called, json_output, output
from made_up import SETUP, answer, failure, store_run

pytestmark = blank_charts


def steady(ms, probe_ns=None, setup=SETUP):
    attempt = answer("CAT", ms=ms, setup=setup)
    return [lambda puzzle: replace(attempt(puzzle), probe_ns=probe_ns)] * 20


def too_close(folder):
    return json_output("leaderboard", folder)[0]["too_close"]


@pytest.mark.parametrize(
    ("first", "second", "heats", "close"),
    [
        pytest.param(0.040, 0.043, None, True, id="microseconds apart"),
        pytest.param(0.040, 0.080, None, False, id="tens of microseconds apart"),
        pytest.param(20, 20.3, None, True, id="as two processes differ"),
        pytest.param(20, 22, None, False, id="a tenth slower in one heat"),
        pytest.param(20, 22, ["a", "b"], True, id="a tenth slower in another heat"),
        pytest.param(20, 40, ["a", "b"], False, id="twice as slow in another heat"),
    ],
)
def test_which_differences_in_time_are_sure(tmp_path, first, second, heats, close):
    folder = store_run(tmp_path, {"a": steady(first), "b": steady(second)}, heats=heats)
    assert too_close(folder) == close


@pytest.mark.parametrize(
    ("other", "close"),
    [
        pytest.param(steady(32, 100), False, id="the core kept its speed"),
        pytest.param(steady(32, 160), True, id="the core slowed as much"),
        pytest.param(steady(32, 100, replace(SETUP, machine="Other")), True, id="another machine"),
    ],
)
def test_the_probe_and_the_machine_say_how_far_heats_may_differ(tmp_path, other, close):
    played = {"a": steady(20, 100), "b": other}
    assert too_close(store_run(tmp_path, played, heats=["a", "b"])) == close


def test_one_heats_own_speed_is_no_error(tmp_path):
    played = {"slow": [answer("CAT", "CATS", ms=19)] * 20, "quick": [answer("CAT")] * 20}
    assert not too_close(store_run(tmp_path, played))


def test_many_heats_of_a_late_entry_do_not_average_its_sitting_away(tmp_path):
    sequences = {f"s{n}": ["CATS" + "X" * 12] for n in range(20)}
    played = {"a": steady(20, 100), "b": steady(23, 100)}
    one_sitting = store_run(tmp_path / "one", played, sequences=sequences, heats=["a", "b"])
    for heats in (["a"], ["b"]):
        late = store_run(tmp_path / "late", played, sequences=sequences, heats=heats)
    assert not too_close(one_sitting)
    assert too_close(late)


def test_a_podium_place_that_hangs_on_drift_names_the_command_that_settles_it(tmp_path):
    played = {"a": steady(20), "b": steady(22), "late one": steady(21), "far": steady(200)}
    run = store_run(tmp_path / "apart", played, heats=[["a", "b", "far"], ["late one"]])
    said = called("leaderboard", run).stderr
    assert "egglob run --replay a --replay 'late one' --replay b," in said
    assert "--replay" not in egglob.load(run).report(anonymous=True).read_text()
    assert called("leaderboard", store_run(tmp_path / "together", played)).stderr == ""


def test_compare_is_sure_of_a_tenth_only_within_a_heat(tmp_path):
    played = {"a": steady(200), "b": steady(220)}
    together = store_run(tmp_path / "together", played)
    apart = store_run(tmp_path / "apart", played, heats=["a", "b"])
    egglob.save_baseline(f"{together}:a", tmp_path / "a.json")
    (tmp_path / "a.source.zip").unlink()
    assert egglob.compare(f"{together}:a", f"{together}:b").conclusion == "worse"
    for old, new in [(f"{apart}:a", f"{apart}:b"), (tmp_path / "a.json", f"{together}:b")]:
        found = egglob.compare(old, new)
        assert found.conclusion == "same"
        assert found.inconclusive
        assert "did not take turns" in str(found)


def test_a_loss_that_drift_may_excuse_does_not_become_the_baseline(tmp_path):
    run, baseline = store_run(tmp_path, {"a": steady(200), "b": steady(250)}), tmp_path / "a.json"
    egglob.save_baseline(f"{run}:a", baseline)
    (tmp_path / "a.source.zip").unlink()
    before = baseline.read_text()
    said = called("compare", baseline, f"{run}:b", "--save-baseline", baseline).stderr
    assert "Not saved" in said
    assert "Wrote" not in said
    assert baseline.read_text() == before


def waiting(points, waited_ms, reads_real_time=True):
    setup = replace(SETUP, reads_real_time=reads_real_time)

    def attempt(puzzle):
        timing = Timing(40 * 10**6, (40 + waited_ms) * 10**6, waited_ms * 10**6)
        found = Finding(Verdict.OK, "", 1, points)
        return replace(answer("CAT", setup=setup)(puzzle), finding=found, timing=timing)

    return [attempt] * 20


@pytest.mark.parametrize(("waited_ms", "worst_rank"), [(0, 1), (1, 1), (80, 2)])
def test_a_lead_over_an_entry_that_waited_for_its_core_is_not_sure(tmp_path, waited_ms, worst_rank):
    run = store_run(tmp_path, {"quiet": waiting(2400, 0), "hurried": waiting(1700, waited_ms)})
    assert json_output("leaderboard", run)[0]["worst_rank"] == worst_rank
    warnings = " ".join(runs.standings([run]).warnings)
    assert ("was busy: hurried can read real time" in warnings) == (worst_rank == 2)


def test_an_entry_that_cannot_read_real_time_gets_no_allowance_for_waiting(tmp_path):
    played = {"quiet": waiting(2400, 0), "patient": waiting(1700, 80, reads_real_time=False)}
    assert not too_close(store_run(tmp_path, played))


def test_advice_goes_to_the_terminal_and_not_to_the_page(tmp_path):
    run = store_run(tmp_path, {"quiet": waiting(2400, 0), "hurried": waiting(1700, 80)})
    assert "on a quiet machine: egglob run --replay hurried," in called("leaderboard", run).stderr
    page = egglob.load(run).report().read_text()
    assert "hurried can read real time" in page
    assert "quiet machine" not in page
    assert "--replay" not in page


@pytest.mark.parametrize("lead", range(20, 60, 3))
def test_a_place_does_not_hang_on_drift_where_time_is_next_to_nothing(tmp_path, lead):
    """Somewhere among these leads, any further error at all tips the verdict."""
    uneven = [waiting(1000 + lead + luck, 0)[0] for luck in (-80, 80) * 10]
    run = store_run(tmp_path, {"a": uneven, "b": waiting(1000, 0)}, heats=["a", "b"])
    assert runs.standings([run]).warnings == []


def test_a_winner_is_sure_only_against_everyone(tmp_path):
    erratic = [*waiting(130, 0)[:19], failure("crash")]
    played = {"first": waiting(100, 0), "second": waiting(90, 0), "erratic": erratic}
    run = store_run(tmp_path, played, penalty=1000)
    assert [row["entry"] for row in json_output("leaderboard", run)] == [*played]
    assert too_close(run)
    assert "1–2 ≈ 3rd" in output("leaderboard", run)  # noqa: RUF001
    assert "too close to call. erratic might be ahead" in headline(run)


def test_a_gap_that_would_round_to_nothing_is_shown_with_more_digits(tmp_path):
    run = store_run(tmp_path / "run", {"a": steady(1), "b": steady(1.00031)}, clock="counted")
    assert "0.00031 ahead of b. That lead is sure" in headline(run)
    output("feedback", run, "--out", tmp_path / "feedback")
    assert "0.00031 behind first place" in (tmp_path / "feedback/b.html").read_text()


def headline(run):
    [lead] = re.findall(r'(?s)<p class="lead">(.*?)</p>', egglob.load(run).report().read_text())
    return " ".join(re.sub("<.*?>", "", lead).split())
