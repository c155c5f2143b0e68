import itertools
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import egglob
from browser import texts
from egglob.entries.naming import game_of
from egglob.games.ladder.chains import winding_chain
from egglob.games.ladder.entries import reference
from egglob.games.ladder.puzzle_maker import make_chain, offensive_words, page_random
from egglob.games.ladder.puzzles import generate, parse_puzzle_file
from egglob.games.ladder.referee import judge
from egglob.games.words.dictionary import Dictionary
from egglob.games.words.lists.reader import bundled_words
from egglob.model import Answer
from helpers import json_output, output
from made_up import puzzle_of

WORDS = Dictionary("w", ("AT", "CAT", "COG", "COT", "CUT", "DOG", "DOT", "EMU"))


def changed(word, other):
    return [place for place, (a, b) in enumerate(zip(word, other, strict=True)) if a != b]


@pytest.mark.parametrize(
    ("grid", "chain", "verdict", "points", "says"),
    [
        ("CAT-DOG", "CAT COT DOT DOG", "ok", 100, ""),
        ("CAT-DOG", "CAT CUT COT COG DOG", "ok", 80, "a shortest chain has 4"),
        ("CAT-DOG", "", "ok", 0, "a shortest chain has 4"),
        ("CAT-EMU", "", "ok", 100, "there is no chain"),
        ("CAT-CAT", "CAT", "ok", 100, ""),
        ("CAT-DOG", "COT DOT DOG", "illegal_word", 0, "must start at CAT"),
        ("CAT-DOG", "CAT COT DOT", "illegal_word", 0, "must end at DOG"),
        ("CAT-DOG", "CAT DOT DOG", "illegal_word", 0, "exactly one letter"),
        ("CAT-DOG", "CAT COT CUT COT DOT DOG", "illegal_word", 0, "comes twice"),
        ("CAT-DOG", "CAT AT DOG", "illegal_word", 0, "must have 3 letters"),
        ("CAT-DOG", "CAT DAT DOT DOG", "bad_output", 0, "chain[1] is not from the dictionary"),
    ],
)
def test_the_referee(grid, chain, verdict, points, says):
    found = judge(puzzle_of(grid, WORDS), Answer(grid, len(chain.split()), tuple(chain.split())))
    assert (found.verdict, found.word_points) == (verdict, points)
    assert says in found.detail


@given(st.lists(st.text("ABC", min_size=4, max_size=4), min_size=2, max_size=40))
def test_the_reference_entry_and_the_referee_agree_on_what_is_shortest(words):
    dictionary, grid = Dictionary("w", tuple(sorted(set(words)))), "-".join(words[:2])
    chain = [None] * len(dictionary.words)
    count = reference.Ladder(*words[:2], len(chain), dictionary.words, chain, None)
    answer = Answer(grid, count, tuple(chain[:count]))
    assert judge(puzzle_of(grid, dictionary), answer).word_points == 100


def test_a_seed_generates_the_same_puzzles_in_every_release():
    assert generate(3, [3, 4, 5], 1, bundled_words("english")) == [
        "PIP-HUH",
        "FLAP-MAGI",
        "LOSEL-WELLY",
    ]


def test_a_first_pair_is_a_heading_only_if_it_cannot_be_a_puzzle(caplog):
    def read(text):
        return list(parse_puzzle_file(text, Path("f")))

    assert read("Start,End\nstar tend\n") == read("star tend") == ["STAR-TEND"]
    assert caplog.messages == []
    assert read("source,target\n") == ["SOURCE-TARGET"]
    assert "f:1: SOURCE-TARGET is kept" in caplog.text


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("e.c", '// Adapted from my Boggle entry\nlong Ladder(void) { return !"Boggle"; }'),
        ("e.py", '"""def Boggle(), for ladders."""\ndef Ladder(*_): return 0  # Boggle()'),
        ("e.pas", "{ function Boggle }\nfunction ladder: LongInt; begin end;"),
        ("e.rs", '/// fn Boggle()\n#[no_mangle] pub extern "C" fn Ladder() -> i64 { 0 }'),
    ],
)
def test_a_comment_does_not_decide_an_entrys_game(arena, name, code):
    assert game_of(str(arena.write(name, code))).name == "ladder"


def test_a_native_entry_may_claim_start_and_end_themselves_and_check_catches_a_leap(arena):
    leaps = """#include "egglob.h"
        long Ladder(const char *start, const char *end, long size, const char *words[],
                    const char *chain[], void *storage) {
          chain[0] = start; chain[1] = end; return 2; }"""
    verdicts = {case.grid: case.verdict for case in egglob.check(arena.write("e.c", leaps)).cases}
    assert (verdicts["CAT-COT"], verdicts["AAA-ABB"]) == ("ok", "illegal_word")


