"""A problem's contest, held live."""

import io
import zipfile
from pathlib import Path

import egglob
from helpers import SOON, blank_charts, needs_sandbox, wait_until
from manual import follow
from problems import FIRST, INSTANCES, LEAST, PICK, problem_contest

pytestmark = [needs_sandbox, blank_charts]

SEQUENCES = [
    {"name": "practice", "secret": False, "puzzles": [{"files": "in/a.txt"}]},
    {"name": "daily", "puzzles": [{"files": "in/zanzibar.txt"}]},
    {"name": "final", "final": True, "puzzles": [{"files": "in/b.txt"}]},
]


def serve(live, arena, **keys):
    live.prepare()
    instances = INSTANCES | {"in/zanzibar.txt": "3000 1500\n"}
    keys |= {"sequences": SEQUENCES, "closes": SOON, "roster": "class.csv"}
    problem_contest(arena, {}, instances=instances, **keys)
    arena.write("pick/starters/first.py", FIRST)
    return live.start()


def test_a_better_rival_lowers_a_score_and_the_final_decides(live, arena):
    serve(live, arena)
    first = live.play("ann", FIRST)
    assert first["score"] == 200
    assert live.play("bo", LEAST)["score"] == 200
    wait_until(lambda: live.board("score") == {"bo": 200, "ann": 100})
    assert live.look("ann", first["id"])["score"] == 100
    for address in ("/", f"api/submissions/{first['id']}", "downloads/commitments.txt"):
        assert "zanzibar" not in live.http.get(address, headers=live.as_("ann")).text

    live.close_now()
    wait_until(lambda: live.board("score") == {"bo": 100, "ann": 25})


def test_the_download_is_enough_to_start_from(live, arena):
    serve(live, arena)
    download = zipfile.ZipFile(io.BytesIO(live.http.get("downloads/puzzles.zip").content))
    assert not any(b"zanzibar" in download.read(name) for name in download.namelist())
    download.extractall("public")
    assert Path("public/instances/practice/a.txt").read_text() == INSTANCES["in/a.txt"]
    assert "egglob new mine.py --game public/problem" in live.http.get("/").text
    follow("egglob new mine.py --game public/problem")
    assert egglob.try_entry("mine.py", contest="public/contest.yaml").row["value"] == 20


def test_an_amended_scorer_reaches_the_standings_and_the_download(live, arena):
    serve(live, arena)
    live.play("ann", FIRST), live.play("bo", LEAST)
    arena.write("pick/problem.py", code := PICK.replace("float(output)", "float(output) ** 2"))
    egglob.run("contest.yaml", amend="It is the square that counts.")
    wait_until(lambda: live.board("score") == {"bo": 200, "ann": 50})
    download = zipfile.ZipFile(io.BytesIO(live.http.get("downloads/puzzles.zip").content))
    assert download.read("problem/problem.py").decode() == code
    assert live.play("cy", FIRST)["score"] == 50


def test_an_upload_that_breaks_the_scorer_is_shown_and_plays_once_that_is_mended(live, arena):
    serve(
        live,
        arena,
        code=PICK.replace("return float(output)", "return int(output) // (int(output) != 10)"),
    )
    assert live.play("bo", LEAST)["outcome"] == "judge_error"
    assert [row["sender"] for row in egglob.load("runs/contest").status().unjudged] == ["Bo"]
    wait_until(lambda: "puzzle 1 (a.txt): problem.py is at fault: ZeroDivisionError" in live.log)
    arena.write("pick/problem.py", PICK)
    run = egglob.run("contest.yaml", amend="a bug")
    wait_until(lambda: live.board("score") == {"bo": 200})
    assert not run.status().unjudged
