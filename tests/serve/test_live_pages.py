"""The server's pages, in a browser."""

import pytest
from selenium.webdriver import Keys

import browser
import egglob
from browser import find, press, sign_in, text_of, upload
from helpers import wait_until
from live import PEOPLE, solver

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def window(live, window):
    window.set_screen(360)
    yield window
    window.delete_all_cookies()
    window.get("about:blank")


def fits(window):
    return window.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def tab_to(window, selector):
    for _ in range(40):
        press(window, Keys.TAB)
        if window.execute_script("return document.activeElement.matches(arguments[0])", selector):
            return
    raise AssertionError(f"no key leads to {selector}")


def test_a_competitor_takes_part_by_keyboard_on_a_phone(live, arena, window):
    live.prepare(submissions_per_day=2).start()
    window.get(live.url)
    assert "The contest closes in" in text_of(window, "#hours")
    assert "You may send 2 in any 24 hours" in text_of(window, "#rules")
    assert f"--server {live.url} " in text_of(window, "#commands")
    tab_to(window, "[name=token]")
    for token, shown in (("wrong", "This token is unknown"), (live.tokens["cy"], "nothing yet")):
        press(window, token, Keys.ENTER)
        wait_until(lambda shown=shown: shown in text_of(window, "main"))
    assert f"You are {PEOPLE['cy']}." in text_of(window, "#send")

    failing = arena.write(f"{MARKUP}.py", solver(more=f"print({MARKUP!r}); 1 / 0"))
    with live.paused():
        find(window, "[type=file]")[0].send_keys(str(failing))
        tab_to(window, "#uploading button")
        press(window, Keys.ENTER)
        wait_until(lambda: "queued, 1st in line" in text_of(window, "#state"))
    wait_until(lambda: "It scored -20.00" in text_of(window, "#state"))
    assert "You are 1st of 1, with -20.00 points" in text_of(window, "#standing")
    assert MARKUP in text_of(window, "#failures")
    assert "ZeroDivisionError" in text_of(window, "#failures")
    assert find(window, "img, i") == []
    assert fits(window)

    window.get(f"{live.url}submissions")
    find(window, "[type=file]")[0].send_keys(str(arena.write("big.c", bytes(2**25 + 1))))
    find(window, "#upload button")[0].click()
    wait_until(lambda: "32 MB" in text_of(window, "#problem"))
    assert f"was not stored. Your entry is {MARKUP}.py, sent on" in text_of(window, "#problem")
    sent = [f"{MARKUP}.py"]
    if isinstance(window, browser.Chromium):  # Firefox's driver can't choose a folder
        arena.write("mine/solver.py", "from lib.words import WORDS\n" + solver(2))
        arena.write("mine/lib/words.py", "WORDS = 2")
        for litter in (".git/objects/pack", "env/lib/big.so"):
            arena.write(f"mine/{litter}", bytes(2**25))
        arena.write("mine/env/pyvenv.cfg", "")
        find(window, "[webkitdirectory]")[0].send_keys(str(arena.folder / "mine"))
        wait_until(lambda: find(window, "[webkitdirectory]")[0].get_attribute("value"))
        find(window, "#uploading button")[0].click()
        wait_until(lambda: "It scored 4.00" in text_of(window, "#state"))
        sent.insert(0, "mine.zip")
    window.get(f"{live.url}submissions")
    assert browser.texts(window, "#submissions a") == sent
    assert live.tokens["cy"] not in window.page_source
    assert window.execute_script("return document.cookie") == ""
    assert fits(window)
    window.get(live.url)
    assert PEOPLE["cy"] in text_of(window, "tr[aria-current]")
    find(window, "form.note button")[0].click()
    wait_until(lambda: "Your token" in text_of(window, "#send"))


