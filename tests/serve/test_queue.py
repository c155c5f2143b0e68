"""Whose turn it is, what counts, and what is spent."""

import sqlite3
from datetime import UTC, datetime, timedelta

import pytest

import egglob
from egglob.judging.executors import RunOptions
from egglob.lifecycle.advance import advance
from egglob.lifecycle.running import plan_for
from egglob.lifecycle.turn import read_upload
from helpers import c_entry, needs_compiler_for, wait_until
from live import HANGS, PEOPLE, solver


def test_people_are_served_in_turn_and_a_new_submission_replaces_a_queued_one(live):
    live.prepare().start()
    live.play("ann", solver())
    with live.paused():
        sent = [
            (who, live.send(who, solver(n)))
            for who, n in [("ann", 2), ("bo", 1), ("cy", 1), ("bo", 2)]
        ]
        receipts = [live.look(*upload) for upload in sent]
        assert [(receipt["state"], receipt["place"]) for receipt in receipts] == [
            ("queued", 3),
            ("superseded", None),
            ("queued", 2),
            ("queued", 1),
        ]
    live.wait(*sent[0])
    played = live.rows("SELECT id FROM uploads WHERE turn > 1 ORDER BY turn")
    assert [upload_id for (upload_id,) in played] == [sent[at][1] for at in (3, 2, 0)]
    assert live.board() == {"ann": 4, "bo": 4, "cy": 2}


def test_the_latest_that_builds_counts_and_only_that_is_spent(live):
    needs_compiler_for("a.c")
    live.prepare(submissions_per_day=2).start()
    broken = live.play("ann", "long Boggle( {", "a.c")
    assert broken["outcome"] == "build_error"
    assert broken["score"] is None
    assert broken["counts"] is False
    assert "a.c:1:" in broken["build_log"]
    assert live.board("status") == {"ann": "build_error"}
    with live.paused():
        live.send("ann", solver(2))
        good = live.send("ann", solver(1))
    assert live.wait("ann", good)["score"] == pytest.approx(2, abs=0.01)
    for name, code, cause in [
        ("a.py", "print('on loading')\n1 / 0", "on loading"),
        ("a.zip", "no archive", "a.zip: this archive is damaged"),
        ("builtin:reference", "", "an entry is a folder"),
        ("a.docx", "", "a.docx: an entry is a folder, or a file ending in"),
    ]:
        assert cause in live.play("ann", code, name)["build_log"]
        assert live.board() == {"ann": 2}
        assert live.look("ann", good)["counts"] is True
    worse = live.play("ann", c_entry("return 0;", "#warning mind"), "a.c")
    assert "mind" in worse["build_log"]
    assert live.board() == {"ann": 0}
    assert live.look("ann", good)["counts"] is False
    refusal = live.post("ann", solver())
    assert refusal.status_code == 429
    assert 86_000 < int(refusal.headers["retry-after"]) <= 86_400
    assert live.post("bo", solver()).status_code == 202
    with sqlite3.connect(live.folder / "results.sqlite") as database:
        yesterday = (datetime.now(UTC) - timedelta(hours=24, seconds=1)).isoformat()
        database.execute("UPDATE uploads SET received = ? WHERE id = ?", (yesterday, good))
    database.close()
    assert live.post("ann", solver()).status_code == 202


def test_the_judge_s_own_failure_is_not_spent_and_is_tried_again(live, arena):
    needs_compiler_for("a.c")
    arena.write("bin/cc", '#!/bin/sh\necho broken 1.0\n[ "$1" = --version ]').chmod(0o755)
    live.prepare(submissions_per_day=1).start(environment={"PATH": str(arena.folder / "bin")})
    failed = [live.play("ann", c_entry("return 0;"), "a.c") for _ in range(2)]
    assert ([found["outcome"] for found in failed], live.board()) == (["judge_error"] * 2, {})
    live.play("ann", "(")
    live.stop()
    live.start()
    wait_until(lambda: live.board("status") == {"ann": "finished"})
    assert [live.look("ann", found["id"])["state"] for found in failed] == ["superseded", "done"]


