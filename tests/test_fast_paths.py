"""Each fast way of doing something, beside a plain way that must give the same."""

import io
import itertools
import logging
import os
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.image import imread

import brute_force
from egglob import InputError
from egglob.api import runs
from egglob.execution.sandbox.jail import OWN_PID, filter_for
from egglob.execution.sandbox.syscalls import compiled_filter
from egglob.games import chance
from egglob.games.boggle import finder
from egglob.games.boggle.dice import DICE, roll_grids
from egglob.games.boggle.review import lay_out, point_sources
from egglob.games.ladder.chains import steps_from
from egglob.games.words import dictionary
from egglob.games.words.dictionary import Dictionary, unpacked
from egglob.games.words.lists import reader
from egglob.model import Answer, Puzzle, Sample
from egglob.results.standings import Prices
from egglob.ruling import Ruling
from egglob_reports import chart_style, charts
from egglob_reports.sheet import Sheet
from egglob_reports.view import View
from helpers import needs_sandbox
from made_up import answer, failure, store_run


def plain_roll(seed, index, size):
    numbers, bag = chance.numbers(f"{seed}/{index}/{size}"), list(DICE[size])
    drawn = [bag.pop(next(numbers) % len(bag)) for _ in range(size * size)]
    return "".join(die[next(numbers) % len(die)] for die in drawn)


@pytest.mark.parametrize(("count", "sizes"), [(1, [7, 4]), (450, [4]), (1003, [5, 7, 6, 5, 4])])
def test_dice_rolled_in_bulk(count, sizes):
    turns = zip(range(count), itertools.cycle(sizes))
    assert roll_grids(count, sizes, -3) == [plain_roll(-3, *turn) for turn in turns]


def plain_sample(words, sample):
    lots = dictionary._lots(sample.key, len(words))
    by_lot = sorted(range(len(words)), key=lambda index: lots[8 * index : 8 * index + 8])
    return tuple(words[index] for index in sorted(by_lot[: sample.size]))


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("size", [0, 1, 77, 199, 200])
def test_a_sample_drawn_without_sorting(monkeypatch, size, tied):
    if tied:
        lots = b"".join(random.Random(1).choices([bytes([n] * 8) for n in (0, 9, 200)], k=200))
        monkeypatch.setattr(dictionary, "_lots", lambda *_: lots)
    words, sample = reader.bundled_words("common").words[:200], Sample(size, f"tied {tied}")
    assert unpacked(Dictionary("", words).attachment, sample).words == plain_sample(words, sample)


@given(st.lists(st.sampled_from(["a", "Word", "Z" * 40, "\n", "\n", "\r\n", "\r", " ", "é"])))
def test_a_plain_list_read_in_one_go(tmp_path_factory, parts):
    path = tmp_path_factory.getbasetemp() / "plain.txt"
    path.write_bytes("".join(parts).encode())

    def read(patch):
        said = []
        patch.setattr(logging.getLogger(reader.__name__), "info", lambda *note: said.append(note))
        try:
            return reader.read_word_list(path).words, said
        except InputError as error:
            return str(error)

    with pytest.MonkeyPatch.context() as patch:
        fast = read(patch)
        patch.setattr(reader, "_is_plain", lambda _: False)
        assert read(patch) == fast


