import itertools
from urllib.parse import urlencode

import pytest
from selenium.webdriver import Keys

from browser import box_of, colour_of, contrast, double_click, find, in_page, press, tap_at, texts
from egglob.games.ladder.chains import letters_changed
from egglob.games.ladder.puzzle_maker import offensive_words
from egglob.games.words.lists.reader import bundled_words
from helpers import called, output, wait_until


@pytest.fixture
def page(arena, window):
    """From CAT, a chain of 4 must end at DOG, by way of COT and then COG or DOT."""
    return open_with(arena, window, "cat cot cog dot dog emu", "?word=cat&length=4")


def open_with(arena, window, words, query=""):
    own = ["--dictionary", arena.write("words.txt", words.replace(" ", "\n"))] if words else []
    output("ladder", "page", "--out", "play.html", *own)
    window.get((arena.folder / "play.html").as_uri() + query)
    return window


def click(window, button):
    find(window, f"#{button}")[0].click()
    return texts(window, "#message")[0]


def marks(window):
    script = "return getComputedStyle(arguments[0], '::before').content"
    return [window.execute_script(script, mark).strip('"') for mark in find(window, ".mark")]


def values(window):
    return [box.get_property("value") for box in find(window, "input")]


@pytest.mark.parametrize("third", ["cog", "dot"])
def test_any_legal_chain_solves_the_page_by_keyboard(page, third):
    assert (texts(page, ".given"), values(page)) == (["CAT", "DOG"], ["", ""])
    press(page, "cot", Keys.ENTER)
    assert (marks(page), texts(page, "#message")) == (["✓", "none"], [""])
    press(page, third)
    assert (marks(page), texts(page, "#message")) == (["✓", "✓"], ["Solved, in 4 words!"])
    assert colour_of(find(page, "input")[0], "border-bottom-color") == "#0a7d33"


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("cut", "not in the word list"),
        ("em", "change just one letter of CAT"),
        ("cat", "used already"),
    ],
)
def test_a_wrong_word_is_marked_with_more_than_colour(page, word, reason):
    press(page, word)
    assert (marks(page)[0], texts(page, ".reason")[0]) == ("✗", reason)
    assert colour_of(find(page, "input")[0], "border-bottom-color") == "#c4161c"


def test_a_longer_chain_counts_too(arena, window):
    open_with(arena, window, "cat cut cot cog", "?word=cat&length=3")
    find(window, "#add")[0].click()
    for box, word in zip(find(window, "input"), ["cut", "cot"], strict=True):
        box.send_keys(word)
    assert texts(window, "#message") == ["Solved, in 4 words!"]


def test_a_hint_keeps_the_players_later_words_and_a_word_out_of_reach_is_wrong(page):
    press(page, Keys.ENTER, "emu")
    assert texts(page, ".reason")[1] == "too far from CAT"
    press(page, Keys.BACKSPACE * 3, "dot")
    find(page, "#hint")[0].click()
    assert (values(page), texts(page, "#message")) == (["COT", "DOT"], ["Solved, in 4 words!"])


def test_hint_reveal_and_new_puzzle_on_a_phone(arena, window):
    output("ladder", "page", "--out", "play.html")
    window.set_screen(340)
    address = (arena.folder / "play.html").as_uri()
    window.get(f"{address}?word=baked&length=6")
    assert (texts(window, "#start"), len(values(window))) == (["BAKED"], 4)
    assert window.execute_script("return document.documentElement.scrollWidth") == 340

    find(window, "#hint")[0].click()
    assert marks(window) == ["✓", "none", "none", "none"]
    for _ in range(3):
        find(window, "#hint")[0].click()
    assert texts(window, "#message") == ["Solved, in 6 words!"]

    find(window, "#new")[0].click()
    assert set(values(window)) == {""}
    find(window, "#reveal")[0].click()
    chain = [*texts(window, "#start"), *values(window), *texts(window, "#end")]
    assert set(chain) <= bundled_words("common").word_set
    assert all(letters_changed(*pair) == 1 for pair in itertools.pairwise(chain))


