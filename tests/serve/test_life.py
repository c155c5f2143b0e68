"""A live contest, from the invitations to the final."""

import hashlib
import io
import re
import shutil
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml

import egglob
from egglob.commands import submit
from egglob.entries.reader import read_entry
from egglob.games.registry import game_named
from egglob.output.files import zipped
from helpers import (
    CATS,
    EGGLOB,
    PAST,
    SOON,
    blank_charts,
    command,
    json_output,
    needs_compiler_for,
    output,
    started,
    wait_until,
)
from live import DAILY, FINAL, PEOPLE, SEQUENCES, solver
from manual import blocks, follow, text_of

pytestmark = blank_charts


def everything(live, who, ids):
    """All that one person can get from the server, as text."""
    cookie = live.cookie(who)
    routes = ["", "api/leaderboard", "submissions", "downloads/commitments.txt", "openapi.json"]
    routes += ["statement", "report"]
    routes += [f"{kind}/{upload}" for upload in ids for kind in ("submissions", "api/submissions")]
    texts = [live.http.get(route, headers=cookie | live.as_(who)).text for route in routes]
    for download in ("puzzles.zip", "kit.zip"):
        files = zipfile.ZipFile(io.BytesIO(live.http.get(f"downloads/{download}").content))
        texts += [files.read(name).decode() for name in files.namelist()]
    return re.sub(r"[\s/]|\\n", "", "".join(texts))


def test_the_whole_life_of_a_contest(live, arena, monkeypatch):
    live.prepare()
    arena.write("mine/solver.py", solver(2))
    arena.write("one.py", solver(1))
    arena.write("shows.py", solver(more="raise ValueError(bytes(puzzle))"))
    shutil.make_archive("shows", "gztar", base_dir="shows.py")
    live.start()
    monkeypatch.setenv("EGGLOB_SERVER", live.url)
    said = command("submit", "mine", "--token", live.tokens["ann"], "--wait").stdout
    assert "On the secret puzzles of daily: 2.00\n\nScore: 4.00. Failures: 0." in said
    assert "You are 1st as Ann Åberg, with 4.00." in said
    monkeypatch.setenv("EGGLOB_TOKEN", live.tokens["bo"])
    first = json_output("submit", "one.py", "--wait")
    assert first["sha256"] == hashlib.sha256(Path("one.py").read_bytes()).hexdigest()
    assert abs(datetime.fromisoformat(first["received"]) - datetime.now(UTC)).seconds < 60
    assert [(row["puzzle"], row["log"]) for row in first["results"]] == [(1, f"b'{CATS}'\n")]
    shows = egglob.submit("shows.tar.gz", token=live.tokens["cy"], wait=True)
    assert (shows["failures"], shows["secret"][0]["failures"]) == (2, {"crash": 1})
    assert live.board() == {"ann": 4, "bo": 2, "cy": 0}
    assert set(live.board("id").values()) == {""}
    assert (
        live.http.get(f"api/submissions/{first['id']}", headers=live.as_("cy")).status_code == 404
    )
    seen = everything(live, "cy", [shows["id"]])
    assert [grid in seen for grid in (CATS, DAILY, FINAL)] == [True, False, False]

    # It is an ordinary run, though the server has it.
    live.edit(rulings=[{"adjust": "bo", "points": 100, "reason": "Appeal upheld"}])
    wait_until(lambda: live.board("rank")["bo"] == 1)
    assert "Ann Åberg" in output("run", "contest.yaml")
    assert "Verdict: ok" in output("explain", live.folder, "bo", 2)
    assert egglob.load(live.folder).leaderboard().word_points.tolist() == [2, 4, 0]
    committed = live.http.get("downloads/commitments.txt").text
    assert committed == (live.folder / "report/commitments.txt").read_text()

    # What is queued at the close plays before the final does.
    live.edit(rulings=[])
    wait_until(lambda: live.board("rank")["bo"] == 2)
    with live.paused():
        last = live.send("cy", solver(2))
        live.close_now()
        assert live.post("bo", solver(2)).status_code == 403
        assert DAILY not in everything(live, "cy", [shows["id"], last])
    wait_until(lambda: "Its results are in" in live.http.get("").text)
    assert live.board() == {"ann": 2, "cy": 2, "bo": 1}
    assert live.board("provisional_rank")["bo"] == 3
    seen = everything(live, "cy", [shows["id"], last])
    assert [grid for grid in (DAILY, FINAL) if grid in seen] == []
    assert "egglob release runs/contest" in live.log

    output("release", live.folder)
    wait_until(lambda: FINAL in everything(live, "cy", []))
    assert [row["grid"] for row in live.look("cy", last)["results"]] == [CATS, DAILY, FINAL]
    assert live.http.get("downloads/commitments.txt").text == committed
    assert live.stop() == 0

    final = egglob.load(live.folder).results().query("sequence == 'final'")
    assert (len(final), final.heat.nunique()) == (3, 1)
    assert [path.name for path in live.folder.glob("results*")] == ["results.sqlite"]
    stored = (live.folder / "results.sqlite").read_bytes().decode("latin-1")
    assert not any(token in live.log + stored for token in live.tokens.values())
    assert egglob.dry_run("contest.yaml").plays.empty