@pytest.mark.parametrize("most_paths", [finder._MOST_PATHS, 0], ids=["easy", "hard"])
@given(
    grid=st.text("ABQUX", min_size=16, max_size=16),
    words=st.sets(st.text("ABQU", min_size=1, max_size=5), min_size=1, max_size=40).map(sorted),
    choices=st.randoms(),
)
def test_an_answer_laid_out_from_the_whole_lists_trie(most_paths, grid, words, choices):
    sample = Sample(choices.randint(0, len(words)), "key")
    puzzle = Puzzle(1, grid, 4, Dictionary("", tuple(words)).attachment, sample)
    known, claims = plain_sample(words, sample), tuple(choices.choices(words, k=8))
    legal = {word for word in claims if word in known and brute_force.can_trace(grid, word)}
    there = brute_force.scoring_words(grid, known)

    def best_first(words):
        return sorted(words, key=lambda word: (-brute_force.points(word), word))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finder, "_MOST_PATHS", most_paths)
        seen = lay_out(puzzle, Answer(grid, len(claims), claims))
    assert seen.words == best_first(legal)
    assert seen.missed == best_first(set(there) - legal)
    assert [claim for claim, _ in seen.offences] == [
        c for c in dict.fromkeys(claims) if c not in legal
    ]
    [sources] = point_sources(puzzle, [(grid, 0)])
    assert sources["unfound"] == sum(map(brute_force.points, there))


@pytest.mark.parametrize("most_paths", [finder._MOST_PATHS, 40], ids=["easy", "some hard"])
@settings(max_examples=40)
@given(
    grids=st.lists(st.text("ABQUXZ", min_size=16, max_size=16), min_size=2, max_size=20),
    words=st.sets(st.text("ABQUZ", min_size=1, max_size=5), max_size=30).map(sorted),
)
def test_the_points_on_many_grids_at_once(most_paths, grids, words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finder, "_MOST_PATHS", most_paths)
        assert finder.points_on(grids, Dictionary("", tuple(words))) == [
            sum(map(brute_force.points, brute_force.scoring_words(grid, words))) for grid in grids
        ]


@given(st.sets(st.text("ABC", min_size=2, max_size=3), min_size=1).map(sorted))
def test_a_ladders_steps_from_an_index(words):
    known = Dictionary("", tuple(words))
    for word in words * 2:  # the second time, they are remembered
        alike = [other for other in words if len(other) == len(word)]
        plain = [other for other in alike if sum(map(str.__ne__, word, other)) == 1]
        assert sorted(steps_from(word, known)) == plain


@pytest.fixture
def priced(tmp_path):
    played = {
        "slow": [answer("CAT", "CATS", ms=30)] * 3,
        "quick": [answer("CAT", ms=1)] * 3,
        "twin": [answer("CAT", ms=1)] * 3,
        "fails": [answer("CAT", "CATS"), failure("crash"), answer("CAT", "CATS")],
        "adjusted": [answer(ms=3)] * 3,
        "banned": [answer("CAT", "CATS")] * 3,
        "unfinished": [answer("CAT", "CATS")],
    }
    rulings = [
        Ruling("void", "why", puzzle=3),
        Ruling("adjust", "why", entry="adjusted", points=1.9),
        Ruling("disqualify", "why", entry="banned"),
    ]
    return store_run(tmp_path, played, rulings=rulings)


@pytest.mark.parametrize("prices", [(0.01,), (20,), (1e9,), (25, 0.5), (20, None, "floor")])
def test_ranks_at_another_price_without_a_whole_leaderboard(priced, prices):
    plain = runs.standings([priced], Prices(*prices)).leaderboard.set_index("entry")["rank"]
    assert runs.standings([priced]).ranks_at(Prices(*prices)).to_dict() == plain.to_dict()


@pytest.mark.parametrize("name", charts.CHART_NAMES)
def test_a_chart_that_is_drawn_only_once(priced, name):
    with chart_style.styled([]):
        reused, fresh = Sheet(name), Sheet(name)
        for sheet in (reused, fresh):
            charts._CHARTS[name][1](sheet, View(runs.standings([priced])))
        reused.as_svg({})
        pictures = [imread(io.BytesIO(sheet.as_png())) for sheet in (reused, fresh)]
    assert (pictures[0] == pictures[1]).all()


@needs_sandbox
@pytest.mark.parametrize("may_spawn", [False, True])
def test_one_filter_of_system_calls_for_every_process(may_spawn):
    for_all, own = (compiled_filter(pid, may_spawn=may_spawn) for pid in (OWN_PID, os.getpid()))
    assert filter_for(os.getpid(), for_all) == own != for_all
