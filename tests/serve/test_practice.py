"""Practice submissions, and what a sender is told of their quota."""

import pytest

import clock
import egglob
from helpers import SOON, output, wait_until
from live import DAILY, HANGS, NO_LIMIT, PEOPLE, SEQUENCES, solver


def test_practice_plays_the_public_puzzles_and_never_counts(live):
    live.prepare().start()
    tried = live.play("ann", solver(2), practice=True)
    assert (tried["practice"], tried["counts"], tried["standing"]) == (True, False, None)
    assert (round(tried["score"]), len(tried["results"]), tried["secret"]) == (2, 1, [])
    assert live.board() == {}
    assert live.statuses()["ann"] == "missing"
    page = live.page("ann", f"submissions/{tried['id']}")
    assert "It scored 2.00 on the public puzzles" in page
    assert "Practice never counts. You have no entry that works." in page

    real = live.play("ann", solver(1))
    live.play("ann", solver(2), practice=True)
    assert live.look("ann", real["id"])["counts"]
    same = live.play("bo", solver(2), practice=True)["id"], live.play("bo", solver(2))
    assert round(same[1]["score"]) == 4
    assert round(live.look("bo", same[0])["score"]) == 2
    assert live.rows(
        "SELECT count(*) FROM uploads JOIN attempts USING (entry)"
        f" JOIN puzzles ON puzzles.id = puzzle WHERE practice AND grid = '{DAILY}'"
    ) == [(0,)]

    live.play("cy", solver(2), practice=True)
    live.close_now()
    wait_until(lambda: live.board() == {"bo": 2, "ann": 1})
    table = egglob.load(live.folder).submissions()
    assert list(table.practice) == [True, False, True, True, False, True]
    assert list(table.counts) == [False, True, False, False, True, False]
    assert list(table.score.round()) == [2, 2, 2, 2, 4, 2]


def test_practice_sets_no_best_for_the_ranked(live):
    live.prepare().edit(rules={"scoring": "relative", "time_limit_s": 10})
    live.start().play("ann", solver(1))
    for words, holder in ((2, "(this one)"), (1, PEOPLE["ann"])):
        tried = live.play("bo", solver(words), practice=True)
        assert tried["score"] == 100
        assert f"100.00{holder}" in live.page("bo", f"submissions/{tried['id']}")
    assert live.board("score") == {"ann": 200}


def test_practice_waits_behind_real_ones_and_replaces_only_practice(live):
    live.prepare().start()
    with live.paused():
        sent = [
            (who, live.send(who, solver(), practice=practice))
            for who, practice in [("ann", True), ("bo", False), ("bo", True), ("cy", False)]
        ]
        sent.append(("ann", live.send("ann", solver(2), practice=True)))
        found = [live.look(*upload) for upload in sent]
        assert [upload["place"] for upload in found] == [None, 1, 4, 2, 3]
        assert found[0]["state"] == "superseded"
        assert [row["practice"] for row in live.status().queue] == [False, False, True, True]
        assert "practice" in output("status", live.folder)


def test_practice_does_not_hold_up_the_final(live):
    live.prepare(rules=NO_LIMIT).start().play("ann", solver())
    playing = live.send("bo", HANGS, practice=True)
    live.wait("bo", playing, "playing")
    queued = live.send("cy", HANGS, practice=True)
    live.close_now()
    wait_until(lambda: live.status().stage == "over")
    for who, upload in (("bo", playing), ("cy", queued)):
        assert live.wait(who, upload)["outcome"] == "stopped"
        assert "the contest closed" in live.page(who, f"submissions/{upload}")


def test_a_real_one_does_not_wait_for_practice_that_is_playing(live):
    live.prepare(rules=NO_LIMIT).start()
    playing = live.send("bo", HANGS, practice=True)
    live.wait("bo", playing, "playing")
    assert live.play("ann", solver())["counts"]
    assert live.wait("bo", playing, "playing")


def test_each_kind_has_its_own_quota_and_a_refusal_says_what_holds(live):
    live.prepare(submissions_per_day=1, practice_per_day=2).start()
    clock.set_to(SOON, days=-3)
    assert [live.play("ann", solver(), practice=True)["left"] for _ in range(2)] == [1, 0]
    refusal = live.post("ann", solver(), practice=True)
    assert refusal.status_code == 429
    assert refusal.json()["detail"] == (
        "practice submissions are limited to 2 in 24 hours, and you may send another on"
        " 13 Mar 2999, 17:01 UTC+01:00. This upload was not stored. You have no entry that works"
    )
    assert "You have 1 submission left, of 1" in live.page("ann", "")

    clock.set_to(SOON, hours=-1)
    sent = live.play("ann", solver(), "a.py")
    assert sent["received"].endswith("+01:00")
    detail = live.post("ann", solver()).json()["detail"]
    assert "none comes free before the close" in detail
    assert "not stored. Your entry is a.py, sent on 15 Mar 2999, 16:00" in detail
    assert "none comes free before the close" in live.page("ann", "submissions")
    live.close_now()
    assert "not stored. Your entry is a.py" in live.post("ann", solver()).text


@pytest.mark.parametrize("keys", [{"practice_per_day": 0}, {"sequences": SEQUENCES[1:]}])
def test_a_contest_may_have_no_practice(live, keys):
    live.prepare(**keys).start()
    assert live.post("ann", solver(), practice=True).status_code == 403
    assert 'name="practice"' not in live.http.get("", headers=live.cookie("ann")).text
    assert "practise" not in live.page("ann", "")


def test_a_slip_in_asking_for_practice_is_refused_and_never_counts(live):
    live.prepare().start()

    def post(query="", **data):
        form = {"files": {"file": ("a.py", solver())}, "data": data, "headers": live.as_("ann")}
        return live.http.post(f"api/submissions{query}", **form)

    slips = [post(practise="true"), post(practice="ture"), post("?practice=true", practice="false")]
    assert [answer.status_code for answer in slips] == [400] * 3
    assert live.rows("SELECT count(*) FROM uploads") == [(0,)]
    assert post("?practice=true").json()["practice"]
    assert not post(practice="false").json()["practice"]


def test_the_command_sends_practice(live, arena):
    live.prepare().start()
    arena.write("mine.py", solver(2))
    options = ["--server", live.url, "--token", live.tokens["ann"], "--wait", "--practice"]
    assert "never counts" in output("submit", "mine.py", *options)
    assert live.board() == {}
