import importlib
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brute_force
from egglob.execution.worker.protocol import STORAGE
from egglob.games.boggle.dice import roll_grids
from egglob.games.boggle.finder import points_on, words_on
from egglob.games.words.dictionary import Dictionary
from egglob.games.words.lists.reader import bundled_words
from egglob.model import Rules
from helpers import json_output, output


def reference():
    """Importing it compiles it, which only the process that runs these tests should wait for."""
    return importlib.import_module("egglob_reference")


def solver_of(iterations):
    return reference().Solver(reference().effort.Settings(iterations=iterations))


def solve(grid, words, solver=None, storage=None, iterations=3000):
    solver, cubes = solver or solver_of(iterations), bytearray(grid, "ascii")
    found = solver.solve(cubes, tuple(words), storage or memoryview(bytearray(STORAGE.size)))
    assert sorted(cubes.decode()) == sorted(grid)
    return cubes.decode(), found


@pytest.mark.parametrize("grid", [*roll_grids(4, [4, 5, 6, 7], seed=5), "QZSAEXITNNDERLUO"])
def test_it_multiplies_the_score_and_finds_every_word(grid):
    english = bundled_words("english")
    final, found = solve(grid, english.words, iterations=20_000)
    assert found == sorted(words_on(final, english).words)
    after, before = points_on([final, grid], english)
    assert after > 3 * before


def test_the_running_score_stays_exact_through_many_swaps():
    english, storage = bundled_words("english"), memoryview(bytearray(STORAGE.size))
    solve("QUAICDRNEETASNNILSERTOPEA", english.words, storage=storage)
    t = reference().tables.tables_in(storage)
    for _ in range(30):
        reference().anneal.anneal(t, 300, 1.5)
        grid = (t["letter"][:25] + ord("A")).astype(np.uint8).tobytes().decode()
        assert [t["score"]] == points_on([grid], english)


@settings(max_examples=60)
@given(
    st.integers(4, 7).flatmap(lambda n: st.text("ABQUX", min_size=n * n, max_size=n * n)),
    st.sets(st.text("ABQU", min_size=1, max_size=6), max_size=30),
)
def test_it_agrees_with_brute_force_on_qs_and_repeated_letters(grid, words):
    final, found = solve(grid, sorted(words), iterations=500)
    assert found == brute_force.scoring_words(final, words)


@pytest.mark.parametrize("grid", ["A" * 49, "Q" * 49, "A" * 21 + "X" * 7 + "A" * 21, "AAB" * 12])
def test_boards_with_millions_of_paths(grid):
    words = Dictionary("", tuple(sorted(face * n for face in ("A", "QU") for n in range(1, 51))))
    final, found = solve(grid, words.words)
    assert found == sorted(words_on(final, words).words)


@pytest.mark.parametrize(("cubes", "iterations"), [(16, 1), (49, 1), (49, 3000)])
def test_it_lays_out_a_word_that_swaps_would_not_find(cubes, iterations):
    grid = "PXOXLXIXCXEXMXAN".ljust(cubes, "X")
    assert solve(grid, ["POLICEMAN"], iterations=iterations)[1] == ["POLICEMAN"]


def test_a_million_words_fit_and_overflow_nothing():
    alphabet = b"AEINRSTLOCDUPM"
    letters = np.random.default_rng(1).choice(np.frombuffer(alphabet, np.uint8), (1_100_000, 9))
    letters[::4, 6:] = 0
    words = Dictionary("", tuple(np.unique(letters.view("S9")).astype(str).tolist()))
    assert len(words.words) > 1_000_000
    guarded = bytearray(STORAGE.size + 2**20)
    final, found = solve(
        (alphabet.decode() * 4)[:49], words.words, storage=memoryview(guarded)[: STORAGE.size]
    )
    assert found == sorted(words_on(final, words).words) != []
    assert not any(guarded[reference().tables.LAYOUT.itemsize :])


def test_one_solver_follows_a_changing_dictionary_through_a_long_sequence():
    solver, storage = solver_of(1000), memoryview(bytearray(STORAGE.size))
    rolls, common = random.Random(1), bundled_words("common").words
    for grid in roll_grids(reference().tables.MAX_PAST_BOARDS + 12, [7, 4, 6, 5], seed=8):
        words = Dictionary("", tuple(sorted(rolls.sample(common, rolls.choice([0, 1, 900, 900])))))
        final, found = solve(grid, words.words, solver, storage)
        assert found == sorted(words_on(final, words).words)


def test_seed_and_iterations_make_it_repeatable(arena):
    entries = [
        {"name": name, "path": "builtin:reference", "params": {"seed": seed, "iterations": 9000}}
        for name, seed in {"a": 1, "b": 1, "c": 2}.items()
    ]
    puzzles = [{"generate": {"count": 3, "sizes": [5], "seed": 1}}]
    usual = {"memory_mb": Rules().memory_mb}  # for which other tests compile it too
    rows = arena.run(
        entries=entries, puzzles=puzzles, dictionary="builtin:common", rules=usual
    ).results()
    a, b, c = (list(grids) for _, grids in rows.groupby("entry").final_grid)
    assert set(rows.verdict) == {"ok"}
    assert a == b != c


def test_effort_follows_the_price_the_board_the_score_and_the_limit():
    def seconds(side=7, first_score=10_000, **rules):
        effort = reference().effort.Effort(reference().effort.Settings(**rules), side)
        effort.settle(first_score)
        return effort.allowance / effort._pace

    assert seconds(ms_per_point=0.2) < seconds() / 10
    assert seconds(side=4, first_score=500) < seconds() / 10
    assert seconds(first_score=2) < 0.02
    assert seconds(time_limit_s=1) < 0.5
    assert seconds(ms_per_point=1e9) < 100


def test_solve_lists_the_words_and_can_rearrange(arena):
    arena.write("words.txt", "cat\ncats\nscat\nquits\nat\n")
    arguments = ["solve", "CATS", "XXXX", "XXXX", "XXXX", "--dictionary", "words.txt"]
    assert output(*arguments).endswith("  1  CAT CATS\n\n2 words, 2 points\n")
    assert json_output(*arguments, "--rearrange")["found"] == {"CAT": 1, "CATS": 1, "SCAT": 1}
