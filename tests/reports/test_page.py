"""The report's page, in a browser."""

import itertools
import math
import re

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

import brute_force
import egglob
from browser import box_of, contrast, find, point_at, press, texts
from egglob.games.boggle.finder import words_on
from egglob.games.words.dictionary import Dictionary
from egglob.games.words.lists.reader import bundled_words
from egglob.ruling import Ruling
from egglob_reports import attempts
from helpers import CATS, blank_charts, json_output, wait_until
from made_up import answer, failure, store_run
from nasty import NAMES

ONE, TWO = answer("CAT"), answer("CAT", "CATS")
SQUARE = answer("ACT", "CAST", "CAT", "CATS", grid="CAXXTSXXXXXXXXXX")
LONG = "W" * 100


def test_the_page_shows_the_standings_as_text_and_sorts_them(run, window):
    window.get((run / "report/index.html").as_uri())
    rows = json_output("leaderboard", run)
    assert window.title == f"<u>{NAMES[0]}"
    assert texts(window, "#leaderboard td:nth-child(2)") == [row["entry"] for row in rows]
    assert texts(window, "#leaderboard td:nth-child(3)")[:-1] == [
        f"{row['score']:,.2f}" for row in rows[:-1]
    ]
    assert not find(window, "b, u, i, img[src=x]")
    assert "{{ 7*7 }}" in texts(window, "#standings pre")[0]
    assert len(find(window, "#charts svg[role=img]")) == 5
    assert {"1. Zoë, 王", "5. <b>x</b>", "7. $a_b$"} <= set(texts(window, "#chart-totals text"))

    score = find(window, "#leaderboard th button")[2]
    score.click()
    assert texts(window, "#leaderboard td:nth-child(2)") == [*NAMES, "cheat", "unbuilt"]
    score.click()
    assert texts(window, "#leaderboard td:nth-child(2)") == ["cheat", *reversed(NAMES), "unbuilt"]


