import logging
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import egglob
from egglob.commands.compare.difference import Gate, difference_of
from egglob.commands.compare.intervals import anytime_tail, unseen_margin
from egglob.commands.compare.summary import summary
from egglob.commands.twins import twins_of
from egglob.execution.cores import usable_cores
from egglob.games.registry import game_named, game_names
from egglob.options import PlayOptions
from egglob.pytest_plugin import Judge
from egglob.results.paired import TAIL, lead_error
from egglob.session import Session, read_plan
from helpers import CATS, FINDS_CAT, SOON, json_output, output, python_entry
from made_up import record
from manual import follow

FREE_TIME = {"ms_per_point": 1e6}
ROLLED = [{"generate": {"count": 12, "sizes": [4, 5], "seed": 1}}]
# Any three cubes but Q are a word here, so it earns a few points on whatever is rolled.
LAYS_WORDS = python_entry(
    """
    calls.append(0)
    if len(calls) == int(param("CRASH", 0)) or param("GRID", "?") in str(puzzle):
        raise ValueError("a <b>*secret*</b> fault")
    letters = [cube for cube in puzzle if cube != ord("Q")]
    puzzle[:] = letters + [ord("Q")] * (len(puzzle) - len(letters))
    words = {bytes(puzzle[at : at + 3]).decode() for at in range(dimension - 2)}
    words = sorted(words)[random.random() < float(param("LOSS", 0)) :]
    wordsFound[: len(words)] = words
    return len(words)
    """,
    """
    import random
    calls = []
    param = lambda name, otherwise: os.environ.get("EGGLOB_PARAM_" + name, otherwise)
    random.seed(param("DICE", 0))
    """,
)


@pytest.fixture
def rolled(arena):
    letters = "ABCDEFGHIJKLMNOPRSTUVWXYZ"
    words = [a + b + c for a in letters for b in letters for c in letters]
    return arena.contest({"e.py": LAYS_WORDS}, words=words, puzzles=ROLLED, rules=FREE_TIME)


def versus(contest, new_params=None, **options):
    return egglob.compare("e.py", "e.py", contest=contest, new_params=new_params, **options)


def test_two_sides_that_fail_everywhere_do_not_pass(arena):
    arena.contest({"e.py": python_entry("raise ValueError")}, grids=[CATS] * 5)
    output("compare", "e.py", "--contest", "contest.yaml", "--save-baseline", "base.json")
    for more in ([], ["--until-sure"]):
        found = json_output("compare", "base.json", "e.py", *more, status=1)
        assert (found["conclusion"], found["change"], len(found["puzzles"])) == ("too_few", None, 5)


@pytest.mark.parametrize(
    ("points", "ms", "limit", "conclusion", "said"),
    [
        (1000, 126, None, "within_tolerance", "the time by +26.0% ("),
        (1000, 126, 10, "slower", "SLOWER by over 10%"),
        (2000, 126, 10, "slower", "the score changed by +100.4%"),
        (900, 126, 10, "worse", "the time by +26.0% ("),
        (1000, 108, 10, "within_tolerance", "A slowdown of over 10% is not ruled out"),
        (1000, 101, 0, "same", "the time by +1.0% ("),
    ],
)
def test_each_summary_gives_the_time_and_a_clear_slowdown_fails(
    points, ms, limit, conclusion, said
):
    old, new = record([1000] * 8, ms=100), record([points] * 8, ms=ms)
    for side in (old, new):
        side.rows["heat"] = side.rows["sitting"] = "shared"
    found = difference_of(old, new, Gate(max_slowdown_percent=limit))
    assert found.conclusion == conclusion
    assert said in summary(found)


def test_a_slowdown_of_one_size_fails_though_the_whole_hides_it(arena):
    waits = python_entry("time.sleep(SMALL if dimension == 4 else 0.04)\nreturn 0")
    sides = [
        arena.write(f"{n}.py", f"SMALL = {s}\n{waits}") for n, s in [("a", 0.001), ("b", 0.02)]
    ]
    puzzles = [CATS] * 5 + ["X" * 25] * 6
    found = egglob.compare(
        *sides,
        contest=arena.contest(puzzles=puzzles),
        max_slowdown_percent=100,
        tolerance_percent=100,
    )
    assert found.conclusion == "slower"
    assert not found.ok
    assert "At size 4 the time changed by +" in found.summary


