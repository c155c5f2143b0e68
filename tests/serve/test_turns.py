"""No submission holds the queue, the judge or the web."""

import os
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import egglob
from egglob.contest.planner import read_contest
from egglob.entries.submission import Submission
from egglob.games.registry import game_names
from egglob.lifecycle.running import plan_for
from egglob.lifecycle.turn import describe_longest_times
from egglob.output.files import zipped
from egglob.serve.web import receipts
from helpers import CATS, has_ended, output, python_entry, wait_until
from live import HANGS, NO_LIMIT, SEQUENCES, solver

GRIDS = [CATS[:-1] + letter for letter in "ABCDEF"]
SIX = [SEQUENCES[0] | {"puzzles": GRIDS[:2]}, {"name": "daily", "puzzles": GRIDS[2:]}, SEQUENCES[2]]


def late_on(letters):
    return solver(more=f"time.sleep(60 * (bytes(puzzle)[-1:] in b'{letters}'))")


def test_three_timeouts_in_a_row_stop_it_and_spend_the_quota(live):
    live.prepare(sequences=SIX, rules={"time_limit_s": 0.2}, submissions_per_day=3).start()
    good = live.play("ann", late_on("ABDE"))
    assert (good["outcome"], good["failures"]) == ("ok", 4)
    for _ in range(2):  # its last three, so that it has played every puzzle
        stopped = live.play("ann", late_on("DEF"))
        assert stopped["outcome"] == "stopped"
        assert stopped["counts"] is False
    assert stopped["reason"] == "it ran out of time on 3 puzzles in a row (0.2 s each)"
    assert ([row["puzzle"] for row in stopped["results"]], stopped["secret"]) == ([1, 2], [])
    assert stopped["score"] is None
    assert live.look("ann", good["id"])["counts"]
    assert live.post("ann", solver()).status_code == 429

    live.play("bo", HANGS)
    assert live.rows("SELECT count(*) FROM attempts") == [(6 + 6 + 6 + 3,)]
    assert live.statuses() == {"ann": "finished", "bo": "stopped", "cy": "missing"}


def test_a_void_or_a_longer_limit_gives_a_stopped_one_another_turn(live):
    live.prepare(sequences=SIX, rules={"time_limit_s": 0.2}).start()
    at_the_end = live.play("ann", late_on("DEF"))["id"]
    slow = live.play("bo", solver(more="time.sleep(0.3)"))["id"]
    assert live.statuses() == {"ann": "stopped", "bo": "stopped", "cy": "missing"}
    live.edit(rulings=[{"void": 5, "reason": "Too hard"}])
    wait_until(lambda: live.look("ann", at_the_end)["counts"])
    assert live.wait("bo", slow)["outcome"] == "stopped"
    live.stop()
    live.edit(rules={"time_limit_s": 0.6})
    table = egglob.run("contest.yaml", amend="The limit was too short").submissions()
    assert table.counts.tolist() == [True, True]


def test_a_final_plays_every_puzzle(live):
    final = SEQUENCES[2] | {"puzzles": [grid[::-1] for grid in GRIDS[:4]]}
    live.prepare(sequences=[SEQUENCES[0], final], rules={"time_limit_s": 0.2}).start()
    assert live.play("ann", late_on("C"))["counts"]
    live.close_now()
    wait_until(lambda: egglob.load(live.folder).stage == "over")
    results = egglob.load(live.folder).results()
    assert results.query("stage == 'final'").verdict.tolist() == ["timeout"] * 4
    assert results.query("stage == 'provisional'").verdict.tolist() == ["ok"]


def test_reloads_that_together_pass_the_load_limit_stop_it(live):
    live.prepare(sequences=SIX, rules={"load_limit_s": 1}).start()
    stopped = live.play("ann", python_entry("1 / 0", top="time.sleep(0.6)"))
    assert stopped["outcome"] == "stopped"
    assert "took over 1 s (load_limit_s) in all" in stopped["reason"]
    assert 'File "solver.py"' in stopped["results"][0]["detail"]
    assert live.rows("SELECT sum(restarted), count(*) FROM attempts") == [(2, 4)]


