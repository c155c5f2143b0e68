"""The pages on which people play the tile games, and their replay in the report."""

import random

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

import egglob
import plain_rules
from browser import find, in_page, point_at, press, tap, texts
from egglob.games.alchemy.pieces import deal
from egglob.games.alchemy.rules import pieces_of
from egglob.games.bubbles.boards import generate_board
from egglob.games.bubbles.rules import grid_of
from helpers import blank_charts, wait_until
from tiles import judged, open_page, play, shown, tiles

pytestmark = blank_charts

EXAMPLE = "?size=3&pieces=A1B2A1A2B2A1A1A1A1A1"


def click_all(window, moves):
    """By script, since a real click takes a twentieth of a second."""
    script = f"""for (const move of {moves})
        (byId("board").querySelectorAll("button")[move] ?? byId("discard")).click();"""
    in_page(window, script)
    return int(shown(window, "score").replace(",", ""))


def letters(window):
    return shown(window, "board")


@pytest.mark.parametrize("style", ["breaker", "samegame"])
def test_the_bubbles_page_scores_as_the_referee_does(arena, window, style):
    for seed in range(6):
        rows, moves = generate_board(seed, 0, 9, 2 + seed % 3)[: 4 + seed], []
        while legal := plain_rules.bubbles(style, rows, moves)[2]:
            moves.append(random.Random(seed).choice(legal))
        open_page(arena, window, "bubbles", f"?style={style}&board={'/'.join(rows)}")
        points = judged("bubbles", grid_of(style, rows), moves).word_points
        assert click_all(window, moves) == points > 0
        assert f"{points:,} points." in shown(window, "message")


def test_the_alchemy_page_scores_and_refuses_as_the_referee_does(arena, window):
    for seed, size in enumerate([3, 3, 3, 5, 5]):
        grid, dice, moves, clicks = deal(seed, 0, size), random.Random(seed), [], []
        while legal := plain_rules.alchemy(size, pieces_of(grid), moves)[2]:
            moves.append(dice.choice(legal[1:] or legal))
            clicks += [*(cell for cell in range(size**2) if cell not in legal), moves[-1]]
        open_page(arena, window, "alchemy", f"?size={size}&pieces={grid.partition(':')[2]}")
        assert click_all(window, clicks) == judged("alchemy", grid, moves).word_points > 0


def test_bubbles_by_mouse_with_a_preview_undo_and_a_reload(arena, window):
    open_page(arena, window, "bubbles", "?style=samegame&board=ABB/ABC/ACC")
    point_at(window, tiles(window)[1])
    assert shown(window, "message") == "3 bubbles, for 1 points"
    assert texts(window, ".chosen") == ["B"] * 3
    for cell in (0, 0, 6):
        tiles(window)[cell].click()
    assert shown(window, "message") == "The board is empty: 1,003 points."
    find(window, "#undo")[0].click()
    window.refresh()
    assert (shown(window, "score"), letters(window)) == ("2", "CCC")


def test_bubbles_by_keyboard_and_by_touch(arena, window):
    open_page(arena, window, "bubbles", "?board=ABB/ABC/ACC")
    press(window, Keys.TAB, Keys.ARROW_RIGHT, Keys.ARROW_DOWN)
    assert shown(window, "message") == "3 bubbles, for 6 points"
    press(window, Keys.ENTER)
    assert letters(window) == "AACACC"
    press(window, "u", Keys.TAB)
    assert (shown(window, "score"), window.switch_to.active_element.text) == ("0", "New board")

    window.set_screen(390)
    tap(window, tiles(window)[0])
    wait_until(lambda: texts(window, ".chosen") == ["A"] * 3)
    assert shown(window, "score") == "0"
    tap(window, tiles(window)[3])
    wait_until(lambda: shown(window, "score") == "6")


def test_the_address_holds_a_new_board_and_the_largest_fits_a_phone(arena, window):
    window.set_screen(390)
    open_page(arena, window, "bubbles")
    first = letters(window)
    Select(find(window, "#size")[0]).select_by_visible_text("30×30")  # noqa: RUF001
    large, address = letters(window), window.current_url
    assert (len(first), len(large)) == (169, 900)
    assert window.execute_script("return document.documentElement.scrollWidth") == 390
    window.back()
    wait_until(lambda: letters(window) == first)
    window.get(address)
    assert letters(window) == large


@pytest.mark.parametrize(
    ("game", "query", "message"),
    [
        ("bubbles", "?board=AB/<b>", "The board “AB/<B>” must be"),
        ("bubbles", "?style=toString", "not “tostring”"),
        ("bubbles", "?size=99", "from 2 to 30, not “99”"),
        ("alchemy", "?size=4", "3, 5, 7, 9 or 11, not “4”"),
        ("alchemy", "?size=3&pieces=C1", "must be 1 to 36 of A1 to B2"),
    ],
)
def test_a_wrong_address_is_quoted_and_another_puzzle_dealt(arena, window, game, query, message):
    open_page(arena, window, game, query)
    assert message in shown(window, "message")
    assert tiles(window)


def test_alchemy_is_won_by_mouse_touch_and_keys_and_goes_up_a_level(arena, window):
    open_page(arena, window, "alchemy", EXAMPLE)
    tiles(window)[0].click()
    assert shown(window, "message") == "A piece must go beside another."
    tiles(window)[3].click()
    tap(window, tiles(window)[5])
    wait_until(lambda: shown(window, "cleared") == "3/9")
    window.refresh()
    press(window, Keys.TAB, Keys.ENTER, Keys.ARROW_RIGHT, Keys.SPACE, Keys.ARROW_RIGHT, Keys.ENTER)
    press(window, "d")
    assert (shown(window, "cleared"), shown(window, "left")) == ("6/9", "3")
    assert click_all(window, [6, 7, 8]) == 95
    assert shown(window, "message").startswith("You won!")

    press(window, Keys.ENTER)
    assert (shown(window, "level"), len(tiles(window))) == ("2", 25)
    dealt = in_page(window, "return grid")
    window.get(window.current_url)
    assert in_page(window, "return grid") == dealt


def test_a_shared_alchemy_address_deals_the_same_in_every_release(arena, window):
    open_page(arena, window, "alchemy", "?size=11&seed=1")
    pieces = pieces_of(in_page(window, "return grid"))
    assert (len(pieces), len(set(pieces)), "".join(pieces[:8])) == (484, 37, "B3D2D6B4E6C3D3C5")


@pytest.mark.parametrize(
    ("game", "puzzle", "code", "refused", "before"),
    [
        (
            "bubbles",
            {"board": "ABB/ABC/ACC"},
            "def Bubbles(*given):\n given[4][:] = 0, 3\n return 2",
            "move 2 (3): that cell is empty",
            "After 0 of 1 moves: 0 points. Next: 0, for 6.",
        ),
        (
            "alchemy",
            {"size": 3, "pieces": "A1 B2"},
            "def Alchemy(*_): return 3",
            "move 2 (3): A1 is there already",
            "After 0 of 1 moves: 0 points. Next: 3, for 0.",
        ),
    ],
)
def test_the_report_replays_up_to_the_marked_move(
    arena, window, game, puzzle, code, refused, before
):
    play(arena, game, {"e.py": code}, [puzzle])
    window.get(egglob.load("out").report(anonymous=True).absolute().as_uri())
    assert refused in shown(window, "step-note")
    assert shown(window, "detail") == refused
    assert "refused" in find(window, "#position .tiles > *")[3].get_attribute("class")
    find(window, "#back")[0].click()
    assert (shown(window, "step-note"), find(window, ".tiles .refused")) == (before, [])