def test_looking_at_every_puzzle_keeps_the_error_rate_where_the_usual_interval_would_not():
    random, sizes = np.random.default_rng(1), np.resize([4, 5, 6, 7], 2000)
    worth = np.resize([700, 3500, 8000, 17000], 2000)
    looks = np.unique(np.geomspace(5, 2000, 60).astype(int))

    def is_ever_wrong(tail):
        old, new = worth * random.normal(1, 0.1, (2, 2000))
        return any(
            (new - old)[:n].sum() < -lead_error(old[:n], new[:n], sizes[:n]).margin(tail(n))
            for n in looks
        )

    assert sum(is_ever_wrong(anytime_tail) for _ in range(200)) <= 200 * TAIL
    assert sum(is_ever_wrong(lambda _: TAIL) for _ in range(100)) >= 10


def test_a_loss_that_falls_on_few_puzzles_seldom_gets_a_sure_pass():
    random, sizes = np.random.default_rng(1), np.resize([4, 5, 6, 7], 5000)
    old = np.resize([700.0, 3500, 8000, 17000], 5000)

    def passes(tolerance):
        new = old * (random.random(5000) > 0.0101)
        for n in np.geomspace(12, 1250, 48).astype(int) * 4:
            margin = lead_error(new[:n], old[:n], sizes[:n]).margin(tail := anytime_tail(n))
            low = (new - old)[:n].sum() - np.hypot(margin, unseen_margin(old[:n], tail))
            if low > -tolerance * old[:n].sum():
                return True
        return False

    assert sum(passes(0.01) for _ in range(300)) <= 300 * 0.05
    assert all(passes(0.03) for _ in range(10))


def test_a_change_is_not_passed_as_sure_until_a_rare_bug_would_have_shown(rolled):
    found = versus(rolled, {"dice": 1}, until_sure=True, tolerance_percent=10)
    assert found.ok
    assert not found.inconclusive
    assert 40 < len(found.puzzles) < 60  # 0.9 ** 40 is 1.5%
    assert f"sure after {len(found.puzzles)} puzzles" in found.summary
    assert versus(rolled, until_sure=True, max_puzzles=10).inconclusive  # short of the contest's 12


def test_with_repeats_a_failure_is_excused_only_by_the_same_seed(arena):
    by_seed = python_entry(
        "return 0 // (os.environ['EGGLOB_SEED'] != os.environ['EGGLOB_PARAM_BAD'])"
    )
    options = {"contest": arena.contest({"e.py": by_seed}), "repeat": 2, "old_params": {"bad": 2}}
    for fail_fast in (False, True):
        found = versus(**options, new_params={"bad": 1}, fail_fast=fail_fast)
        assert found.conclusion == "new_failure"


def test_until_sure_passes_no_sooner_than_the_contests_end_and_may_fail_before(rolled, caplog):
    caplog.set_level(logging.INFO)
    same = versus(rolled, until_sure=True)
    assert same.ok
    assert not same.inconclusive
    assert len(same.puzzles) == 12
    assert "after 12 puzzles, the score changed by +0.0% (95% interval" in caplog.text
    worse = versus(rolled, {"loss": 1}, until_sure=True)
    assert worse.conclusion == "worse"
    assert len(worse.puzzles) < 12


@pytest.mark.parametrize("jobs", [1, 2])
def test_until_sure_finds_what_the_contests_own_puzzles_miss(rolled, jobs):
    slight = {"loss": 0.2, "dice": 5}
    assert versus(rolled, slight).conclusion == "same"
    found = versus(rolled, slight, until_sure=True, jobs=jobs)
    assert found.conclusion == "worse"
    assert sorted(found.puzzles.puzzle) == list(range(1, len(found.puzzles) + 1))
    assert found.puzzles.grid.is_unique


def test_until_sure_stops_at_its_limit_and_says_so(rolled):
    found = versus(rolled, {"loss": 0.2, "dice": 5}, until_sure=True, max_puzzles=17)
    assert found.ok
    assert found.inconclusive
    assert len(found.puzzles) == 16  # as many of each size
    assert "Still not sure after 16 puzzles" in found.summary


def test_a_beginning_without_the_contests_mix_settles_nothing(arena):
    trades = python_entry("wordsFound[:2] = 'CAT', 'CATS'\nreturn 2 * (dimension - 4)")
    contest = arena.contest(
        {"a.py": FINDS_CAT, "b.py": trades},
        grids=[CATS] * 10 + [CATS + "X" * 9] * 10,
        rules=FREE_TIME,
    )
    found = egglob.compare("a.py", "b.py", contest=contest, until_sure=True, max_puzzles=39)
    assert found.ok
    assert len(found.puzzles) == 20


def test_a_failure_on_a_rolled_puzzle_can_be_repeated(rolled):
    grid = twins_of(read_plan(rolled), 1).puzzles[2].grid
    egglob.save_baseline("e.py", "base.json", contest=rolled)
    params = {"loss": 0.2, "dice": 5, "grid": grid}
    found = egglob.compare("base.json", "e.py", new_params=params, until_sure=True)
    [failure] = found.new_failures.itertuples()
    assert (failure.puzzle, failure.grid) == (15, grid)
    assert "--puzzles 1-3 --roll 1" in failure.command
    assert failure.command.endswith("--contest base.json")
    assert "ValueError" in follow(failure.command, status=1)


