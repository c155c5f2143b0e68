"""Strength is a matter for benchmarks/. Here they must be legal, repeatable and well ahead."""

import functools

import pytest

import egglob
import tiles
from egglob.model import Rules

# With the limits of `check`, so that each solver is compiled only once.
play = functools.partial(tiles.play, rules={"memory_mb": Rules().memory_mb})


@pytest.mark.parametrize(
    ("game", "sample", "budget", "generate", "lead"),
    [
        ("bubbles", "saver", {"width": 8}, {"sizes": [15, 15, 17], "style": "samegame"}, 1.5),
        ("bubbles", "saver", {"width": 8}, {"sizes": [13, 13, 17], "style": "breaker"}, 1.5),
        ("alchemy", "line-filler", {"futures": 4}, {"sizes": [5, 7, 11]}, 1.05),
    ],
)
def test_a_fixed_budget_repeats_and_beats_the_sample(arena, game, sample, budget, generate, lead):
    entries = [
        {"name": name, "path": "builtin:reference", "params": budget | {"seed": seed}}
        for name, seed in (("first", 1), ("again", 1), ("reseeded", 2))
    ]
    puzzles = [{"generate": generate | {"count": 3, "seed": 1}}]
    rows = play(arena, game, {}, puzzles, entries=[*entries, f"builtin:{sample}"])
    assert {row.verdict for row in rows} == {"ok"}
    points = {r.entry: [o.word_points for o in rows if o.entry == r.entry] for r in rows}
    assert points["first"] == points["again"] != points["reseeded"]
    assert sum(points["first"]) > lead * sum(points[sample])


@pytest.mark.parametrize("game", ["bubbles", "alchemy"])
def test_it_passes_the_check_at_the_price_of_time(game):
    found = egglob.check("builtin:reference", game=game)
    assert found.ok, str(found)


def test_bubbles_finds_the_best_game_on_a_small_board(arena):
    puzzles = [{"board": "ABB/ABC/ACC", "style": "samegame"}, {"board": "BC/AA/BC"}]
    rows = play(arena, "bubbles", {}, puzzles, entries=["builtin:reference"])
    assert [row.word_points for row in rows] == [1003, 6]


def test_alchemy_clears_what_it_can_of_a_deal_too_short_to_win(arena):
    puzzles = [{"size": 3, "pieces": "A1 A1"}, {"size": 11, "pieces": "A1 " * 12}]
    rows = play(arena, "alchemy", {}, puzzles, entries=["builtin:reference"])
    assert [row.word_points for row in rows] == [30, 110]
