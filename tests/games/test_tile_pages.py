"""The pages on which people play the tile games, and their replay in the report."""

import contextlib
import itertools
import random
import sqlite3
from pathlib import Path

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

import egglob
import plain_rules
from browser import box_of, colour_of, double_click, find, in_page, point_at, press, tap, texts
from egglob.games.alchemy.puzzles import deal
from egglob.games.alchemy.rules import pieces_of
from egglob.games.bubbles.boards import generate_board
from egglob.games.bubbles.rules import grid_of
from helpers import blank_charts, output, wait_until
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


def deal_bubbles(window, size):
    Select(find(window, "#size")[0]).select_by_value(str(size))
    find(window, "#new")[0].click()


def open_replay(arena, window, game, puzzle, code):
    play(arena, game, {"e.py": code}, [puzzle])
    window.get(egglob.load("out").report(anonymous=True).absolute().as_uri())


def out_of_sight(window, selector):
    """Those whose middle is off the screen, or under something else."""
    script = """return arguments[0].filter((its) => {
        const { x, y, width, height } = its.getBoundingClientRect();
        return !its.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }).map((its) => its.outerHTML)"""
    elements = find(window, selector)
    assert elements
    return window.execute_script(script, elements)


@pytest.fixture
def phone(window):
    window.set_touch(True)
    yield window
    window.set_touch(False)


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
    assert shown(window, "message") == "3 bubbles, for 1 point"
    assert texts(window, ".chosen") == ["B"] * 3
    for cell in (0, 3, 6):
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
    deal_bubbles(window, 30)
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
            "move 2 (cell 3 at row 2, column 1): that cell is empty",
            "After 0 of 1 move: 0 points. Next it takes the marked group of 3 A bubbles at row 1,"
            " column 1, and earns 6 points.",
        ),
        (
            "alchemy",
            {"size": 3, "pieces": "A1 B2"},
            "def Alchemy(*_): return 3",
            "move 2 (cell 3 at row 2, column 1): A1 is there already",
            "After 0 of 1 move: 0 points. Next it puts the A circle (A1) on the marked square at"
            " row 2, column 1, and earns 0 points.",
        ),
    ],
)
def test_the_report_replays_up_to_the_marked_move(
    arena, window, game, puzzle, code, refused, before
):
    open_replay(arena, window, game, puzzle, code)
    assert refused in shown(window, "step-note")
    assert shown(window, "detail") == refused
    assert "refused" in find(window, "#position .tiles > *")[3].get_attribute("class")
    find(window, "#back")[0].click()
    assert (shown(window, "step-note"), find(window, ".tiles .refused")) == (before, [])
    marked = [tile.get_attribute("aria-label") for tile in find(window, ".chosen, .next")]
    assert marked[0].endswith({"bubbles": "row 1, column 1", "alchemy": "row 2, column 1"}[game])
    assert ("style breaker" in shown(window, "about")) == (game == "bubbles")


def test_a_game_that_crashed_is_replayed_at_the_position_of_the_crash(arena, window):
    code = "def Alchemy(size, board, cleared, piece, left, _): return {3: 3, 2: 5}[left]"
    open_replay(arena, window, "alchemy", {"size": 3, "pieces": "A1 A2 B2 B1"}, code)
    assert shown(window, "step-note").startswith("After 2 of 2 moves: 30 points. ✗ It failed here")
    assert texts(window, "#position p") == ["3 of 9 squares cleared; in hand, B2"]

    with contextlib.closing(sqlite3.connect("out/results.sqlite")) as database, database:
        database.execute("UPDATE evidence SET answer = NULL")  # as in results format 4
    window.get(egglob.load("out").report("old").absolute().as_uri())
    assert "no record of any moves" in shown(window, "step-note")


def test_a_double_click_is_one_move(arena, window):
    open_page(arena, window, "bubbles", "?board=BB/AA")
    double_click(window, tiles(window)[2])
    assert letters(window) == "BB"
    open_page(arena, window, "alchemy", EXAMPLE)
    double_click(window, find(window, "#discard")[0])
    assert shown(window, "left") == "8"
    click_all(window, [3])
    double_click(window, tiles(window)[5])  # which empties the board
    assert (shown(window, "left"), shown(window, "cleared")) == ("6", "3/9")


def test_bubbles_states_its_rule_shrinks_and_keeps_its_colours_when_they_are_forced(arena, window):
    window.set_colours("dark", forced="active")
    open_page(arena, window, "bubbles", "?board=" + "/".join(["ABCDEF" * 5] * 30))
    assert window.execute_script("return matchMedia('(forced-colors: active)').matches")
    assert len({colour_of(tile, "background-color") for tile in find(window, ".bubble")[:6]}) == 6
    assert "of one colour" in texts(window, "main p")[0]
    deal_bubbles(window, 5)
    assert len(letters(window)) == 25