def test_the_address_holds_the_puzzle_and_a_reload_what_was_typed(arena, window):
    open_with(arena, window, "")
    first, address = texts(window, ".given"), window.current_url
    press(window, "ab")
    click(window, "add")
    window.refresh()
    assert (texts(window, ".given"), values(window)[0]) == (first, "ab")
    typed = values(window)
    click(window, "new")
    second = window.current_url
    assert second != address
    assert set(values(window)) == {""}
    window.back()
    wait_until(lambda: (texts(window, ".given"), values(window)) == (first, typed))
    window.get(second)
    window.get(address)  # as a friend would
    assert (texts(window, ".given"), set(values(window))) == (first, {""})
    window.get(address.partition("?")[0] + "?word=cold&length=5&seed=7")
    assert texts(window, ".given") == ["COLD", "TOOL"]  # in every release


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("?length=4x", "The length must be a whole number from 3 to 100, not “4x”."),
        ("?length=2", "from 3 to 100, not “2”"),
        ("?word=<b>x", "No chain starts at “<b>x”: the word must be in the word list."),
        ("?word=emu", "“emu”: the word must lead on to a chain of 3 words"),
    ],
)
def test_a_wrong_address_is_quoted(arena, window, query, message):
    open_with(arena, window, "cat cot cog emu", query)
    assert message in texts(window, "#message")[0]
    assert values(window) == [""]


def test_neither_a_puzzle_nor_a_hint_offers_an_offensive_word(arena, window):
    open_with(arena, window, "")
    seen = in_page(
        window,
        """
        const seen = new Set();
        for (const word of ["SHIP", "CURT", "CORN", "DUCK", "WHOLE", "DUKE"]) {
          for (let seed = 0; seed < 12; seed += 1) {
            const own = chainOf({ word, length: 5, seed });
            const hinted = (step) => hintFor([step, "", ""], own, false).words;
            const astray = seed ? [] : stepsFrom(word, offered).map(hinted);
            for (const one of [own, ...astray].flat()) seen.add(one);
          }
        }
        return [...seen];""",
    )
    assert len(seen) > 100
    assert offensive_words(bundled_words("english")).isdisjoint(seen)
    window.get(window.current_url.partition("?")[0] + "?word=ship")
    press(window, "shit")
    assert marks(window)[0] == "✓"  # a player may still use one


def test_a_spare_box_in_the_middle_does_not_stop_a_win(page):
    click(page, "add")
    find(page, "input")[0].send_keys("cot", Keys.ENTER, Keys.ENTER, "dot")
    assert texts(page, "#message") == ["Solved, in 4 words!"]


def test_a_hint_says_go_back_and_takes_back_a_sound_word_only_when_asked_again(arena, window):
    open_with(arena, window, "cat cot cog dog bat bit bin bun bug dug", "?word=cat&length=4&seed=5")
    assert texts(window, ".given") == ["CAT", "DOG"]
    press(window, "bat")
    assert click(window, "hint").startswith("Go back to CAT: there is no short way on from BAT.")
    assert (values(window), marks(window)[0]) == (["BAT", ""], "✓")
    assert (click(window, "hint"), values(window)) == ("BAT taken back. Go on from CAT.", ["", ""])
    find(window, "input")[0].send_keys("xyz")
    assert click(window, "hint") == "Step 1 can be COT, in place of XYZ."


def test_a_revealed_chain_is_never_called_solved(page):
    assert click(page, "reveal") == click(page, "hint")
    page.refresh()
    assert texts(page, "#message") == ["Here is the page's own chain."]
    chain = values(page)
    find(page, "#reveal")[0].send_keys(Keys.ENTER)
    find(page, "input")[0].send_keys(Keys.ENTER.join(chain))
    assert texts(page, "#message")[0].startswith("That chain was revealed.")


@pytest.mark.parametrize("third", ["cog", "dot"])  # one of which is the page's own
def test_a_win_outlasts_a_reveal_and_a_reload(page, third):
    press(page, "cot", Keys.ENTER, third)
    assert click(page, "reveal") == "Solved, in 4 words! Here is the page's own chain."
    page.refresh()
    assert (click(page, "reveal"), values(page)) == ("Solved, in 4 words!", ["cot", third])
    find(page, "input")[1].send_keys(Keys.BACKSPACE)
    find(page, "#reveal")[0].send_keys(Keys.ENTER, Keys.ENTER)
    find(page, "input")[1].send_keys(third[-1])
    assert texts(page, "#message") == ["Solved, in 4 words!"]


