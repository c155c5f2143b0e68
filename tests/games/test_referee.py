import itertools
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute_force
from egglob.games.boggle import tracer
from egglob.games.boggle.board import points_for
from egglob.games.boggle.finder import points_on, words_on
from egglob.games.boggle.referee import judge
from egglob.games.boggle.tracer import Tracer, unconfirmed
from egglob.games.words.dictionary import Dictionary
from egglob.games.words.lists.reader import bundled_words
from egglob.model import Answer
from made_up import puzzle_of


def dictionary_of(words):
    return Dictionary("test", tuple(sorted(set(words))))


def finding(grid, claims, dealt=None):
    grid = grid.replace(" ", "").ljust(16, "X")
    puzzle = puzzle_of(dealt or grid, dictionary_of([*claims, "ZA", "ZB", "ZC"]))
    return judge(puzzle, Answer(grid, len(claims), tuple(claims)))


@pytest.mark.parametrize(
    ("grid", "claims", "points"),
    [
        ("CATS", ["CAT", "CATS"], 2),
        ("TOXX", ["TO"], 0),
        ("QITE", ["QUIT", "QUITE"], 3),
        ("QUIT", ["QUUIT"], 2),
        ("QEUE", ["QUEUE"], 2),
        ("EBEX EFEX", ["BEE", "BEE", "FEE", "BEEF"], 3),
        ("QAIC DRNE ETAS NNIL", ["QUADRICENTENNIALS"], 65),
        ("Q" * 49, ["QU" * 49], 551),
        ("CATS", [], 0),
    ],
)
def test_legal_claims_score(grid, claims, points):
    found = finding(grid, claims)
    assert (found.verdict, found.word_points, found.words) == ("ok", points, len(set(claims)))


@pytest.mark.parametrize(
    ("grid", "claim", "reason"),
    [
        ("CATS", "SCAT", "no C is adjacent to the end of S"),
        ("XXXC ATXX", "CAT", "no A is adjacent to the end of C"),
        ("TOXX", "TOT", "a cube twice"),
        ("TOXX", "TOO", "a cube twice"),
        ("TOXX", "TA", "there is no A cube"),
        ("QITE", "QIT", "a Q without a U"),
        ("QUIT", "QUIT", "the Q cube spells QU"),
        ("A" * 21 + "X" * 7 + "A" * 21, "A" * 22, "a cube twice"),
    ],
)
def test_illegal_claims_name_the_rule(grid, claim, reason):
    found = finding(grid, [claim])
    assert (found.verdict, found.word_points) == ("illegal_word", 0)
    assert reason in found.detail


def test_points_by_length():
    assert [points_for("A" * n) for n in range(1, 11)] == [0, 0, 1, 1, 2, 3, 5, 11, 17, 23]


def test_claims_are_traced_on_the_rearranged_grid():
    dealt = "CATS" + "X" * 12
    assert finding("SCAT", ["SCAT"], dealt).word_points == 1
    assert finding("SCAT", ["CATS"], dealt).verdict == "illegal_word"


def test_the_same_letters_in_other_numbers_are_no_permutation():
    assert finding("CATT", [], dealt="CCAT" + "X" * 12).verdict == "illegal_grid"


def test_a_spent_budget_is_the_judges_fault_but_hides_no_illegal_word(monkeypatch):
    monkeypatch.setattr(tracer, "SEARCH_BUDGET", 0)
    grid = "A" * 21 + "X" * 7 + "A" * 21
    assert finding(grid, ["A" * 22]).verdict == "judge_error"
    assert finding(grid, ["A" * 22, "B"]).verdict == "illegal_word"


def test_words_of_one_letter_take_few_steps_on_any_board(monkeypatch):
    monkeypatch.setattr(tracer, "SEARCH_BUDGET", 2000)
    rolls = random.Random(1)
    for _ in range(40):
        grid = "".join(rolls.choices("AX", [rolls.uniform(1, 6), 1], k=49))
        traced = [bool(Tracer(grid).trace("A" * length)) for length in range(15, 50, 2)]
        assert traced == sorted(traced, reverse=True)