@pytest.mark.parametrize(("game", "size"), [("alchemy", 11), ("bubbles", 30)])
@pytest.mark.parametrize("screen", [(360, 640), (740, 360), (568, 270)], ids=str)
def test_a_phone_shows_the_board_the_tally_and_the_buttons_together(
    arena, phone, game, size, screen
):
    phone.set_screen(*screen)
    open_page(arena, phone, game, f"?size={size}")
    assert out_of_sight(phone, "#board button, .tally > *, .buttons > :not([hidden])") == []
    assert box_of(phone, find(phone, "#board .tiles")[0])["width"] > 0.85 * min(screen)


def test_alchemy_shows_the_piece_with_the_board_on_a_zoomed_laptop_and_in_a_replay(arena, window):
    window.set_screen(683, 325)
    open_page(arena, window, "alchemy", "?size=11")
    assert out_of_sight(window, ".tiles > *, #discard") == []
    window.set_screen(455, 217)  # at 300%
    assert out_of_sight(window, ".tiles > *") == []
    window.set_screen(683, 325)
    open_replay(
        arena, window, "alchemy", {"size": 11, "pieces": "A1"}, "def Alchemy(*_): return -1"
    )
    window.execute_script("arguments[0].scrollIntoView()", find(window, "#position")[0])
    assert out_of_sight(window, ".tiles > *, #forward") == []


@pytest.mark.parametrize("screen", [(1366, 650), (900, 1200)], ids=str)
@pytest.mark.parametrize("where", ["page", "replay"])
def test_zooming_in_enlarges_the_largest_board_and_all_of_it_can_be_reached(
    arena, window, where, screen
):
    board = "/".join(["AB" * 15] * 30)
    if where == "page":
        open_page(arena, window, "bubbles", f"?board={board}")
    else:
        open_replay(arena, window, "bubbles", {"board": board}, "def Bubbles(*_): return 0")
    sides = []
    for zoom in (1, 1.25, 1.5, 2, 3):
        window.set_screen(*(round(length / zoom) for length in screen))
        for corner in (".bubble:first-child", ".bubble:last-child"):
            [tile] = find(window, corner)
            window.execute_script("arguments[0].scrollIntoView({block: 'center'})", tile)
            # For a moment after a scroll, Firefox may lay the board's scrollbar over its edge.
            assert wait_until(lambda corner=corner: out_of_sight(window, corner) == [], 5)
        sides.append(zoom * box_of(window, tile)["width"])
    assert all(later > 0.99 * earlier for earlier, later in itertools.pairwise(sides)), sides
    assert sides[-1] > 2 * sides[0]


def test_a_menu_changes_nothing_until_a_new_board_is_asked_for(arena, window):
    open_page(arena, window, "bubbles", "?board=ABB/ABC/ACC")
    click_all(window, [0])
    for menu in find(window, "select"):
        menu.send_keys(Keys.ARROW_DOWN)
    assert (shown(window, "score"), letters(window)) == ("6", "BBBCCC")
    assert shown(window, "message") == "Press New board to start one."
    press(window, "u")
    assert len(letters(window)) == 9
    find(window, "#new")[0].click()
    assert (len(letters(window)), "style=samegame" in window.current_url) == (25, True)


@pytest.mark.parametrize(
    ("game", "query"), [("alchemy", EXAMPLE), ("bubbles", f"?board={'/'.join(['AB' * 6] * 9)}")]
)
def test_back_returns_to_a_game_that_was_left_for_a_new_one(arena, window, game, query):
    open_page(arena, window, game, query)
    click_all(window, [3])
    left = texts(window, "#board, .tally")
    find(window, "#new")[0].click()
    assert shown(window, "message") == "Go Back for the last game."
    assert texts(window, "#board, .tally") != left
    window.back()
    wait_until(lambda: texts(window, "#board, .tally") == left)


@pytest.mark.parametrize("game", ["alchemy", "bubbles", "ladder"])
def test_a_page_goes_on_where_its_history_is_refused(arena, window, game):
    output(game, "page", "--out", "play.html")
    refusal = "<script>history.pushState = history.replaceState = () => { throw Error() }</script>"
    arena.write("play.html", Path("play.html").read_text().replace("<body>", f"<body>{refusal}"))
    window.get((arena.folder / "play.html").as_uri())
    before = in_page(window, "return address")
    find(window, "#new")[0].click()
    assert "Back" not in shown(window, "message")
    assert in_page(window, "return address") != before != ""
    assert window.current_url.endswith("play.html")