def test_the_manual_s_steps(live, arena, monkeypatch):
    first_day = text_of("organising.md", "The first day")
    page = text_of("organising.md", "Holding it live")
    puzzles = "".join(re.findall("egglob puzzles.*\n", first_day))
    follow(re.sub("--count [12]0", "--count 1", puzzles))
    contest = yaml.safe_load(blocks(first_day, "yaml")[0] + blocks(page, "yaml")[0])
    contest |= {"opens": PAST, "closes": SOON}
    del contest["entries"]
    arena.write("contest.yaml", yaml.safe_dump(contest))
    arena.write("class.csv", "id,name\n007,Zoë")
    invite, serve = blocks(page, "sh")[0].splitlines()
    follow(invite)
    [(_, token)] = re.findall("(007,Zoë),(.*)", Path("tokens.csv").read_text())
    live.start(*serve.partition("#")[0].split()[3:])
    Path("puzzles.zip").write_bytes(live.http.get("downloads/puzzles.zip").content)
    needs_compiler_for("solver.c")
    follow("egglob new solver --language c")
    steps = blocks(text_of("competing.md", "Send it to a live contest"), "sh")[0]
    steps = re.sub(r"https://\S+", live.url, steps).replace("YOUR_TOKEN", token)
    assert "You are 1st" in follow(steps)
    assert "\nEGG\n" in Path("public/dictionaries/english.txt").read_text()
    live.close_now()
    wait_until(lambda: "Its results are in" in live.http.get("").text)
    follow(blocks(text_of("organising.md", "The final"), "sh")[1].splitlines()[0])
    wait_until(lambda: "has all the puzzles" in live.http.get("").text)


def test_inviting(live, arena):
    live.prepare()
    assert list(live.tokens) == list(PEOPLE)
    for reading in (
        "leaderboard",
        "results",
        "report --anonymous",
        "report --named",
        "feedback --out f",
    ):
        output(*reading.split(), live.folder)
    assert "Bo" in output("leaderboard", live.folder, "--format", "gradebook")
    # Nothing has been played yet, so this needs no amendment.
    live.edit(sequences=[{"name": "other", "secret": False, "puzzles": [CATS]}])
    live.start()
    arena.write("class.csv", "id,name\nann,Ann\nbo,Bo\ndi,Di")
    [new] = json_output("invite", "contest.yaml")
    assert (list(new), new["id"]) == (["id", "name", "token"], "di")
    assert json_output("invite", "contest.yaml") == []
    live.tokens["di"], old = new["token"], live.as_("bo")
    wait_until(lambda: live.post("di", solver()).status_code == 202)
    assert live.post("cy", solver()).status_code == 401
    sent = live.send("bo", solver())
    live.tokens["bo"] = json_output("invite", "contest.yaml", "--id", "BO")[0]["token"]
    assert live.http.get(f"api/submissions/{sent}", headers=old).status_code == 401
    assert live.wait("bo", sent)["counts"]
    with pytest.raises(egglob.InputError, match="nobody on the roster has the id 'dee'"):
        egglob.invite("contest.yaml", id="dee")


def test_the_server_follows_the_run_s_anonymity(live):
    live.prepare().start()
    live.play("bo", solver(), "by-bo.py")
    own = live.play("ann", solver(2))["id"]
    egglob.load(live.folder).report(anonymous=True)
    wait_until(lambda: "bo" not in live.board())
    assert all(re.fullmatch(r"Entry \d", name) for name in live.board())
    assert not re.search(r"Åberg|\bBo\b|by-bo", live.http.get("").text)
    seen = everything(live, "ann", [own])
    assert f"youare{next(iter(live.board())).replace(' ', '')}" in seen
    assert ">Bo<" not in seen
    live.stop()
    egglob.load(live.folder).report(named=True)
    assert "bo" not in live.start("--anonymous").board()