@st.composite
def boards_with_words(draw):
    """Few letters, so that near misses are common; half of the words follow a walk."""
    side = draw(st.integers(4, 7))
    grid = draw(st.text("ABQUX", min_size=side * side, max_size=side * side))
    words = draw(st.lists(st.text("ABQU", min_size=1, max_size=6), max_size=3))
    for _ in range(3):
        walk = [draw(st.integers(0, len(grid) - 1))]
        for _ in range(draw(st.integers(0, 6))):
            near = [cell for cell in range(len(grid)) if brute_force.touch(walk[-1], cell, side)]
            walk.append(draw(st.sampled_from(near)))
        words.append(brute_force.spelling(grid, walk))
    return grid, words


@pytest.mark.parametrize("quick_steps", [tracer.QUICK_STEPS, 0], ids=["quick", "pruning"])
@given(case=boards_with_words())
def test_the_tracer_agrees_with_brute_force(quick_steps, case):
    grid, words = case
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tracer, "QUICK_STEPS", quick_steps)
        for word in words:
            path = Tracer(grid).trace(word)
            assert bool(path) == brute_force.can_trace(grid, word)
            if path:
                side = math.isqrt(len(grid))
                assert brute_force.spelling(grid, path) == word
                assert len(set(path)) == len(path)
                assert all(brute_force.touch(a, b, side) for a, b in itertools.pairwise(path))


def test_pruning_agrees_with_brute_force_on_longest_paths(monkeypatch):
    monkeypatch.setattr(tracer, "QUICK_STEPS", 0)
    rolls = random.Random(2)
    for _ in range(60):
        grid = "".join(rolls.sample("A" * 10 + "X" * 15, 25))
        longest = max(n for n in range(1, 11) if Tracer(grid).trace("A" * n))
        assert brute_force.can_trace(grid, "A" * longest)
        assert not brute_force.can_trace(grid, "A" * (longest + 1))


@given(boards_with_words())
def test_the_referee_agrees_with_brute_force(case):
    grid, words = case
    found = finding(grid, words[:1] + list(dict.fromkeys(words)))
    if all(brute_force.can_trace(grid, word) for word in words):
        assert (found.verdict, found.word_points) == (
            "ok",
            sum(map(brute_force.points, set(words))),
        )
    else:
        assert found.verdict == "illegal_word"


@given(boards_with_words())
def test_tracing_in_bulk_confirms_no_impossible_word(case):
    grid, words = case
    impossible = [word for word in words if not brute_force.can_trace(grid, word)]
    assert set(unconfirmed(grid, words * 10)) >= set(impossible)


def test_tracing_in_bulk_leaves_only_the_illegal_word_of_a_real_answer():
    grid = "QAICDRNEETASNNIL"
    words = sorted(words_on(grid, bundled_words("english")).words)
    assert unconfirmed(grid, [*words, "QUADRICEPS"]) == ["QUADRICEPS"]


def test_what_bulk_tracing_gives_up_on_is_still_judged():
    words = ["A" * length for length in range(1, 50)]
    assert finding("A" * 49, words).words == 49
    assert finding("A" * 49, [*words, "A" * 50]).verdict == "illegal_word"


@given(boards_with_words())
def test_the_finder_agrees_with_brute_force(case):
    grid, words = case
    assert sorted(words_on(grid, dictionary_of(words)).words) == brute_force.scoring_words(
        grid, words
    )


def test_the_finder_copes_with_a_board_of_one_letter_and_with_no_words():
    assert points_on(["A" * 49], dictionary_of(["AAA", "A" * 49, "A" * 50])) == [1 + 257]
    assert sorted(words_on("A" * 16, dictionary_of([])).words) == []


def test_the_first_grids_own_trie_finds_what_the_whole_one_does():
    words = bundled_words("common").words
    whole = Dictionary("", words)
    words_on("X" * 16, whole)
    for grid in ("QITESANDRLOPUEMC", "PERSLATGSINETERS"):
        found = words_on(grid, Dictionary("", words))
        assert found.words
        assert found == words_on(grid, whole)
