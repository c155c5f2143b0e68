"""Nothing is lost, doubled or stuck."""

import itertools
import random
import resource
import signal
import threading
import time

import httpx
import psutil

import egglob
from helpers import has_ended, wait_until
from live import solver

KILLS = 50


def test_fifty_kills_at_random_moments(live):
    people = {f"s{number}": f"Person {number}" for number in range(4)}
    live.prepare(people, submissions_per_day=10_000).start()
    accepted, chance, enough = {}, random.Random(1), threading.Event()

    def keep_sending():
        for number in itertools.takewhile(lambda _: not enough.is_set(), itertools.count()):
            who, code = f"s{number % 4}", f"{solver(number % 3)}# {number}"
            while number not in accepted:
                try:
                    answer = live.post(who, code, **{"Idempotency-Key": str(number)})
                    accepted[number] = who, answer.raise_for_status().json()["id"]
                except httpx.TransportError:
                    time.sleep(0.02)
            time.sleep(0.15)

    (sender := threading.Thread(target=keep_sending, daemon=True)).start()
    for kill in range(KILLS):
        before = len(accepted)
        if kill % 5:  # and otherwise as it starts
            wait_until(lambda before=before: len(accepted) > before)
        time.sleep(chance.uniform(0, 0.4))
        if kill % 10 == 9:
            live.web.kill()
        live.stop(signal.SIGKILL)
        live.launch(port=live.port)
    before = len(accepted)
    wait_until(lambda: len(accepted) > before + 1)
    enough.set()
    sender.join()
    last = {who: (upload_id, number % 3) for number, (who, upload_id) in accepted.items()}
    assert all(live.wait(who, upload_id)["counts"] for who, (upload_id, _) in last.items())
    assert live.board() == {who: 2 * words for who, (_, words) in last.items()}

    stored = dict(live.rows("SELECT id, state FROM uploads"))
    assert sorted(stored) == sorted(upload_id for _, upload_id in accepted.values())
    assert set(stored.values()) <= {"done", "superseded"}
    done = list(stored.values()).count("done")
    assert (
        live.rows("SELECT count(*) FROM plays")
        == live.rows("SELECT count(*) FROM attempts")
        == [(2 * done,)]
    )

    live.close_now()
    wait_until(lambda: live.rows("SELECT stage FROM contest")[0][0] in ("final", "over"))
    live.stop(signal.SIGKILL)
    live.start(port=live.port)
    wait_until(lambda: live.board() == {who: words for who, (_, words) in last.items()})
    assert len(egglob.load(live.folder).results()) == 3 * len(people)
    assert live.rows("PRAGMA integrity_check") == [("ok",)]


def test_a_full_disk_refuses_what_it_can_not_store_and_keeps_the_rest(live):
    def allow(size):
        for process in (psutil.Process(live.process.pid), live.web):
            process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    live.prepare().start()
    live.play("ann", solver())
    with live.paused():
        queued = live.send("bo", solver(2))
        allow(2000)  # the log has room, and no write to the results file does
    for code in (solver(), "#" * 2_000_000):
        assert live.post("cy", code).status_code == 507
    wait_until(lambda: "The queue is kept" in live.log)
    assert (live.board(), live.look("bo", queued)["state"]) == ({"ann": 2}, "queued")
    allow(resource.RLIM_INFINITY)
    assert live.wait("bo", queued)["standing"]["rank"] == 1
    assert live.play("cy", solver())["counts"]
    assert live.rows("SELECT count(*) FROM uploads") == [(3,)]


def test_neither_process_goes_on_without_the_other(live):
    web = live.prepare().start().web
    live.stop(signal.SIGKILL)
    wait_until(lambda: has_ended(web))
    live.start().web.kill()
    live.process.join(30)
    assert live.process.exitcode == 3
    assert "start it again" in live.log
