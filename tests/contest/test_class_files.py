"""Rosters and downloads, as Canvas, Moodle, Gradescope and GitHub Classroom give them."""

import io
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

import egglob
from egglob.contest.planner import read_contest
from egglob.entries.reader import to_send
from egglob.inputs import limits
from folders import solver
from helpers import FINDS_CAT, FINDS_CATS, output

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (77),Spring (88),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,20.00,(read only)
"Roe, Zoë",1101,S01,zroe,Section 1,9,,90
"Li, Bo",1102,S02,bli,Section 2,8,,80
"Student, Test",1199,,0123456789abcdef,Section 1,,,
"""
MOODLE = """\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade"
"Participant 7001","Zoë Roe",z@example.org,"Submitted for grading - 2 hours late",,10.00
"Participant 7002","Bo Li",b@example.org,"No submission",,10.00
"""
GRADESCOPE = """First Name,Last Name,SID,Email,Role,Section
Zoë,Roe,S01,z@example.org,Student,1
Bo,Li,,b@example.org,Student,1
Tea,Ay,,t@example.org,TA,
"""
CLASSROOM = """"identifier","github_username","github_id","name"
"S01","zoe-roe","5551","Zoë Roe"
"S02","zoe","5552",""
"S03","","",""
"""


def contest(arena, table, files, entries="inbox/*", **keys):
    for name, content in files.items():
        arena.write(f"inbox/{name}", content)
    arena.write("class.csv", table)
    return arena.contest(entries=[entries], **{"roster": "class.csv", "name": "Spring"} | keys)


def ids_in(path):
    return {person.name: person.id for person in read_contest(path).roster}


def sources(path):
    return {entry.name: entry.source for entry in read_contest(path).entries}


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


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
    assert ("hw.tar.gz: this archive is damaged" in damaged, "/tmp" in damaged) == (True, False)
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


def owners(arena, table, names, entries="inbox/*", **keys):
    """Whose each folder or file is. Each holds its own name; a refused one gives its reason."""
    files = {name: f"{FINDS_CAT}# {name.partition('/')[0]}" for name in names}
    return {
        person: source.refusal or source.files[source.main].decode().rpartition("# ")[2]
        for person, source in sources(contest(arena, table, files, entries, **keys)).items()
    }


def moodle_owners(arena, groups, *folders):
    """The participants 1, 2, 3… are called P1, P2, P3…, and are in these groups."""
    rows = "".join(f"Participant {n},P{n},,{group}\n" for n, group in enumerate(groups, 1))
    names = [f"{folder}_assignsubmission_file/s.py" for folder in folders]
    found = owners(arena, f"Identifier,Full name,Grade,Group\n{rows}", names)
    return {person: its.removesuffix("_assignsubmission_file") for person, its in found.items()}


def test_a_moodle_group_is_known_by_its_name_as_moodle_tidies_it(arena):
    groups = ["C++", "C#", "Lab 1-11", "Lab 11-1", "R&D: a_b", "R&D: a_b", "Default group"]
    folders = ["C#_1", "Lab 1-11_2", "Lab 11-1_3", "Ramp;D a b_4", "Default group"]
    expected = dict(zip(["P2", "P3", "P4", "P5", "P7"], folders, strict=True))
    assert moodle_owners(arena, groups, *folders) == expected | {"P6": folders[3]}


def test_work_that_fits_two_groups_is_refused_for_both(arena):
    found = moodle_owners(arena, ["A_B", "A B", "C"], "A B_7", "C_8", "C_9")
    assert "fits the groups 'A_B' and 'A B'" in found["P1"] == found["P2"]
    assert "several groups' work is called 'C'" in found["P3"]


@pytest.mark.parametrize(
    "table", ["Identifier,Full name,Grade,Group", "id,name", "Identifier,Full name,Grade"]
)
def test_a_groups_number_is_never_a_persons(arena, caplog, table):
    row = "12,Bob Ray" if table == "id,name" else "Participant 12,Bob Ray"
    row += ",,Default group" if "Group" in table else ""
    assert owners(arena, f"{table}\n{row}", ["Owls_12_assignsubmission_file/s.py"]) == {}
    assert "Owls_12_assignsubmission_file is left out" in caplog.text


@pytest.mark.parametrize("folder", ["Group 12_57", "Ray and Fox_12"])
def test_a_groups_name_does_not_make_its_work_one_persons(arena, folder):
    assert owners(arena, "id,name\n12,Bob Ray", [f"{folder}_assignsubmission_file/s.py"]) == {}


@pytest.mark.parametrize("who", ["Owls-P1", "P1", "Participant"])
def test_a_member_may_have_a_folder_of_their_own_as_in_an_older_moodle(arena, who):
    assert moodle_owners(arena, ["Owls", "Owls"], f"{who}_1") == {"P1": f"{who}_1"}


CANVAS_IDS = 'Student,ID,Section\n"शर्मा, अनु",1101.0,1\n"Ray, Bob",1102,1\nTeam,2,1\nTeam 2,1103,1'


@pytest.mark.parametrize(
    ("start", "whose"),
    [
        ("शर्माअनु_1101_5001", ["शर्मा, अनु"]),
        ("x_7_1102_5001", ["Ray, Bob"]),
        ("x_2_LATE_1102_5001", ["Ray, Bob"]),
        ("raybob_1102_1101_3", ["Ray, Bob"]),
        ("team_2_1103_5005", ["Team"]),
        ("x_2_1102_5001", []),
        ("red_2_777_9002", []),
        ("stranger_9999_5001_1102_5", []),
    ],
)
def test_a_canvas_files_name_is_split_by_the_rosters_ids(arena, start, whose):
    table = CANVAS_IDS.removesuffix("\nTeam 2,1103,1") if whose == ["Team"] else CANVAS_IDS
    assert [*owners(arena, table, [f"{start}_s.py"])] == whose


def test_canvas_groups_are_declared(arena):
    def declared(**groups):
        roster = {"file": "class.csv", "groups": groups}
        return owners(arena, CANVAS_IDS, ["red_1101_9_s.py"], roster=roster)

    assert [*declared()] == ["शर्मा, अनु"]
    assert [*declared(red=[1101, 1102], blue=[2])] == ["शर्मा, अनु", "Ray, Bob"]
    with pytest.raises(egglob.InputError, match="nobody has the id '1105'"):
        declared(red=[1101, 1105])
    with pytest.raises(egglob.InputError, match=r"Team \(2\) is in both"):
        declared(red=[1101, 2], blue=[2])


def classroom_owners(arena, people, *clones):
    """`people` are as `username:team`."""
    cells = (person.partition(":")[::2] for person in people)
    rows = "".join(f"s{n},{user},{n},{user},{team}\n" for n, (user, team) in enumerate(cells))
    table = f"identifier,github_username,github_id,name,group_name\n{rows}"
    return owners(arena, table, [f"{clone}/s.py" for clone in clones])


@pytest.mark.parametrize(
    ("people", "expected"),
    [
        (["ann:Équipe #1", "bob:Équipe #1"], {"ann": "lab-equipe-1", "bob": "lab-equipe-1"}),
        (["ann:bob", "bob:red"], {"ann": "lab-bob", "bob": "lab-red-1"}),
        (["ann:1", "bob:2"], {"ann": "lab-1-1", "bob": "lab-1-2"}),
        (["ann", "ann-1", "bob"], {"ann": "lab-ann", "ann-1": "lab-ann-1", "bob": "lab-Bob-1"}),
    ],
)
def test_a_clone_is_its_teams_or_its_users(arena, people, expected):
    assert classroom_owners(arena, people, *expected.values(), "lab-bob-2001") == expected


def test_two_clones_of_one_user_are_rivals_and_one_of_two_teams_is_refused(arena):
    people = ["ann", "bob:C++", "cy:C#"]
    for name in ("lab-ann", "lab-ann-1"):
        arena.write(f"inbox/{name}/.git/HEAD", "")
    os.utime(arena.write("inbox/lab-ann/cloned-later.txt", ""), (2**32, 2**32))
    found = classroom_owners(arena, people, "lab-ann", "lab-ann-1", "lab-c")
    assert "the newer of lab-ann and lab-ann-1" in found["ann"]
    assert "fits the groups 'C++' and 'C#'" in found["bob"] == found["cy"]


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


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"s.py": FINDS_CAT, "hw.zip": zipped({"s.py": FINDS_CATS})}, "each of s.py and hw.zip"),
        ({f"{n}.zip": zipped({"s.py": FINDS_CAT}) for n in "ab"}, "each of a.zip and b.zip"),
        ({"entry.yaml": "", "a.zip": zipped({"s.py": FINDS_CAT})}, "put it in a.zip"),
        ({"s.py": FINDS_CAT, "hw.zip": zipped({"s.py": FINDS_CAT})}, ""),
        ({"s.py": FINDS_CAT, "data.zip": "damaged"}, ""),
        ({"hw.zip": "damaged", "figures.zip": zipped({"a.png": ""})}, "hw.zip: this archive is"),
    ],
)
def test_a_folder_with_an_archive_has_one_solver_or_is_refused(arena, files, says):
    files = {f"Zoë Roe_7001_assignsubmission_file/{name}": code for name, code in files.items()}
    refusal = sources(contest(arena, MOODLE, files))["Zoë Roe"].refusal
    assert says in refusal if says else not refusal


USES_TUNE = solver("ONE", '#include "tune.h"\nconst char *table = "table.txt"; /* report.pdf */')
BESIDE = {"tune.h": "#define ONE 1", "table.txt": "1", "report.pdf": ""}


@pytest.mark.parametrize(
    ("packed", "loose"),
    [
        ({"work/s.c": USES_TUNE}, BESIDE),
        ({"s.c": USES_TUNE, "tune.h": BESIDE["tune.h"], "report.pdf": "older"}, BESIDE),
        ({"s.c": USES_TUNE, **BESIDE}, {"s.c": USES_TUNE}),
        (BESIDE, {"s.c": USES_TUNE}),
    ],
)
def test_files_beside_an_archive_are_part_of_its_entry_and_are_sent_with_it(arena, packed, loose):
    files = {f"hw/{name}": content for name, content in (loose | {"w.zip": zipped(packed)}).items()}
    [source] = sources(contest(arena, "", files, roster=None)).values()
    assert source.files.keys() - {"w.zip", "report.pdf"} == {"s.c", "tune.h", "table.txt"}
    arena.write("sent.zip", zipped(to_send(Path("inbox/hw"))))
    assert sources(arena.contest(entries=["sent.zip"]))["sent"] == source


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_an_archive_of_any_kind_keeps_its_content_when_a_file_joins_it(arena, kind):
    arena.write("work/s.c", USES_TUNE)
    arena.write("hw/tune.h", BESIDE["tune.h"])
    shutil.make_archive("hw/work", kind, "work")
    files = sources(arena.contest(entries=["hw"]))["hw"].files
    assert files == {"s.c": USES_TUNE.encode(), "tune.h": BESIDE["tune.h"].encode()}


@pytest.mark.parametrize("older", ["tune.h", "include/tune.h"])
def test_two_different_files_of_one_name_are_a_build_error(arena, older):
    packed = zipped({"s.c": USES_TUNE, older: "#define ONE 0", "alt/tune.h": BESIDE["tune.h"]})
    files = {"raybob_1102_1_work.zip": packed, "raybob_1102_2_tune.h": BESIDE["tune.h"]}
    [row] = egglob.run(contest(arena, CANVAS, files), "out").results().itertuples()
    assert row.verdict == "build_error"
    assert "work.zip: its tune.h differs from the one beside it" in row.detail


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