@pytest.mark.parametrize(
    ("keys", "options", "cause"),
    [
        ({"roster": None, "entries": ["builtin:as-dealt"]}, [], "needs to know who may take part"),
        ({"opens": SOON, "closes": PAST}, [], "`opens` must come before `closes`"),
        ({"entries": ["builtin:as-dealt"]}, [], "'as-dealt' is also someone on the roster"),
        ({"sequences": SEQUENCES[:2]}, ["--sandbox", "auto"], "Add a sequence with `final: true`"),
        ({"rules": {"penalty": 1}}, ["--sandbox", "auto"], "such as `time_limit_s: 5`"),
        ({"submissions_per_day": 0}, [], "submissions_per_day"),
        ({}, ["--host", "192.0.2.1"], "can't listen on 192.0.2.1"),
        ({}, ["--sandbox", "required"], "entries must be confined"),
    ],
)
def test_it_refuses_to_start(live, keys, options, cause):
    live.prepare({"a": "as-dealt"}).edit(**keys)
    live.launch(*options, patches={"execution.sandbox.policy._landlock_version": int})
    live.process.join(30)
    assert live.process.exitcode == 2, live.log
    assert cause in live.log, live.log


def test_a_run_has_one_server_on_loopback_with_a_quota(live):
    assert live.prepare().start().url.startswith("http://127.0.0.1:")
    assert "You may send 20 in any 24 hours" in live.http.get("").text
    assert "another server" in command("serve", "contest.yaml", "--port", 0, status=2).stderr


def test_the_demo_gives_a_link_and_a_token(live, arena):
    arguments = [*EGGLOB, "demo", "--serve", "--game", "ladder", "--port", 0]
    with Path("server.log").open("w") as log, started(arguments, stdout=log, stderr=log):
        steps = wait_until(lambda: re.search(r"(?s)try:\n(.*--wait)", live.log))[1]
        assert "You are" in follow(steps)
        live.find_page()
        assert set(live.board()) == {"Guest", "reference", "greedy", "plain-search"}


@pytest.mark.parametrize(
    "files",
    [
        {"a.c": "A", "lib/b.c": "B", "tests/big.c": "secret", ".git/config": "secret"},
        {"src/a.c": "A", "build/a.o": "secret"},
        {"hw.zip": zipped({"a.c": b"A"})},
        {"hw/entry.yaml": "exclude: ['*.yaml', old.c]\nkeep: [hw/tests]", "hw/a.c": "A"}
        | {"hw/old.c": "secret", "hw/tests/t.c": "T", "data.txt": "D"},
    ],
)
def test_a_folder_is_sent_as_the_same_entry_without_what_it_leaves_out(arena, files):
    for name, content in files.items():
        arena.write(f"mine/{name}", content)
    name, content = submit._packed(Path("mine"))
    sent, own = (
        read_entry(p, game_named("boggle")) for p in (arena.write(name, content), Path("mine"))
    )
    assert (sent.digest, sent.left_out) == (own.digest, own.left_out)
    assert not any(
        b"secret" in zipfile.ZipFile(name).read(n) for n in zipfile.ZipFile(name).namelist()
    )


def test_what_submit_says_when_it_can_not(live, arena):
    live.prepare(opens=SOON, closes="3000-01-01 00:00Z").start()
    arena.write("a.py", solver())
    good = {"server": live.url, "token": live.tokens["ann"]}
    for change, cause in [
        ({}, "the contest opens on 15 Mar 2999"),
        ({"token": "egg_0"}, "this token is unknown"),
        ({"token": "é"}, "this one has 'é'"),
        ({"server": "localhost:8000"}, "from http:// or https://"),
        ({"server": f"{live.url}submissions"}, "give the address of the contest's page"),
    ]:
        with pytest.raises(egglob.InputError, match=cause):
            egglob.submit("a.py", **good | change)
    assert live.http.get("downloads/puzzles.zip").status_code == 403
    live.stop()
    with pytest.raises(egglob.JudgeError, match="can't reach"):
        egglob.submit("a.py", **good)