def test_the_message_is_in_view_and_can_be_read_on_a_long_ladder_in_the_dark(arena, window):
    window.set_screen(390, 700)
    window.set_colours("dark")
    open_with(arena, window, "", "?word=cold&length=30&seed=x")
    [message] = find(window, "#message")
    assert 0 < box_of(window, message)["top"] < box_of(window, message)["bottom"] <= 700
    assert colour_of(find(window, "body")[0], "background-color") == "#14181d"
    assert contrast(window, message) > 7
    assert click(window, "hint").startswith("Step 1 can be")
    assert 0 < box_of(window, message)["top"] < 700


def test_a_teachers_list_is_played_at_every_length_and_folded_as_the_command_does(arena, window):
    open_with(arena, window, "cat cot cog bread broad brood sœur cœur cheur chour", "?word=sœur")
    assert texts(window, "#start") == ["SOEUR"]
    press(window, "cœur")
    assert marks(window)[0] == "✓"
    script = "return [plain('Øl ß'), Array.from({length: 60}, () => randomPuzzle(5).word.length)]"
    folded, lengths = in_page(window, script)
    assert (folded, set(lengths)) == ("OLSS", {3, 5})


@pytest.mark.parametrize("length", [3, 5, 20])
def test_a_second_tap_on_add_a_step_adds_another(arena, window, length):
    window.set_screen(360, 700)
    open_with(arena, window, "", f"?word=cold&seed=1&length={length}")
    box = box_of(window, find(window, "#add")[0])
    for _ in range(4):
        tap_at(window, box["x"] + 20, box["y"] + 20)
    wait_until(lambda: values(window) == [""] * (length + 2))
    last, footer = (box_of(window, find(window, part)[-1]) for part in ("input", "footer"))
    assert 0 < last["top"] < last["bottom"] <= footer["top"]


def test_a_reveal_can_be_undone_even_after_a_reload(page):
    press(page, "co", Keys.ENTER, "emu")
    double_click(page, find(page, "#reveal")[0])
    assert (values(page)[0], texts(page, "#reveal")) == ("COT", ["Undo reveal"])
    page.refresh()
    press(page, "x")  # which would be lost
    assert values(page)[0] == "COT"
    find(page, "#reveal")[0].send_keys(Keys.ENTER)
    assert (values(page), texts(page, "#reveal")) == (["co", "emu"], ["Reveal"])


def test_a_short_word_is_marked_once_it_is_left(page):
    press(page, "co")
    assert marks(page) == ["none", "none"]
    press(page, Keys.TAB, "d", Keys.ENTER)
    assert texts(page, ".reason") == ["fewer than 3 letters"] * 2


def test_the_last_word_is_never_said_to_be_used_already(page):
    for _ in range(2):
        find(page, "#add")[0].send_keys(Keys.ENTER)
    find(page, "input")[0].send_keys("cot", Keys.ENTER, Keys.ENTER, "dog")
    assert texts(page, ".reason") == [""] * 4
    press(page, Keys.ENTER, "dot")
    assert texts(page, ".reason")[2] == "the last word must come last"


def test_a_puzzle_that_is_shorter_than_was_asked_says_so(arena, window):
    open_with(arena, window, "cat cot cog", "?word=cat&length=9")
    said = "The longest chain that was found has 3 words, not 9."
    assert texts(window, "#message") == [said]
    assert said in called("ladder", "make", "--dictionary", "words.txt", "--length", 9).stderr


@pytest.mark.parametrize("words", ["", "cat cot cog dog dig bread broad brood blood ab ac bc"])
def test_a_seed_gives_the_same_puzzle_on_the_page_and_in_the_command(arena, window, words):
    open_with(arena, window, words)
    own = ["--dictionary", "words.txt"] if words else []
    cases = [{"seed": seed, "length": 4 + seed % 5} for seed in (0, 1, 2, 3, -4, 10**30)]
    cases += [{"seed": 7, "word": word, "length": 12} for word in ("cat", "bread")]
    cases += [] if words else [{"seed": 7, "word": "angle"}]  # it leads to no common word
    for case in cases:
        options = [f"--{name}={value}" for name, value in case.items()]
        script = f"address = {urlencode(case)!r}; return chainOf(puzzleAsked([]))"
        assert in_page(window, script) == output("ladder", "make", *own, *options).split()