def _reads_for_ever(*_, **__):
    re.match("(a+)+$", "a" * 100 + "b")


READS_FOR_EVER = {"entries.submission.read_entry": _reads_for_ever}


def test_reading_is_held_to_the_load_limit(live):
    live.prepare(rules={"load_limit_s": 0.3}).start(patches=READS_FOR_EVER)
    unread = live.play("ann", solver())
    assert unread["outcome"] == "build_error"
    assert unread["build_log"] == "solver.py could not be read within 0.3 s (load_limit_s)"


@pytest.mark.parametrize("phase", ["reading", "loading", "playing"])
def test_sigterm_ends_a_turn_and_it_then_goes_behind_the_others(live, phase):
    live.prepare(rules=NO_LIMIT).start(patches=READS_FOR_EVER if phase == "reading" else {})
    slow = live.send("ann", "import time\ntime.sleep(1000)" if phase == "loading" else HANGS)
    live.wait("ann", slow, "playing")
    other, judge = live.send("bo", solver()), psutil.Process(live.process.pid)
    children = wait_until(lambda: len(found := judge.children(recursive=True)) > 1 and found)
    assert live.stop() == 0
    assert all(map(has_ended, children))
    queue = egglob.load(live.folder).status().queue
    assert [(row["id"], row["failed_tries"]) for row in queue] == [(other, 0), (slow, 0)]
    assert live.start().wait("bo", other)["counts"]


def test_a_new_upload_ends_a_turn_and_the_one_that_was_playing_is_not_spent(live):
    live.prepare(rules=NO_LIMIT, submissions_per_day=1).start()
    live.wait("ann", slow := live.send("ann", HANGS), "playing")
    assert live.play("ann", solver())["counts"]
    assert live.look("ann", slow)["state"] == "superseded"


def test_an_amendment_ends_a_turn(live):
    live.prepare(rules=NO_LIMIT).start()
    live.wait("ann", slow := live.send("ann", HANGS), "playing")
    live.edit(rules={"time_limit_s": 0.2})
    wait_until(lambda: (status := live.status()).mistake and status.queue[0]["playing_s"])
    egglob.run("contest.yaml", amend="A shorter limit")
    assert live.wait("ann", slow)["failures"] == 2


def _kills_the_judge_for_ann(submission, game, read=Submission.read):
    if submission.owner.key == "id:ann":
        os.kill(os.getppid(), signal.SIGKILL)
    return read(submission, game)


def test_one_that_kills_the_judge_is_given_up_on_across_restarts(live):
    patches = {"entries.submission.Submission.read": _kills_the_judge_for_ann}
    patches["results.store.turns.MAX_TRIES"] = 2
    live.prepare().start()
    with live.paused():
        sent = [(who, live.send(who, solver())) for who in ("ann", "bo")]
        live.stop()
    for tries in (1, 2):
        live.launch(patches=patches)
        live.process.join(30)
        assert live.process.exitcode == -signal.SIGKILL
        assert live.status().queue[-1]["failed_tries"] == tries
    for _ in range(2):
        live.start(patches=patches)
        assert [live.wait(*upload)["outcome"] for upload in sent] == ["judge_error", "ok"]
        assert live.stop() == 0
    assert live.statuses()["ann"] == "judge_error"
    assert set(egglob.run("contest.yaml").submissions().outcome) == {"ok"}


def test_the_server_exits_if_the_web_dies_during_a_turn(live):
    live.prepare(rules=NO_LIMIT).start()
    live.wait("ann", live.send("ann", HANGS), "playing")
    live.web.kill()
    live.process.join(30)
    assert live.process.exitcode == 3
    assert "start it again" in live.log


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two cores")
def test_a_free_core_takes_the_next_without_waiting(live):
    live.prepare(rules=NO_LIMIT).start("--jobs", "2")
    with live.paused():
        slow, *quick = live.send("ann", HANGS), live.send("bo", solver()), live.send("cy", solver())
    assert all(live.wait(*sent)["counts"] for sent in zip(["bo", "cy"], quick, strict=True))
    assert live.rows("SELECT state, turn FROM uploads WHERE number = 1") == [("playing", 1)]
    assert live.look("ann", slow)["state"] == "playing"


