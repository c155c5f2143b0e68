"""Rosters and downloads, as Canvas, Moodle, Gradescope and GitHub Classroom give them."""

import os
import subprocess

import pytest

import egglob
from class_files import CANVAS, CLASSROOM, GRADESCOPE, MOODLE, contest, ids_in, sources, zipped
from egglob.contest.planner import read_contest
from egglob.inputs import limits
from folders import solver
from helpers import FINDS_CAT, FINDS_CATS, output


@pytest.mark.parametrize(
    ("roster", "ids"),
    [
        (CANVAS, {"Roe, Zoë": "1101", "Li, Bo": "1102"}),
        ("LastName,FirstName,ID,Section\nPoints Possible,,,\nRoe,Zoë,1101,1", {"Zoë Roe": "1101"}),
        (MOODLE, {"Zoë Roe": "7001", "Bo Li": "7002"}),
        ("Identifier,Status,Grade\nParticipant 7001,,", {"Participant 7001": "7001"}),
        (GRADESCOPE, {"Zoë Roe": "S01", "Bo Li": "b@example.org"}),
        ("Name,SID,Email\nZoë Roe,S01,z@example.org", {"Zoë Roe": "S01"}),
        (CLASSROOM, {"Zoë Roe": "zoe-roe", "S02": "zoe", "S03": "S03"}),
        ("id,name,sid,email\n1,Zoë,S01,z@example.org", {"Zoë": "1"}),
    ],
)
def test_a_roster_is_known_by_its_headings(arena, roster, ids):
    assert ids_in(contest(arena, roster, {"x.py": ""})) == ids


def test_any_other_table_is_declared(arena):
    table = "Matrikel;Wer\n17;Šárka Dvořák\n".encode("cp1250")
    with pytest.raises(egglob.InputError, match=r"write `roster: \{file: FILE, id: HEADING"):
        read_contest(contest(arena, table, {"17.py": ""}))
    declared = {"file": "class.csv", "id": "Matrikel", "name": "wer", "encoding": "cp1250"}
    assert ids_in(contest(arena, table, {}, roster=declared)) == {"Šárka Dvořák": "17"}


def test_canvas_files_find_their_owner_whichever_id_is_declared(arena):
    declared = {"file": "class.csv", "id": "SIS Login ID"}
    path = contest(arena, CANVAS, {"roezo_1101_1102_bli.py": FINDS_CAT}, roster=declared)
    assert (ids_in(path)["Roe, Zoë"], [*sources(path)]) == ("zroe", ["Roe, Zoë"])


def test_canvas_from_the_download_to_the_gradebook(arena, caplog):
    files = {
        "roezo_1101_5001_solver.c": solver("ONE", '#include "help.h"\n#include "table-1.h"'),
        "roezo_1101_5002_help.h": "#define ONE 0",
        "roezo_1101_5003_table-1.h": "",
        "roezo_LATE_1101_10000_help-1.h": "#define ONE 1",
        "roezo_1101_text.html": "See my files",
        "libo_1102_5007_hw.tar-1.gz": "damaged",
    }
    path = contest(arena, CANVAS, files, rules={"ms_per_point": 1e6})
    assert sorted(sources(path)["Roe, Zoë"].files) == ["help.h", "solver.c", "table-1.h"]
    assert "marked late: Roe, Zoë (1101)\n" in caplog.text
    damaged = egglob.run(path, "out").results(entry="1102").detail[0]
    assert "hw.tar.gz: this archive is damaged" in damaged
    assert "/tmp" not in damaged
    assert output("leaderboard", "out", "--format", "gradebook").splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Spring (88)",
        '"Roe, Zoë",1101,S01,zroe,Section 1,1.0',
        '"Li, Bo",1102,S02,bli,Section 2,',
    ]
    assert egglob.load("out").gradebook(relative=True).iloc[0, -1] == 20


