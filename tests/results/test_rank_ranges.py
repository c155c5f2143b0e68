"""The method behind "sure". Each simulation has a fixed seed; benchmarks/ has larger ones."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

import egglob
from egglob.model import Finding, Verdict
from egglob.results.paired import Error, lead_error
from egglob.results.rank_ranges import ranges_of
from egglob.results.uncertainty import SURE, errors_between
from egglob.ruling import Ruling
from helpers import output
from made_up import answer, store_run

WORTH = {4: 700, 5: 3500, 6: 8000, 7: 17000}
NOISES = {
    "normal": lambda random, shape: random.normal(1, 0.1, shape),
    "skewed": lambda random, shape: random.lognormal(0, 1, shape),
    "failures": lambda random, shape: np.where(
        random.random(shape) < 0.1, -20, random.normal(1, 0.1, shape)
    ),
}


def ranges(scores, sizes):
    """Each entry's best and worst rank."""
    order = np.argsort(-(totals := scores.sum(axis=1)), kind="stable")
    leads = np.subtract.outer(totals[order], totals[order])
    best, worst, _ = ranges_of(leads, errors_between(scores[order], sizes))
    return np.array([best, worst])[:, np.argsort(order)]


def test_on_one_size_the_interval_is_that_of_the_paired_t_test():
    old, new = np.random.default_rng(1).normal(100, 10, (2, 7))
    low, high = stats.ttest_rel(new, old).confidence_interval()
    assert lead_error(old, new, np.zeros(7)).margin() == pytest.approx(7 * (high - low) / 2)


@pytest.mark.parametrize("freedom", [4, 4.5, 9, 100, 1e9])
def test_a_z_score_is_as_unlikely_as_its_t(freedom):
    t = np.geomspace(0.01, 4.5, 50)
    exact = -special.ndtri(special.stdtr(freedom, -t))
    assert Error(1, freedom, np.zeros((2, 1))).z_score(t) == pytest.approx(exact, abs=2e-4)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("puzzles", [5, 10, 20, 200])
@pytest.mark.parametrize("kinds", [1, 4, 200])
def test_a_lead_between_equals_is_seldom_sure(noise, puzzles, kinds):
    random, sizes = np.random.default_rng(1), np.arange(puzzles) % kinds
    worth = np.geomspace(700, 17000, sizes.max() + 1)[sizes]
    pair = worth * NOISES[noise](random, (2, 5000, puzzles))
    sure = [lead_error(a, b, sizes).z_score((a - b).sum(1)) >= SURE for a, b in (pair, pair[::-1])]
    assert np.any(sure, axis=0).mean() <= 0.06


def test_among_30_that_differ_by_a_hair_even_the_best_and_worst_keep_their_places_in_range():
    random, ranks = np.random.default_rng(1), np.arange(1, 31)
    found = [ranges(random.normal(size=(30, 10)), np.zeros(10)) for _ in range(300)]
    assert np.mean([(best <= ranks) & (ranks <= worst) for best, worst in found], 0).min() >= 0.94


def test_entries_that_are_far_apart_each_have_one_place():
    scores = np.random.default_rng(1).normal(size=(30, 10)) - 4 * np.arange(30)[:, np.newaxis]
    assert ranges(scores, np.zeros(10)).tolist() == [[*range(1, 31)]] * 2


def test_copies_share_a_place_and_a_tie_by_luck_does_not():
    even, uneven = np.full(6, 10.0), np.array([9.0, 11] * 3)
    assert ranges(np.array([even + 9, even, even]), np.zeros(6)).tolist() == [[1, 2, 2]] * 2
    assert ranges(np.array([even, uneven]), np.zeros(6)).tolist() == [[1, 1], [2, 2]]


@pytest.mark.parametrize("puzzles", [10, 20, 200])
def test_a_rivals_crash_puts_no_clear_lead_in_doubt_and_makes_none_by_itself(puzzles):
    noise = np.resize([[1.0, -1], [-1, 1]], (puzzles, 2)).T
    crash = np.outer([0, -15_000], np.arange(puzzles) == 3)
    assert ranges(100 + noise + crash + [[5], [0]], np.zeros(puzzles))[1, 0] == 1
    assert ranges(100 + noise + crash, np.zeros(puzzles))[1, 0] == 2


def stored(folder, sizes, rulings=(), **points):
    def earning(amount):
        found = Finding(Verdict.OK, "", 1, round(amount))
        return lambda puzzle: replace(answer("CAT", ms=40)(puzzle), finding=found)

    played = {name: list(map(earning, amounts)) for name, amounts in points.items()}
    return store_run(
        folder, played, rulings=rulings, sequences={"main": ["X" * size**2 for size in sizes]}
    )


@pytest.mark.parametrize("puzzles", [5, 8, 12, 20])
def test_winning_each_puzzle_by_about_a_fifth_is_sure_however_the_sizes_mix(tmp_path, puzzles):
    sizes = np.resize([*WORTH], puzzles)
    worth, gains = np.vectorize(WORTH.get)(sizes), np.resize([1.13, 1.27, 1.2], puzzles)
    run = stored(tmp_path, sizes, winner=worth * gains, other=worth)
    assert not egglob.load(run).leaderboard()["too_close"][0]


@pytest.mark.parametrize("puzzles", [7, 24])
def test_the_standings_are_sure_just_where_compare_is(tmp_path, puzzles):
    sizes = np.resize([*WORTH], puzzles)
    a, b = np.vectorize(WORTH.get)(sizes) * np.random.default_rng(1).normal(1, 0.1, (2, puzzles))
    run = stored(tmp_path / "unadjusted", sizes, a=a, b=b)
    low = egglob.compare(f"{run}:b", f"{run}:a").interval[0]
    for more, too_close in [(-5, True), (5, False)]:
        ruling = Ruling("adjust", "why", entry="a", points=more - low)
        run = stored(tmp_path / str(more), sizes, [ruling], a=a, b=b)
        assert egglob.load(run).leaderboard()["too_close"][0] == too_close


def test_a_percentage_scales_the_luck_too(tmp_path):
    uneven = np.resize([100, 5000, 300, 900], 10)
    late = Ruling("adjust", "late", entry="a", percent=-40)
    board = egglob.load(stored(tmp_path, [4] * 10, [late], a=2 * uneven, b=uneven)).leaderboard()
    assert board["entry"][0] == "a"
    assert not board["too_close"][0]


def test_of_tied_winners_only_the_one_in_doubt_has_the_mark(tmp_path):
    run = stored(tmp_path, [4] * 6, a=[50, 150] * 3, b=[100] * 6, c=[90] * 6)
    marks = ["≈ 3rd" in line for line in output("leaderboard", run).splitlines()[2:5]]
    assert marks == [True, False, False]


def test_nobody_has_first_place_in_range_beside_a_sure_winner():
    random, sure = np.random.default_rng(1), 0
    for _ in range(50):
        scores = random.normal(size=(30, 10)) + 1.7 * (np.arange(30) == 0)[:, np.newaxis]
        best, worst = ranges(scores, np.zeros(10))
        sure += worst[0] == 1
        assert worst[0] > 1 or best[1:].min() == 2
    assert sure > 10


def test_a_rival_that_scores_nothing_does_not_make_the_lead_exact():
    own = np.array([700.0, 3500, 8000, 17000, 650])
    assert 10_000 < lead_error(own, np.zeros(5), np.arange(5)).margin() < own.sum()