@pytest.mark.parametrize("game", game_names())
def test_twins_are_other_puzzles_of_the_same_kind(game):
    def kinds(plan):
        settings = game_named(game).settings_like
        return [(puzzle.size, puzzle.attachment, settings(puzzle)) for puzzle in plan.puzzles]

    plan = Session(PlayOptions(game=game)).plan
    first, second = twins_of(plan, 1), twins_of(plan, 2)
    assert kinds(first) == kinds(plan)
    assert first.puzzles == twins_of(plan, 1).puzzles
    assert (
        max(Counter(p.grid for roll in (plan, first, second) for p in roll.puzzles).values()) == 1
    )


def test_fail_fast_stops_at_a_new_failure_and_not_at_an_old_one(rolled):
    assert len(versus(rolled, {"crash": 7}).puzzles) == 12
    found = versus(rolled, {"crash": 7}, fail_fast=True)
    assert (found.conclusion, len(found.puzzles)) == ("new_failure", 7)
    assert "On the rest, the score changed by" in found.summary
    both = versus(rolled, {"crash": 7}, old_params={"crash": 7}, fail_fast=True)
    assert both.ok
    assert len(both.puzzles) == 12


def test_a_time_limit_holds_for_stored_scores_too(arena):
    slow = python_entry("time.sleep(0.3 * (dimension == 5))\nreturn 0")
    arena.run({"e.py": slow}, grids=[CATS] * 5 + ["X" * 25], rules=FREE_TIME)
    found = egglob.compare("out:e", "e.py", time_limit_s=0.1, tolerance_percent=1e9)
    [late] = found.puzzles.query("puzzle == 6").itertuples()
    assert found.ok
    assert late.verdict_old == "timeout"
    assert late.verdict_new == "timeout"
    assert late.command.endswith("--time-limit-s 0.1")


@pytest.mark.skipif(len(usable_cores()) < 2, reason="needs two cores")
def test_jobs_cut_a_sequence_unless_its_scores_are_to_be_kept(rolled):
    assert versus(rolled, {"crash": 7}, jobs=2).ok  # no process gets that far
    assert not versus(rolled, {"crash": 7}, jobs=2, save_baseline="base.json").ok


def test_markdown_is_short_keeps_text_as_text_and_tells_no_secret(arena, rolled):
    arena.write("<b>_e.py", LAYS_WORDS)
    arguments = ["e.py", "<b>_e.py", "--new-param", "crash=7", "--contest", rolled]
    text = output("compare", *arguments, "--format", "markdown", status=1)
    assert text.startswith(
        "### \\<b\\>\\_e against e\n\n**WORSE**: new failures on 1 of 12 puzzles."
    )
    assert "\n    puzzle 7: crash: ValueError: a <b>*secret*</b> fault\n" in text
    assert re.findall(r"(?m)^\| (.*?) \| all", text) == ["word points", "time, ms", "score"]
    rolled.write_text(f"{rolled.read_text()}closes: {SOON}")
    assert "secret" not in output("compare", *arguments, "--format", "markdown", status=1)


def test_the_fixture_takes_the_gates_options(arena, rolled):
    options = {"until_sure": True, "max_puzzles": 400, "fail_fast": True, "jobs": 1}
    options |= {"time_limit_s": 5, "max_slowdown_percent": 1e6, "contest": "contest.yaml"}
    Judge(arena.folder, saving=True).assert_no_worse("e.py", "base.json", **options)
    assert '"time_limit_s": 5' in Path("base.json").read_text()
    with pytest.raises(pytest.fail.Exception, match="WORSE"):
        Judge(arena.folder, saving=False).assert_no_worse(
            "e.py", "base.json", params={"loss": 0.2, "dice": 5}, **options
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("e.py --max-puzzles 50", "is for --until-sure"),
        ("e.py --until-sure --max-puzzles 0", "must be 5 or more"),
        ("e.py --until-sure --max-puzzles 5 --save-baseline b.json", "holds all 12 puzzles"),
        ("e.py --max-slowdown -1", "percentage of 0 or more"),
        ("e.py --max-slowdown lots", "such as 2%"),
        ("e.py --jobs 0", "jobs must be 1 or more"),
        ("e.py --time-limit-s 0", "over 0"),
        ("--until-sure --save-baseline b.json", "need both OLD and NEW"),
    ],
)
def test_what_makes_no_sense_is_refused(rolled, options, message):
    with pytest.raises(egglob.InputError, match=message):
        output("compare", "e.py", *options.split(), "--contest", rolled)