@pytest.mark.parametrize(
    ("sent", "own"),
    [
        (["a-0b9c6f0e-6c1e-4a57-9f0a-3d2f5c7e8a11.py", "b-2.test.txt"], ["a.py", "b.test.txt"]),
        (["a-1.py", "a-2.py"], ["a.py"]),
        (["a.py", "t-1.txt", "t-2.txt", "v-1.2.txt"], ["a.py", "t-1.txt", "t-2.txt", "v-1.2.txt"]),
    ],
)
def test_only_what_canvas_added_to_a_name_is_taken_off(arena, sent, own):
    files = {f"roezo_1101_{number}_{name}": FINDS_CAT for number, name in enumerate(sent)}
    assert sorted(sources(contest(arena, CANVAS, files))["Roe, Zoë"].files) == own


@pytest.mark.parametrize(
    ("table", "file"),
    [(CANVAS, "new_2222_5_with_1101.py"), (MOODLE, "New_9_assignsubmission_file_7001.py")],
)
def test_a_strangers_file_is_nobodys_whatever_id_is_in_its_name(arena, caplog, table, file):
    assert sources(contest(arena, table, {file: FINDS_CAT})) == {}
    assert "its sender is not on the roster" in caplog.text


@pytest.mark.parametrize(
    ("written", "out_of"),
    [("20.000", 20), ("7,5", 7.5), ("20", 20), ("1,000.00", 1000), ("1.000,5", 1000.5), ("", 100)],
)
def test_a_maximum_grade_has_any_number_of_decimals(arena, written, out_of):
    for table in (MOODLE.replace("10.00", f'"{written}"'), CANVAS.replace("20.00", f'"{written}"')):
        assert read_contest(contest(arena, table, {"x.py": ""})).gradebook.out_of == out_of


@pytest.mark.parametrize("written", ["1,000", "ten", "-3.00", "1.2.3"])
def test_a_maximum_grade_that_could_be_misread_is_refused(arena, written):
    with pytest.raises(egglob.InputError, match=f"maximum grade '{written}' can't be read"):
        read_contest(contest(arena, MOODLE.replace("10.00", f'"{written}"'), {"x.py": ""}))


def test_one_without_a_rank_keeps_their_cell(arena, caplog):
    rows = "A,1,1,3\nB,2.0,1,EX\nC,3,1,-1.50\nD,4,1,"
    table = f"Student,ID,Section,Spring (8)\nPoints Possible,,,0.00\n{rows}"
    run = egglob.run(
        contest(arena, table, {"a_1_9_s.py": FINDS_CAT}, rules={"ms_per_point": 1e6}), "out"
    )
    grades = output("leaderboard", "out", "--format", "gradebook").splitlines()
    assert grades[1:] == ["A,1,1,1.0", "B,2,1,EX", "C,3,1,-1.5", "D,4,1,"]
    assert "kept for B (missing): EX, C (missing): -1.50" in caplog.text
    assert list(run.results().id) == list(run.results(entry="A").id) == ["1"]
    assert output("results", "out").split()[:2] == ["entry", "id"]
    with pytest.raises(egglob.InputError, match="maximum grade is 0"):
        run.gradebook(relative=True)


def test_an_invitation_has_the_rosters_id_and_any_email(arena):
    invited = egglob.invite(contest(arena, MOODLE, {"x.py": ""}), "one").drop(columns="token")
    assert invited.values.tolist()[0] == ["7001", "Zoë Roe", "z@example.org"]
    assert list(egglob.invite(contest(arena, CANVAS, {}), "two")) == ["id", "name", "token"]