def test_the_standings_renew_themselves_and_keep_the_reader_s_place(live, window):
    live.prepare().start()
    for words in (0, 2):
        live.play("cy", solver(words))
    window.get(live.url)
    find(window, "[name=token]")[0].send_keys("half typed")
    find(window, "th[data-column=entry] button")[0].send_keys(Keys.ENTER)
    live.play("bo", solver(1))
    live.play("ann", solver(0))
    wait_until(lambda: PEOPLE["ann"] in text_of(window, "#leaderboard"))
    assert browser.texts(window, "td[data-column=entry]") == [
        PEOPLE[who] for who in ("cy", "ann", "bo")
    ]
    assert window.switch_to.active_element.text == "entry"
    assert find(window, "[name=token]")[0].get_attribute("value") == "half typed"
    assert browser.texts(window, "#leaders bdi") == [PEOPLE[who] for who in ("cy", "bo", "ann")]
    assert [path.get_attribute("d").count("V") for path in find(window, "#leaders g path")] == [
        0,
        0,
        1,
    ]
    assert fits(window)
    live.stop()
    wait_until(lambda: find(window, "#offline")[0].is_displayed())


def test_a_sender_s_pages_follow_their_place_and_their_token(live, window):
    live.prepare().start()
    sent = live.play("ann", solver(1))["id"]
    window.get(live.url)
    sign_in(window, live.tokens["ann"])
    window.get(f"{live.url}submissions/{sent}")
    assert "You are 1st" in text_of(window, "#standing")
    live.play("bo", solver(2))
    wait_until(lambda: "You are 2nd" in text_of(window, "#standing"))
    assert browser.texts(window, '#puzzles td[data-column="best by"]') == ["Bo"]

    egglob.invite("contest.yaml", id="ann")
    wait_until(lambda: "issued you a newer one" in text_of(window, "#refusal"))
    assert not find(window, "#offline")[0].is_displayed()
    assert find(window, "[name=token]")


def test_an_upload_that_fails_keeps_the_page_and_can_be_sent_again(live, arena, window):
    live.prepare().start()
    window.get(live.url)
    sign_in(window, live.tokens["ann"])
    [button] = find(window, "#upload button")
    button.click()
    assert "Choose a file" in text_of(window, "#problem")

    live.web.suspend()
    try:
        upload(window, arena.write("mine.py", solver()))
        assert not button.is_enabled()
        find(window, "#upload button")[1].click()
        wait_until(lambda: "You stopped it" in text_of(window, "#problem"))
        assert button.is_enabled()
    finally:
        live.web.resume()
    live.stop()
    find(window, "#upload button")[0].click()
    wait_until(lambda: "did not answer, so this upload may not" in text_of(window, "#problem"))

    live.start(port=live.port)
    find(window, "#upload button")[0].click()
    wait_until(lambda: "your entry in the contest" in text_of(window, "#state"))
    assert live.rows("SELECT count(*) FROM uploads") == [(1,)]


def test_a_phone_shows_all_that_matters_of_a_final_s_standings(live, window):
    name = "Wolfeschlegelsteinhausen"
    live.prepare(PEOPLE | {"bo": name}).start()
    live.play("ann", solver(more="1 / 0")), live.play("bo", solver()), live.play("cy", "def")
    live.close_now()
    window.get(live.url)
    wait_until(lambda: "Only the final counts" in text_of(window, "#standings"))
    assert text_of(window, "#leaderboard thead").split() == ["rank", "entry", "score"]
    shown = {
        column: [cell.text for cell in find(window, f'#leaderboard td[data-column="{column}"]')]
        for column in ("provisional rank", "provisional score", "failures", "status")
    }
    assert shown == {
        "provisional rank": ["1", "2", ""],
        "provisional score": ["2.00", "-20.00", ""],
        "failures": ["0", "1", "0"],
        "status": ["", "", "did not build"],
    }
    long, short = (cell.rect["height"] for cell in find(window, "td[data-column=entry]")[:2])
    assert long == short
    assert fits(window)