def test_a_ruling_does_not_wait_for_a_slow_entry_and_a_mistake_stops_nothing(live):
    live.prepare(rules={"time_limit_s": 100}).start()
    live.play("ann", solver())
    live.edit(rulings=[{"disqualify": "nobody", "reason": "Copied"}])
    wait_until(lambda: "there is no entry 'nobody'" in live.log)
    assert live.play("cy", solver(2))["standing"]["rank"] == 1
    slow = live.send("bo", HANGS)
    live.wait("bo", slow, "playing")
    live.edit(rulings=[{"disqualify": "cy", "reason": "Copied"}])
    wait_until(lambda: live.board("status")["cy"] == "disqualified")
    live.wait("bo", slow, "playing")


def test_an_amendment_is_made_by_run_while_the_server_goes_on(live):
    live.prepare().start()
    first = live.play("ann", solver())["id"]
    live.edit(sequences=[{"name": "longer", "secret": False, "puzzles": ["CATS" * 4] * 3}])
    wait_until(lambda: "--amend" in live.log)
    assert live.play("bo", solver(2))["standing"]["rank"] == 1
    egglob.run("contest.yaml", amend="More puzzles")
    wait_until(lambda: live.board() == {"bo": 6, "ann": 3})
    assert len(live.look("ann", first)["results"]) == 3
    assert len(live.play("cy", solver())["results"]) == 3


def test_run_finishes_the_queue_of_a_stopped_server_before_the_final(live, arena):
    arena.write("inbox/ann.py", solver(0))
    arena.write("inbox/bo.py", solver(1))
    live.prepare(entries=["inbox/*"]).start()
    with live.paused():
        live.send("ann", solver(2))
        live.stop()
    live.close_now()
    advance(plan_for(live.folder, arena.folder / "contest.yaml"), live.folder, RunOptions())
    assert egglob.load(live.folder).stage == "closing"
    board = egglob.run("contest.yaml").leaderboard()
    assert (board.word_points.tolist(), board.provisional_rank[0]) == ([2, 1, 0], 1)
    assert live.start().post("bo", solver()).status_code == 403


def test_it_plays_on_a_cluster(live):
    import distributed

    settings = {
        "processes": False,
        "dashboard_address": None,
        "protocol": "tcp",
        "host": "127.0.0.1",
    }
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **settings) as cluster:
        live.prepare().start("--scheduler", cluster.scheduler_address)
        with live.paused():
            sent = [(who, live.send(who, solver())) for who in ("ann", "bo")]
        assert [live.wait(*upload)["failures"] for upload in sent] == [0, 0]
        live.stop()


def test_code_that_is_sent_again_keeps_its_results(live):
    live.prepare().start()
    first, _, again = (live.play("ann", solver(words)) for words in (1, 2, 1))
    assert again["results"] == first["results"]
    assert again["counts"] is True
    assert live.board() == {"ann": 2}
    assert live.rows("SELECT count(*) FROM plays") == [(4,)]


def _fails_for_ann(upload, *rest):
    if upload.sender == PEOPLE["ann"]:
        raise egglob.JudgeError("it always fails")
    return read_upload(upload, *rest)


def test_an_upload_at_which_the_judge_always_fails_holds_up_nobody_and_no_final(live):
    patches = {"results.store.turns.MAX_TRIES": 3, "serve.judge.RETRY_DELAY_S": 0}
    live.prepare().start(
        "--jobs", "2", patches=patches | {"lifecycle.queue.read_upload": _fails_for_ann}
    )
    with live.paused():
        sent = [(who, live.send(who, solver())) for who in ("ann", "bo")]
    assert [live.wait(*upload)["outcome"] for upload in sent] == ["judge_error", "ok"]
    live.close_now()
    wait_until(lambda: live.board() == {"bo": 1})


def test_one_who_is_back_on_the_roster_at_the_close_has_their_turn(live, arena):
    live.prepare().start()
    roster = (arena.folder / "class.csv").read_text()
    with live.paused():
        live.send("ann", solver())
        arena.write("class.csv", "id,name\nbo,Bo")
    wait_until(
        lambda: live.http.get("api/submissions/1", headers=live.as_("ann")).status_code == 401
    )
    with live.paused():
        arena.write("class.csv", roster)
        live.close_now()
    wait_until(lambda: live.board() == {"ann": 1})