def test_moodle_from_the_download_to_the_gradebook(arena, caplog):
    files = {
        "Zoë Roe_7001_assignsubmission_file_/solver.zip": zipped({"s.py": FINDS_CATS}),
        "Zoë Roe_7001_assignsubmission_file_/figures.zip": zipped({"a.png": ""}),
        "Zoë Roe_7001_assignsubmission_file_/plot.py": "print('a chart')",
        "Zoë Roe_7001_assignsubmission_onlinetext_/onlinetext.html": "",
        "Bo Li_7002_assignsubmission_file_main.py": "from n import N\nBoggle = lambda *_: N",
        "Bo Li_7002_assignsubmission_file_n.py": "N = -1",
    }
    bonus = [{"adjust": "7001", "points": 1, "reason": "Appeal"}]
    run = egglob.run(
        contest(arena, MOODLE, files, rules={"ms_per_point": 1e6}, rulings=bonus), "out"
    )
    assert "marked late: Zoë Roe (7001)\n" in caplog.text
    assert output("leaderboard", "out", "--format", "gradebook").splitlines() == [
        "Identifier,Full name,Email address,Last modified (grade),Grade",
        "Participant 7001,Zoë Roe,z@example.org,,3.0",
        "Participant 7002,Bo Li,b@example.org,,-0.01",
    ]
    assert "outside 0 to 10" in caplog.text
    assert list(run.gradebook(relative=True).Grade) == [10, 0]


METADATA = """---
submission_11:
  :submitters:
  - :sid: S01
  - :name: Bo Li
    :sid:
    :email: B@example.org
  :created_at: 2001-03-15 08:00:01.123456000 -08:00
  :results: {output: !binary "AA=="}
submission_12:
  :submitters:
  - :sid: 'S01'
  :created_at: 2001-03-15 15:59:59.000000000 Z
"""


@pytest.mark.parametrize("top", ["", "assignment_77_export/"])
def test_gradescopes_export_says_whose_and_when(arena, caplog, top):
    files = {"submission_11/s.py": FINDS_CAT, "submission_12/s.py": FINDS_CATS}
    files["submission_metadata.yml"] = METADATA
    files = {top + name: content for name, content in files.items()}
    path = contest(arena, GRADESCOPE, files, closes="2001-03-15 17:00+01:00")
    found = {name: source.files["s.py"].decode() for name, source in sources(path).items()}
    assert found == {"Zoë Roe": FINDS_CAT, "Bo Li": FINDS_CAT}
    assert caplog.messages == ["marked late: Zoë Roe (S01), Bo Li (b@example.org)"]


def test_classrooms_clones_play_as_they_were_committed(arena):
    for name, branch in {"hw-zoe-roe": "main", "hw-zoe": "master", "hw-other-zoe": "main"}.items():
        arena.write(f"clones/{name}/s.py", FINDS_CAT)
        commit = "git -c user.name=A -c user.email=a@example.org commit -qm Start"
        script = f"git init -qb {branch} && git add . && {commit} && echo changed >s.py"
        subprocess.run(script, shell=True, cwd=f"clones/{name}", check=True)
    found = sources(contest(arena, CLASSROOM, {}, entries="clones/*@main"))
    assert found["Zoë Roe"].files == {"s.py": FINDS_CAT.encode()}
    assert "git knows no revision 'main'" in found["S02"].refusal


def test_times_within_seconds_decide_nothing_unless_the_files_are_the_same(arena):
    files = {"1 a.py": FINDS_CAT, "1 b.py": FINDS_CATS, "2 a.py": FINDS_CAT, "2 b.py": FINDS_CAT}
    path = contest(arena, "id,name\n1,A\n2,B", files)
    for second, name in enumerate(files):
        os.utime(f"inbox/{name}", (10**9 + 3 * second,) * 2)
    found = sources(path)
    assert "which is the newer of 1 a.py and 1 b.py" in found["A"].refusal
    assert not found["B"].refusal


def test_the_limit_on_entries_counts_people_and_not_their_files(arena, monkeypatch):
    files = {f"x_{n}_{n}_{name}.py": "" for n in (1101, 1102) for name in "ab"}
    monkeypatch.setattr(limits, "ENTRIES", 2)
    path = contest(arena, CANVAS, files)
    assert len(sources(path)) == 2
    monkeypatch.setattr(limits, "ENTRIES", 1)
    with pytest.raises(egglob.InputError, match="limited to 1 entries"):
        sources(path)


def test_a_gradebook_needs_a_roster(arena):
    with pytest.raises(egglob.InputError, match="has no roster"):
        arena.run({"a.pdf": ""}, entries=["a.*"]).gradebook()