def test_only_a_live_contest_may_have_no_entries(live):
    live.prepare()
    assert egglob.run("contest.yaml").leaderboard().status.tolist() == ["missing"] * 3
    with pytest.raises(egglob.InputError, match="`entries` is missing"):
        egglob.run("contest.yaml", "elsewhere")


def test_a_close_that_has_passed_waits_for_an_amendment_and_a_released_final_is_spent(live):
    live.prepare().start()
    own = live.play("ann", solver())["id"]
    live.edit(closes=PAST)
    wait_until(lambda: "which has passed" in live.log)
    assert live.play("bo", solver(2))["standing"]["rank"] == 1
    egglob.run("contest.yaml", amend="Everyone has finished")
    wait_until(lambda: "Its results are in" in live.http.get("").text)
    assert FINAL not in everything(live, "ann", [own])
    egglob.load(live.folder).release()
    live.stop()
    assert FINAL in everything(live.start(), "ann", [own])

    live.edit(closes=SOON)
    wait_until(lambda: "Give it new puzzles" in live.log)
    with pytest.raises(egglob.InputError, match="'final' decides the ranks, but its puzzles"):
        egglob.run("contest.yaml", amend="More time")
    assert live.post("bo", solver()).status_code == 403
    live.edit(sequences=[*SEQUENCES[:2], SEQUENCES[2] | {"puzzles": [new := FINAL[::-1]]}])
    egglob.run("contest.yaml", amend="More time")
    wait_until(lambda: "The contest closes in" in live.http.get("").text)
    seen = everything(live, "ann", [own])
    assert DAILY in seen
    assert new not in seen
    assert live.post("bo", solver()).status_code == 202


def test_a_server_takes_up_no_change_that_would_rank_by_secret_puzzles_alone(live):
    live.prepare(sequences=SEQUENCES[:1]).start()
    live.edit(sequences=[{"name": "practice", "puzzles": [CATS]}])
    wait_until(lambda: "could read through their own totals" in live.log)
    with pytest.raises(egglob.InputError, match="or write `secret: false`"):
        egglob.run("contest.yaml")
    assert live.play("ann", solver())["results"]


def test_the_log_has_every_change_however_often_and_no_retry(live):
    def logged(text):
        return live.log.count(text)

    live.prepare().start(patches={"serve.judge._REREAD_S": 0})
    for times in (1, 2):
        live.edit(closes="2999-03-16 17:00Z")
        wait_until(lambda times=times: logged("and is now 16 Mar 2999") == times)
        live.edit(closes=None)
        wait_until(lambda times=times: logged("so set `closes`") == times)
        stamp = live.http.get("").text
        wait_until(lambda stamp=stamp: live.http.get("").text != stamp)  # so it has tried again
        live.edit(closes=SOON)
        wait_until(lambda times=times: logged("and is now 15 Mar 2999") == times)
        assert logged("so set `closes`") == times


def test_a_person_alone_is_told_the_reason_for_a_ruling_and_nobody_an_id(live):
    people = {"s7701": "Li", "s7702": "Li", "s7703": "Absent"}
    rulings = [
        {"adjust": who, "points": 1, "reason": f"Was in hospital {n}"}
        for n, who in enumerate(people)
    ]
    live.prepare(people, rulings=rulings).start()
    own, other = (live.play(who, solver()) for who in ("s7701", "s7702"))
    assert own["standing"]["reason"] == "Was in hospital 0"
    assert set(live.board()) == {"Li (A)", "Li (B)"}
    public = live.http.get("").text + live.http.get("api/leaderboard").text
    assert re.findall("s770|hospital|Absent", public) == []
    assert set(re.findall(r"hospital\d|s770[13]", everything(live, "s7702", [other["id"]]))) == {
        "hospital1"
    }


def test_results_wait_for_the_final_and_a_change_of_the_file_does_not(live, arena):
    slow = solver(more=f"time.sleep(60 * (bytes(puzzle) != b'{CATS}'))")
    arena.write("slow.py", slow)
    sequences = [SEQUENCES[0], SEQUENCES[2]]
    live.prepare(entries=["slow.py"], sequences=sequences, rules={"time_limit_s": 100}).start()
    live.play("ann", solver())
    live.stop()
    live.close_now()
    assert "still to come" in live.start().http.get("").text
    assert FINAL not in everything(live, "ann", [])
    wait_until(lambda: "slow has played 0 of 1 in final." in str(live.status()))
    live.edit(name="Renamed")
    wait_until(lambda: live.rows("SELECT name FROM contest") == [("Renamed",)])