@pytest.mark.parametrize(
    ("puzzle", "message"),
    [
        ({"start": "cat", "end": "cats"}, "CAT and CATS differ in length"),
        ({"start": "cat", "end": "dog"}, "DOG is not in words.txt"),
        ({"start": "cat"}, "just one of `start` with `end`"),
        ({"grid": "cat"}, "unknown key 'grid'"),
        ({"generate": {"count": 1, "sizes": [9]}}, "no word of 9 letters"),
    ],
)
def test_a_wrong_puzzle_is_named(arena, puzzle, message):
    with pytest.raises(egglob.InputError, match=message):
        arena.run(entries=["builtin:reference"], game="ladder", puzzles=[puzzle])


def test_the_bundled_contest_works_with_every_command(arena, window):
    output("demo", "--game", "ladder", "--out", "out")
    points = {row["entry"]: row["word_points"] for row in json_output("leaderboard", "out")}
    assert points["reference"] == points["plain-search"] == 3000 > points["greedy"]
    assert "differences: 0" in output("rejudge", "out")
    assert "From BAKED to WATER\nChain: BAKED " in output("explain", "out", "greedy", 1)
    assert "claimed, as word 1" in output("explain", "out", "greedy", 1, "--word", "baked")
    assert (
        json_output("compare", "out:reference", "builtin:greedy", status=1)["conclusion"] == "worse"
    )
    shown = re.findall("[A-Z]{3,}", (arena.folder / "out/report/index.html").read_text())
    assert offensive_words(bundled_words("english")).isdisjoint(shown)
    window.get((arena.folder / "out/report/index.html").as_uri())
    assert texts(window, "#ends") == ["From BAKED to WATER"]
    assert texts(window, "#about") == ["Puzzle 1: dictionary english.txt, 111,593 words."]
    chain = texts(window, "#chain li")
    assert (chain[0], chain[-1], len(texts(window, "#chain u"))) == (
        "BAKED",
        "WATER",
        len(chain) - 1,
    )
    assert "A shortest chain earns 100" in texts(window, "#scoring")[0]


def test_solve():
    assert output("ladder", "solve", "cold", "WARM").split()[::4] == ["COLD", "WARM"]
    assert output("ladder", "solve", "ebb", "gnu") == "no chain leads from EBB to GNU\n"


@pytest.mark.parametrize("length", [3, 5, 12])
def test_make(length):
    for seed in range(8):
        chain = output("ladder", "make", "--seed", seed, "--length", length).split()
        places = [changed(*pair) for pair in itertools.pairwise(chain)]
        assert len(set(chain)) == len(chain) == length
        assert {len(word) for word in chain} == {5}
        assert set(chain) <= bundled_words("common").word_set
        assert all(len(place) == 1 for place in places)
        assert all(place != later for place, later in itertools.pairwise(places))


def test_make_follows_its_seed_and_word_and_says_when_there_is_no_chain():
    made = [output("ladder", "make", "--word", "cold", "--seed", seed) for seed in (1, 1, 2)]
    assert made[0] == made[1] != made[2]
    assert made[0].startswith("COLD\n")
    with pytest.raises(egglob.InputError, match="no chain of 3 words starts at RHYTHM"):
        output("ladder", "make", "--word", "rhythm")


def test_make_offers_no_offensive_word():
    english = bundled_words("english")
    withheld = offensive_words(english)
    assert {"SHIT", "CUNT", "COON", "DYKE", "WHORE"} <= withheld
    unfiltered = (winding_chain("SHIP", 5, english, page_random(n), ()) for n in range(40))
    assert any(map(withheld.intersection, unfiltered))
    for seed in range(40):
        assert withheld.isdisjoint(make_chain("SHIP", 5, seed, english, english))


def test_a_list_of_ones_own_needs_a_chain_of_any_length(arena):
    words = ["--dictionary", arena.write("w.txt", "cat\ncot\ncog\nhorse")]
    assert set(output("ladder", "make", *words).split()) == {"CAT", "COT", "COG"}
    arena.write("w.txt", "cat\ncot\ncut\nhorse")
    with pytest.raises(egglob.InputError, match=r"no chain of 3 words can be made in w\.txt"):
        output("ladder", "page", "--out", "play.html", *words)
    assert not (arena.folder / "play.html").exists()