def test_the_longest_times(live):
    live.prepare(sequences=SIX, rules={"time_limit_s": 5, "load_limit_s": 10})
    live.edit(sequences=[*SIX[:2], SIX[2] | {"puzzles": [grid[::-1] for grid in GRIDS]}])
    # To read, build, load for each sequence, load twice more, and play six: 60 + 30 s.
    # For each of three: to build, load once or six times, and play six: 50 or 100 s.
    words = (
        "A turn takes at most 1 minute and 30 seconds. On one core, the final of 3 entries takes at"
        " most 2 minutes and 30 seconds; or 5 minutes if each keeps failing, and is slow to load."
    )
    assert describe_longest_times(plan_for(live.folder, Path("contest.yaml"))) == words
    assert words in live.start().log


_prepared, _never = [], threading.Event()


def _prepares_once_and_never_for_ann(upload, shown, view):
    _prepared.append(key := (upload.id, shown.edition.mark))  # the judge may advance at any time
    assert _prepared.count(key) == 1
    if upload.key == "id:ann":
        Path("preparing").touch()
        _never.wait()
    return receipts.feedback_json(upload, shown, view)


def test_a_result_is_prepared_once_and_holds_up_no_other_sender(live):
    live.prepare().start(patches={"serve.web.app.feedback_json": _prepares_once_and_never_for_ann})
    with live.paused():
        stuck, other = live.send("ann", solver()), live.send("bo", solver())
    wait_until(lambda: len(live.board()) == 2)
    with ThreadPoolExecutor(10) as pool:
        for _ in range(10):
            pool.submit(live.look, "ann", stuck)
        wait_until(Path("preparing").exists)
        try:
            assert live.look("bo", other) == live.look("bo", other)
            assert live.play("cy", solver(2))["standing"]["rank"] == 1
            assert live.look("bo", other)["standing"]["rank"] > 1
        finally:
            live.stop()


def test_the_logs_of_many_puzzles_share_one_allowance(live):
    many = [{"generate": {"count": 250, "sizes": [4], "seed": 1}}]
    live.prepare(sequences=[SEQUENCES[0] | {"puzzles": many}]).start()
    results = live.play("ann", python_entry("print('a' * 8000 + 'z')\nreturn 0"))["results"]
    assert {len(row["log"]) for row in results} <= {3999, 4000}
    assert all(row["log"].endswith("z\n") for row in results)


@pytest.mark.parametrize("works", [True, False])
def test_an_upload_is_on_the_disk_once(live, arena, works):
    def size_of(folder):
        return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())

    cache = arena.folder / "own-cache"
    live.prepare().start(environment={"EGGLOB_CACHE_DIR": str(cache)})
    content = zipped({"a.py": solver().encode() if works else b"(", "data": os.urandom(5_000_000)})
    assert (live.play("ann", content, "a.zip")["outcome"] == "ok") == works
    wait_until(lambda: size_of(live.folder) + size_of(cache) < 1.2 * len(content))


def test_a_failed_upload_is_kept_if_its_entry_lacks_some_of_it(live):
    content = zipped({"a.py": b"import tests.table", "tests/table.py": b""})
    assert live.prepare().start().play("ann", content, "a.zip")["outcome"] == "build_error"
    assert live.rows("SELECT content FROM upload_files") == [(content,)]


def test_one_person_can_not_pile_up_turns(live):
    live.prepare(submissions_per_day=2).start(patches={"results.store.uploads.MAX_UNPLAYED": 3})
    with live.paused():
        last = [live.send("ann", solver()) for _ in range(3)][-1]
        assert "3 of your submissions have yet to play" in live.post("ann", solver()).text
    live.wait("ann", last)
    assert live.post("ann", solver()).status_code == 202


@pytest.mark.parametrize("game", game_names())
def test_init_states_a_time_limit(arena, game):
    output("init", "new", "--game", game)
    assert read_contest(Path("new/contest.yaml")).states_time_limit
