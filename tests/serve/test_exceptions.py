"""Which of a person's work counts, and the organiser's exceptions to that."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import clock
import egglob
from helpers import PAST, SOON, blank_charts, command, json_output, output, wait_until
from live import HANGS, NO_LIMIT, PEOPLE, SEQUENCES, solver

LATER = "2999-03-17 17:00+01:00"
EXTENSION = {"extend": "ann", "until": LATER, "reason": "Illness"}


def reject(upload):
    return {"reject": upload, "reason": "The wrong file"}


def test_a_replaced_one_plays_if_those_after_it_do_not_work(live):
    three = [SEQUENCES[0] | {"puzzles": ["CATS" * 4] * 3}]
    live.prepare(sequences=three, rules={"time_limit_s": 0.2}).start()
    with live.paused():
        sent = [live.send("ann", code) for code in (solver(1), solver(2), HANGS, "(", "((")]
    assert live.wait("ann", sent[1])["counts"]
    table = egglob.load(live.folder).submissions()
    assert table.id.tolist() == sent
    assert table.outcome.fillna(table.state).tolist() == [
        *("superseded", "ok", "stopped", "build_error", "build_error")
    ]
    assert table.counts.tolist() == [False, True, False, False, False]
    assert table.score.round(2).fillna(0).tolist() == [0, 6, 0, 0, 0]
    assert (set(table.sender), set(table.sender_id)) == ({PEOPLE["ann"]}, {"ann"})
    assert pd.Timestamp.now("UTC") - table.received.max() < pd.Timedelta(minutes=1)


def test_a_named_item_then_an_upload_that_works_then_the_inbox(live, arena):
    arena.write("inbox/bo.py", solver(1))
    arena.write("emailed.py", solver(0))
    live.prepare(entries=["inbox/*"]).start()
    for who in ("ann", "bo"):
        assert live.play(who, "(")["outcome"] == "build_error"
    arena.write("inbox/ann.py", solver(1))
    egglob.run("contest.yaml")
    wait_until(lambda: live.board() == {"ann": 2, "bo": 2})
    live.play("ann", solver(2))
    assert live.board() == {"ann": 4, "bo": 2}

    live.edit(entries=["inbox/*", {"name": "ann", "path": "emailed.py"}])
    wait_until(lambda: live.board()["ann"] == 0 and live.board("rank")["ann"])
    later = live.play("ann", solver(2, "# later"))
    assert later["outcome"] == "ok"
    assert later["counts"] is False
    assert live.board()["ann"] == 0
    live.edit(entries=["inbox/*"])
    wait_until(lambda: live.look("ann", later["id"])["counts"])


def test_rejecting_one_that_counts_one_that_plays_and_undoing_that(live):
    live.prepare(rules=NO_LIMIT).start()
    first, second = (live.play("ann", solver(words))["id"] for words in (1, 2))
    live.edit(rulings=[reject(second.upper())])
    wait_until(lambda: live.board() == {"ann": 2})
    rejected = live.look("ann", second)
    assert (rejected["outcome"], rejected["reason"]) == ("rejected", "The wrong file")
    assert rejected["counts"] is False
    assert rejected["score"] is None
    assert rejected["results"] == []
    assert live.look("ann", first)["counts"]

    with live.paused():
        replaced, slow = live.send("bo", solver(0)), live.send("bo", HANGS)
    live.wait("bo", slow, "playing")
    live.edit(rulings=[reject(slow)])
    assert live.wait("bo", slow)["outcome"] == "rejected"
    assert live.wait("bo", replaced)["counts"]
    assert live.board() == {"ann": 4, "bo": 0}
    live.edit(rulings=[reject(replaced), reject(slow)])
    wait_until(lambda: live.board() == {"ann": 4})
    assert live.statuses()["bo"] == "rejected"
    kinds = egglob.load(live.folder).record().kind
    assert sorted(kinds) == ["reject"] * 3 + ["withdrawn"]


def test_a_disqualification_ends_a_turn_and_can_be_undone(live):
    live.prepare(rules=NO_LIMIT).start()
    live.wait("ann", slow := live.send("ann", HANGS), "playing")
    live.edit(rulings=[{"disqualify": "ann", "reason": "Abuse"}])
    assert live.play("bo", solver())["counts"]
    assert live.look("ann", slow)["outcome"] == "rejected"
    later = live.play("ann", solver(2))
    assert later["reason"] == "Abuse"
    live.edit(rulings=[])
    wait_until(lambda: live.look("ann", later["id"])["counts"])


def test_a_rejection_after_the_final_is_an_amendment_and_the_one_before_plays_it(live):
    live.prepare().start()
    with live.paused():
        _, last = live.send("ann", solver(1)), live.send("ann", solver(2))
    live.wait("ann", last)
    live.stop()
    live.close_now()
    assert egglob.run("contest.yaml").leaderboard().word_points[0] == 2
    live.edit(rulings=[reject(last)])
    with pytest.raises(egglob.InputError, match="has a submission to play"):
        egglob.run("contest.yaml")
    run = egglob.run("contest.yaml", amend="Appeal")
    assert (run.stage, run.leaderboard().word_points[0]) == ("over", 1)


@blank_charts
def test_an_extension_is_one_person_s_and_the_final_waits_for_it(live):
    live.prepare(rulings=[EXTENSION]).start()
    live.play("bo", solver())
    live.close_now()
    assert "closed on 15 Mar 2999" in live.post("bo", solver()).text
    assert live.play("ann", solver(2))["counts"]
    own, public = (live.http.get("", headers=live.cookie(who)).text for who in ("ann", "bo"))
    assert "With your extension, the contest closes in 1 day and 23 hours" in own
    assert "The contest closed on 15 Mar 2999" in public
    assert egglob.run("contest.yaml").stage == "open"
    assert "For Ann Åberg: 17 Mar 2999, 17:00" in output("status", live.folder)
    page = egglob.load(live.folder).report().read_text()
    assert "The final is played after 15 Mar 2999, 17:00 UTC+01:00 and the last extension" in page
    assert "The deadline of one competitor is extended to 17 Mar 2999" in page
    assert f"of {PEOPLE['ann']} is extended" in output("record", live.folder)
    assert "Illness" not in page + public

    live.edit(rulings=[])  # a lost line must not begin the final
    assert "is cut short" in wait_until(lambda: live.status().mistake)
    live.edit(rulings=[EXTENSION])
    wait_until(lambda: not live.status().mistake)
    clock.go_past(LATER)
    assert "closed on 17 Mar 2999" in live.post("ann", solver()).text
    wait_until(lambda: live.board() == {"ann": 2, "bo": 1})

    live.stop()
    live.edit(rulings=[EXTENSION | {"until": "2999-04-01 00:00Z"}])
    with pytest.raises(egglob.InputError, match="The final had begun"):
        egglob.run("contest.yaml")
    page = egglob.run("contest.yaml", amend="Ann was ill").report().read_text()
    assert "was ill" not in page


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"rulings": [reject("12e45")]}, "no submission with the id '12e45'; `egglob submissions`"),
        ({"rulings": [EXTENSION | {"until": PAST}]}, "`until` must come after `closes`"),
        ({"rulings": [{"extend": "ann", "reason": "Illness"}]}, "`extend` and `until` go together"),
        ({"rulings": [EXTENSION | {"extend": "anne"}]}, "did you mean 'ann'"),
        ({"rulings": [EXTENSION | reject("1")]}, "just one of"),
        ({"rulings": [EXTENSION], "closes": None, "sequences": SEQUENCES[:1]}, "no deadline"),
    ],
)
def test_a_mistaken_exception_is_refused(live, keys, cause):
    live.prepare().edit(**keys)
    with pytest.raises(egglob.InputError, match=rf"contest.yaml:\d+: .*{cause}"):
        egglob.run("contest.yaml")


def test_closing_at_once_is_an_amendment_though_an_extension_keeps_it_open(live):
    live.prepare(rulings=[EXTENSION])
    egglob.run("contest.yaml")
    live.edit(closes=PAST)
    with pytest.raises(egglob.InputError, match="which has passed"):
        egglob.run("contest.yaml")
    live.edit(closes="2999-04-01 00:00Z")  # past the extension, which then adds nothing
    assert egglob.run("contest.yaml").stage == "open"


def test_status(live):
    live.prepare(rules=NO_LIMIT).start()
    assert output("status", live.folder).splitlines() == [
        *("Stage: open", "Close: 15 Mar 2999, 17:00 UTC+01:00", "Server: running"),
        *("", "The queue is empty."),
    ]
    assert json_output("submissions", live.folder) == []
    live.edit(rulings=[{"disqualify": "nobody", "reason": "Copied"}])
    assert "there is no entry 'nobody'" in wait_until(lambda: live.status().mistake)
    live.wait("ann", slow := live.send("ann", HANGS), "playing")
    queued = live.send("bo", solver())
    status = json_output("status", live.folder)
    assert status["stage"] == "open"
    assert status["released"] is False
    assert [(row["id"], row["sender"], row["state"]) for row in status["queue"]] == [
        (slow, PEOPLE["ann"], "playing"),
        (queued, "Bo", "queued"),
    ]
    assert 0 <= status["queue"][0]["playing_s"] < 60
    text = output("status", live.folder)
    assert "playing for" in text
    assert "there is no entry 'nobody'" in text
    assert queued in output("submissions", live.folder)
    assert live.statuses() == {"ann": "queued", "bo": "queued", "cy": "missing"}

    live.stop(9)
    wait_until(lambda: not live.status().serving)
    assert live.status().mistake is None
    assert [row["state"] for row in live.status().queue] == ["queued"] * 2
    live.edit(rulings=[reject(slow)])
    live.close_now()
    egglob.run("contest.yaml").release()
    assert live.status().stage == "over"
    assert live.status().released


@blank_charts
def test_a_backup_and_a_plain_copy_are_whole_and_a_backup_can_be_restored(live):
    live.prepare(rules=NO_LIMIT).start("--anonymous")
    done = live.play("ann", solver())["id"]
    Path("plain").mkdir()
    shutil.copy(live.folder / "results.sqlite", "plain")
    assert egglob.load("plain").submissions().outcome.tolist() == ["ok"]

    live.wait("bo", slow := live.send("bo", HANGS), "playing")
    queued = live.send("cy", solver(2))
    output("backup", live.folder, "--out", "copies/monday")
    assert sorted(p.name for p in Path("copies/monday").iterdir()) == [
        "anonymity.json",
        "results.sqlite",
    ]
    assert json_output("submissions", "copies/monday") == json_output("submissions", live.folder)
    assert "is in use" in command("backup", live.folder, "--out", "copies", status=2).stderr
    assert "Åberg" not in egglob.load("copies/monday").report("report").read_text()

    live.edit(name="Renamed")
    assert len(egglob.load("copies/monday").gradebook()) == 3

    live.stop()
    shutil.rmtree(live.folder)
    shutil.copytree("copies/monday", live.folder)
    live.start()
    assert live.look("ann", done)["counts"]
    assert live.wait("cy", queued)["standing"]["rank"] == 1
    live.wait("bo", slow, "playing")


def test_the_standings_that_are_kept_up_to_date_are_those_worked_out_afresh(live, arena):
    grids = [f"CATS{letter * 12}" for letter in "ABCDEF"]
    sequences = [SEQUENCES[0] | {"puzzles": grids[:3]}, SEQUENCES[1] | {"puzzles": grids[3:]}]
    arena.write("yardstick.py", solver(1))
    rulings = [{"void": 2, "reason": "Unfair"}, {"adjust": "bo", "percent": -10, "reason": "Late"}]
    keys = {"rules": {"ms_per_point": 1}, "entries": ["yardstick.py"], "rulings": rulings}
    live.prepare(sequences=[*sequences, SEQUENCES[2]], closes=SOON, **keys).start("--anonymous")
    for who, code in [
        *(("cy", "("), ("ann", solver(2)), ("bo", solver(1))),
        *(("ann", solver(more="1 / 0")), ("cy", solver(0)), ("ann", solver(2))),
    ]:
        live.play(who, code)
        afresh = json_output("leaderboard", live.folder, "--anonymous")
        assert live.http.get("api/leaderboard").json() == list(map(pytest.approx, afresh))
