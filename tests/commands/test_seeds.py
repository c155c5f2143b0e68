from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import egglob
from egglob.baselines.file import read_baseline
from egglob.commands.compare.difference import difference_of
from egglob.games.registry import game_named
from helpers import CATS, FINDS_CAT, needs_compiler_for, python_entry
from made_up import record

BY_SEED = python_entry("wordsFound[:2] = 'CAT', 'CATS'\nreturn int(os.environ['EGGLOB_SEED']) - 1")


def with_seeds(*each):
    return replace(record(each[0]), rows=pd.concat(record(points).rows for points in each))


def test_a_contest_has_seed_1_and_each_repeat_the_next(arena, caplog):
    assert list(arena.run({"e.py": BY_SEED}, grids=[CATS] * 5).results().words) == [0] * 5
    egglob.save_baseline("e.py", "base.json", contest="contest.yaml", repeat=3)
    assert [row.word_points for row in read_baseline(arena.folder / "base.json").attempts] == [
        0
    ] * 5 + [1] * 5 + [2] * 5
    assert "identical" not in caplog.text
    (arena.folder / "base.source.zip").unlink()
    unchanged = egglob.compare("base.json", "e.py", contest="contest.yaml")
    assert unchanged.totals.word_points_change.iloc[-1] == 0  # though seed 1 is its unluckiest
    egglob.save_baseline("e.py", "base.json", contest="contest.yaml")
    assert "holds fewer seeds than its 3" in caplog.text


def test_identical_repeats_and_an_idle_param_are_warned_of(arena, caplog):
    contest = arena.contest({"e.py": f"{FINDS_CAT}# EGGLOB_PARAM_HEAT"})
    repeats, params = egglob.compare(
        "e.py", "e.py", contest=contest, repeat=2, new_params={"haet": 2}
    ).warnings
    assert "identical answers" in repeats
    assert "changing the param haet changed nothing" in params
    assert "never mentions the param 'haet'; did you mean 'heat'?" in caplog.text


def test_luck_that_a_seed_brings_to_every_puzzle_is_no_alarm():
    random = np.random.default_rng(1)

    def alarms(share, old_seeds, new_seeds):
        def side(seeds, mean):
            lucks = random.normal(mean, 30, (seeds, 1))
            return with_seeds(*lucks + random.normal(0, 10, (seeds, 20)))

        pairs = ((side(old_seeds, 1000), side(new_seeds, 1000 * share)) for _ in range(15))
        return sum(not difference_of(old, new).ok for old, new in pairs)

    assert alarms(1, 1, 1) >= 4  # one seed can't show it
    assert alarms(1, 5, 1) <= 1
    assert alarms(1, 3, 3) <= 1
    assert alarms(0.8, 5, 1) == 15


def test_a_loss_against_one_seed_suggests_more():
    old = replace(record([1000] * 8), stored_in="baseline")
    assert "--repeat 5" in difference_of(old, record([1010, *[900] * 7])).warnings[0]
    assert not difference_of(old, record([900] * 8)).warnings


@pytest.mark.parametrize("name", ["hill-climber", "shuffler", "saver"])
def test_the_samples_follow_the_seed(name):
    needs_compiler_for("e.cpp")
    ends = [egglob.try_entry(f"builtin:{name}", seed=seed).row["final_grid"] for seed in (1, 2)]
    assert ends[0] != ends[1]


def test_the_pascal_starter_follows_the_seed(arena):
    needs_compiler_for("e.pas")
    starter = (game_named("alchemy").starters / "starter.pas").read_text()
    entry = arena.write("e.pas", starter.replace("\nend.", "\n  WriteLn(RandSeed);\nend."))
    assert egglob.try_entry(entry, seed=7).log.split() == ["7"]