def test_the_viewer_shows_paths_and_refusals(run, window):
    window.get((run / "report/index.html").as_uri())
    entry, puzzle = (Select(element) for element in find(window, "select"))
    entry.select_by_value("<b>x</b>")
    assert "".join(texts(window, "#before text")) == CATS
    assert "".join(texts(window, "#after text:not(.step)")) == "SCAT" + "X" * 12
    assert "onerror" in texts(window, "#log pre")[0]
    for button, path in zip(find(window, "#words button"), [[1, 2, 3], [0, 1, 2, 3]], strict=True):
        point_at(window, button)
        classes = [cell.get_attribute("class") for cell in find(window, "#after rect")]
        assert [cell for cell, name in enumerate(classes) if name == "on"] == path

    entry.select_by_value("cheat")
    assert texts(window, "#offences li") == ["SCAT: no C is adjacent to the end of S"]
    assert find(window, "#words .on, #after .on") == []  # CAT is legal, but is not the point
    puzzle.select_by_value("2")
    assert "It crashed, and scored -15,000.00." in texts(window, "#verdict")[0]
    assert "</script>" in find(window, "#detail")[0].text


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """Of a contest so large that only one puzzle is drawn."""
    played = {
        LONG: [SQUARE] * 30,
        "c++ & #1": [TWO] * 6 + [failure("timeout", f"slow {n}") for n in range(24)],
        "王" * 40: [answer(), TWO] * 15,
        "near": [ONE] * 29 + [answer()],
        "late": [ONE] * 2,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(attempts, "BUDGET_BYTES", 2800)
        return egglob.load(store_run(tmp_path_factory.mktemp("run"), played)).report().as_uri()


def shown(window):
    menus = [menu.get_property("value") for menu in find(window, "select")]
    return (*menus, texts(window, "#verdict")[0])


def test_an_attempt_has_an_address_that_survives_a_reload_and_back(page, window):
    window.get(f"{page}#entry=near&puzzle=30")
    near = shown(window)
    assert near == ("near", "30", "Accepted. It scored 0.00: 0 word points in 0.00 ms.")
    assert box_of(window, find(window, "#verdict")[0])["bottom"] < 800
    Select(find(window, "#entry")[0]).select_by_value("c++ & #1")
    slow = ("c++ & #1", "30", "It ran out of time, and scored -15,000.00.")
    assert (shown(window), texts(window, "#detail")) == (slow, ["slow 23"])
    assert not find(window, "#drawing")[0].is_displayed()
    window.refresh()
    assert shown(window) == slow
    window.get("about:blank")
    for expected in (slow, near):
        window.back()
        wait_until(lambda expected=expected: shown(window) == expected)

    Select(find(window, "#entry")[0]).select_by_value("late")
    assert shown(window) == ("late", "30", "It has not played this puzzle.")
    window.get(f"{page}#entry=<b>&puzzle=31")
    wait_until(lambda: "“<b>”" in texts(window, "#bad-address")[0])
    assert not find(window, "#verdict")[0].is_displayed()
    assert "no puzzle “31”; they go from 1 to 30" in texts(window, "#bad-address")[0]


def test_names_failures_and_cells_lead_to_their_attempts(page, window):
    window.get(page)
    find(window, "#leaderboard [data-column=failures] a")[0].click()
    wait_until(lambda: shown(window)[:2] == ("c++ & #1", "7"))
    find(window, "#leaderboard [data-column=entry] a")[2].click()
    wait_until(lambda: shown(window)[:2] == ("near", "1"))
    [cells] = find(window, "#cells")
    window.execute_script("arguments[0].scrollIntoView({block: 'center'})", cells)
    box = box_of(window, cells)
    to_cell = (box["width"] * (11.5 / 30 - 0.5), box["height"] * (1.5 / 4 - 0.5))
    ActionChains(window).move_to_element_with_offset(cells, *to_cell).click().perform()
    wait_until(lambda: shown(window)[:2] == ("王" * 40, "12"))


def test_a_chosen_word_stays_and_the_list_is_one_tab_stop_with_arrows_and_a_filter(page, window):
    window.get(page)
    words = find(window, "#words button")
    words[1].click()
    point_at(window, words[3])
    assert texts(window, ".words .on") == ["CAST1"]
    press(window, Keys.ARROW_RIGHT)
    assert (texts(window, ".words .on"), len(find(window, "#after .on"))) == (["CAT1"], 3)
    press(window, Keys.TAB)
    assert window.switch_to.active_element.text == "SCAT1"  # the list of those missed
    find(window, "#filter")[0].send_keys("ts", Keys.TAB)
    assert [word.text for word in words if word.is_displayed()] == ["CATS1"]
    assert texts(window, ".words .on") == ["CATS1"]


@pytest.mark.parametrize(("width", "scheme"), [(390, "dark"), (1200, "light")])
def test_any_name_fits_any_screen_and_the_charts_can_be_read(page, window, width, scheme):
    window.set_screen(width)
    window.set_colours(scheme)
    window.get(page)
    assert window.execute_script("return document.documentElement.scrollWidth") <= width
    ranges = find(window, '#leaderboard td[data-column="rank range"]')
    assert box_of(window, ranges[0])["right"] < box_of(window, find(window, "main")[0])["right"] + 1
    assert ranges[1].text.endswith("≈ 3rd")
    sizes = window.execute_script("""
    return [...document.querySelectorAll("#charts text")].map((text) => {
        const [own, whole] = [text, text.closest("svg")].map((el) => el.getBoundingClientRect());
        const inside = own.left >= whole.left - 1 && own.right <= whole.right + 1;
        return [parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a, inside];
    }).filter(([size]) => size > 0.1)""")
    assert min(size for size, _ in sizes) >= 10
    assert all(inside for _, inside in sizes)
    assert contrast(window, find(window, "#charts text")[0], "fill") > 7
    assert "U+" not in texts(window, "#charts")[0]


@pytest.mark.parametrize(
    ("played", "headline"),
    [
        (
            {"a": [TWO] * 9, "b": [ONE] * 9},
            "a wins with 18.00 points, 9.00 ahead of b. That lead is sure",
        ),
        (
            {"a": [TWO, answer()] * 5, "b": [ONE] * 9 + [answer()]},
            "a wins with 10.00 points, 1.00 ahead of b. That lead is too close to call.",
        ),
        (
            {"a": [TWO], "b": [TWO], "c": [TWO], "d": [failure("crash")]},
            "a, b and c tie for first place with 2.00 points, 15,002.00 ahead of d. There are too"
            " few puzzles",
        ),
    ],
)
@blank_charts
def test_the_headline(tmp_path, window, played, headline):
    window.get(egglob.load(store_run(tmp_path, played)).report().as_uri())
    assert find(window, ".lead")[0].text.startswith(headline)
    assert ("close to call" in find(window, "body")[0].text) == ("close" in headline)


@blank_charts
@pytest.mark.parametrize(
    ("grid", "words"),
    [
        ("QAICDRNEETASNNIL", bundled_words("common")),
        ("A" * 21 + "X" * 6 + "A" * 22, Dictionary("", ("AAA", "A" * 21, "A" * 43))),
    ],
    ids=["real", "hard"],
)
def test_every_listed_word_has_a_path_that_spells_it(tmp_path, window, grid, words):
    claims = words_on(grid, words).words
    run = store_run(tmp_path, {"a": [answer(*claims[1:])]}, sequences={"s": [grid]}, words=words)
    window.get(egglob.load(run).report().as_uri())
    side = math.isqrt(len(grid))
    drawn = window.execute_script("""
        return [...document.querySelectorAll(".words button")].map((button) => {
          button.click();
          const { points } = document.querySelector("#after polyline");
          return [button.firstChild.data, [...points].map(({ x, y }) => [x - 0.5, y - 0.5])];
        })""")
    assert sorted(word for word, _ in drawn) == sorted(claims)
    assert len(claims) >= 3
    for word, steps in drawn:
        path = [int(x + side * y) for x, y in steps]
        assert (brute_force.spelling(grid, path), len(set(path))) == (word, len(path))
        assert all(brute_force.touch(a, b, side) for a, b in itertools.pairwise(path))


def test_a_link_takes_the_focus_to_its_attempt_and_the_navigation_keeps_it(page, window):
    window.get(page)
    find(window, "#leaderboard [data-column=entry] a")[2].send_keys(Keys.ENTER)
    wait_until(lambda: window.switch_to.active_element.get_attribute("id") == "viewer")
    press(window, Keys.TAB, Keys.TAB, Keys.ARROW_DOWN)
    for link in ("Charts", "Attempts"):
        window.find_element("link text", link).click()
    wait_until(lambda: window.current_url.endswith("#entry=near&puzzle=2"))


def test_a_legend_of_wide_names_is_whole(tmp_path, window):
    played = {f"{LONG}{number}": [ONE] for number in range(8)}
    window.get(egglob.load(store_run(tmp_path, played)).report().as_uri())
    [chart], labels = (find(window, f"#chart-running-total {part}") for part in ("svg", "text"))
    assert max(box_of(window, label)["right"] for label in labels) < box_of(window, chart)["right"]


def test_the_chart_of_puzzles_keeps_its_names_in_view(page, window):
    window.set_screen(360)
    window.get(page)
    [name] = (text for text in find(window, "#chart-by-puzzle text") if text.text == "3. near")
    [cells] = find(window, "#cells")
    before = [box_of(window, part)["left"] for part in (name, cells)]
    window.execute_script("arguments[0].closest('.scroll').scrollLeft = 200", cells)
    assert [box_of(window, part)["left"] for part in (name, cells)] == pytest.approx(
        [before[0], before[1] - 200], abs=1
    )


@blank_charts
def test_a_rescored_report_on_a_phone_shows_the_moves_and_its_sums_are_true(tmp_path, window):
    played = {LONG: [answer("CAT", "CATS", ms=10)], "quick": [ONE], "out": [ONE]}
    rulings = [
        Ruling("adjust", "Late", entry="quick", points=-0.25),
        Ruling("disqualify", "Copied", entry="out"),
    ]
    run = egglob.load(store_run(tmp_path, played, rulings=rulings))
    window.set_screen(320)
    window.get(run.report(ms_per_point=0.0001).as_uri())
    moved = find(window, "#leaderboard td[data-column=moved]")
    assert [cell.text for cell in moved] == ["+1", "-1", ""]
    assert box_of(window, moved[0])["right"] < 305
    for time in texts(window, "#record td:nth-child(1), #machines td:nth-last-child(2)"):
        assert re.fullmatch(r"\d+ \w{3} \d{4}, [\d:]+ UTC", time)

    cells = texts(window, "#points th"), texts(window, "#points tbody tr:first-child td")
    row = dict(zip(*cells, strict=True))
    equation = texts(window, "#anatomy .note")[0].rpartition("Score =")[2]
    terms = re.findall(r"(\N{MINUS SIGN}?) ([a-z ]*[a-z])", equation)
    assert len(terms) == len(row) - 3
    total = sum(float(row[name]) * (-1 if minus else 1) for minus, name in terms)
    assert total == float(row["score"]) == 0.75
