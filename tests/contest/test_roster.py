import csv
import hashlib
import io
import logging
import os
import re
import subprocess
import zipfile

import pytest

import egglob
from egglob.contest.planner import read_contest
from egglob.courses import roster
from egglob.courses.roster import RosterSection
from helpers import FINDS_CAT, FINDS_CATS, TESTS, blank_charts, command, json_output, output

CLASS = 'id,name\n007,Zoë Doe\nann,Ann\nann-marie,"Roe, Marie"\n'
PEOPLE = {"Zoë Doe": "007", "Ann": "ann", "Roe, Marie": "ann-marie"}


def read_roster(path):
    people = roster.read_roster(path, RosterSection(file=path.name), "Test").rows
    return {person.name: person.id for person in people}


@pytest.mark.parametrize(
    "content",
    [
        CLASS.encode("utf-8-sig"),
        CLASS.replace("\n", "\r\n").encode("cp1252"),
        "ID\tName\n007\tZoë Doe\nann\tAnn\nann-marie\tRoe, Marie".encode("utf-16"),
        "sep=;\nClass 2b;;\n;;\nName ;Mail; Id\nZoë  Doe;z@x;007\n;;\nAnn;;ann\n"
        'Roe, Marie;"two\nlines";ann-marie;\nAnn;;ann\n',
    ],
)
def test_a_roster_is_read_as_a_spreadsheet_saves_it(arena, content):
    assert read_roster(arena.write("class.csv", content)) == PEOPLE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("number,name\n1,A", "one column headed `id` and one `name`, not 'number,name'"),
        ("id,name\n", "nobody"),
        ("id,name\n1,A\n1,B", "csv:3: the id '1' is also A's"),
        ("id,name\n1,Doe, Jane", "csv:2: there are more cells than headings"),
        ("id,name\n\n,A", "csv:3: this row has no id"),
        ("id,name\n1.23457E+11,A", "csv:2: a spreadsheet has rounded the id"),
        ('id,name\n1,"A\n2,B', "csv:2: check the quotation marks"),
    ],
)
def test_a_roster_that_could_be_misread_is_refused(arena, content, cause):
    with pytest.raises(egglob.InputError, match=cause):
        read_roster(arena.write("class.csv", content))


def test_namesakes_are_told_apart_by_their_ids(arena):
    assert read_roster(arena.write("c.csv", "id,name\n1,Li\n2,Li")) == {
        "Li (1)": "1",
        "Li (2)": "2",
    }


def hand_in(arena, files, roster=CLASS, entries=("inbox/*",), **keys):
    """`files` gives each one's age in seconds."""
    for name, age in files.items():
        os.utime(arena.write(f"inbox/{name}", f"{FINDS_CAT}# {name}"), (10**9 - age,) * 2)
    arena.write("class.csv", roster or "")
    return arena.contest(entries=list(entries), roster=roster and "class.csv", **keys)


def files_of(contest):
    entries = read_contest(contest).entries
    return {e.name: e.source.files[e.source.main].decode().rpartition("# ")[2] for e in entries}


def test_each_persons_newest_counts_and_the_rest_are_named(arena, caplog):
    caplog.set_level(logging.INFO, "egglob")
    files = {"hw_007_z.py": 99, "hw_007_a/main.py": 1, "007 letter.pdf": 0, "x0071.py": 0}
    files |= {"007 report/r.txt": 0}
    files |= {"ANN-MARIE.v1.py": 50, "ann-marie.v2.py": 5, "ann+007.py": 0, "joanna.py": 0}
    contest = hand_in(arena, files)
    assert files_of(contest) == {"Zoë Doe": "hw_007_a/main.py", "Roe, Marie": "ann-marie.v2.py"}
    for line in (
        r"for Zoë Doe, \S*hw_007_a counts, and not .*letter.pdf, .*report, \S*hw_007_z.py",
        r"x0071.py is left out, since its name fits nobody",
        r"ann\+007.py is left out, since its name fits Zoë Doe \(007\) and Ann \(ann\)",
        r"no submission from Ann \(ann\)",
    ):
        assert re.search(line, caplog.text)

    chosen = [{"path": "inbox/hw_007_z.py", "name": "007"}, "inbox/x0071.py", "inbox/*"]
    found = files_of(hand_in(arena, files, entries=chosen))
    assert (found["Zoë Doe"], found["x0071"]) == ("hw_007_z.py", "x0071.py")


@blank_charts
def test_the_leaderboard_goes_into_a_gradebook(arena):
    late = [{"adjust": "007", "points": -5, "reason": "Late"}]
    egglob.run(hand_in(arena, {"007.py": 0, "ann.py": 0}, rulings=late), "out")
    excel = command("leaderboard", "out", "--format", "excel", env={"LC_ALL": "C"}).stdout
    assert excel == "\ufeff" + output("leaderboard", "out", "--format", "csv")
    rows = csv.DictReader(io.StringIO(excel[1:]))
    assert [(r["rank"], r["id"], r["entry"], r["status"], r["reason"]) for r in rows] == [
        ("1", "ann", "Ann", "finished", ""),
        ("2", "007", "Zoë Doe", "finished", "Late"),
        ("", "ann-marie", "Roe, Marie", "missing", ""),
    ]
    assert [row["entry"] for row in json_output("results", "out", "--entry", "007")] == ["Zoë Doe"]
    folder = egglob.load("out").report(anonymous=True).parent
    assert {
        row["heat"] for row in csv.DictReader((folder / "results.csv").read_text().splitlines())
    } == {""}
    for path in folder.glob("*.csv"):
        assert not re.search(r"\b(ann|Zoë|Roe|007)\b(?!\d)", path.read_text().replace(".007", ""))


def test_a_roster_that_nobody_has_answered_gives_a_leaderboard(arena):
    run = egglob.run(hand_in(arena, {"stray.py": 0}), "out")
    assert list(run.leaderboard(relative=True).status) == ["missing"] * 3
    assert run.report().exists()


def test_a_late_roster_or_a_corrected_name_costs_no_play_and_no_label(arena):
    def labels(roster):
        run = egglob.run(hand_in(arena, {"1.py": 0, "2.py": 0}, roster), "out")
        assert set(run.results().heat) == {1}
        return dict(run.key()[["entry", "label"]].values)

    by_file = labels(None)
    assert labels("id,name\n1,A\n2,B") == {"A": by_file["1"], "B": by_file["2"]}
    assert labels("id,name\n1,B\n2,A") == {"B": by_file["1"], "A": by_file["2"]}


def test_a_late_roster_keeps_the_label_of_a_file_that_changed_too(arena):
    egglob.run(hand_in(arena, {"hw_1.py": 0}, None), "out")
    contest = hand_in(arena, {}, "id,name\n1,A")
    arena.write("inbox/hw_1.py", FINDS_CATS)
    assert egglob.run(contest, "out").key().values[:, :2].tolist() == [["Entry 1", "A"]]


def test_people_are_known_by_their_ids_in_a_season_and_from_day_to_day(arena):
    egglob.run(hand_in(arena, {"1.py": 0, "2.py": 0}, "id,name\n1,Zoe\n2,Bob"), "one")
    late = [{"adjust": "1", "points": -5, "reason": "ZOE was late"}]
    second = hand_in(arena, {"9.py": 0}, "id,name\n1,Zoë\n9,Bob", rulings=late)
    egglob.run(second, "two")
    rows = json_output("leaderboard", "one", "two")
    assert {(row["entry"], row["id"], row["puzzles"]) for row in rows} == {
        ("Zoë", "1", 2),
        ("Bob (2)", "2", 1),
        ("Bob (9)", "9", 1),
    }
    assert [row["id"] for row in json_output("key", "one", "two")][2] == "9"
    assert set(egglob.load("two").leaderboard(anonymous=True).reason) == {""}
    assert egglob.run(second, "one").key().id.iloc[2] == "9"


@blank_charts
def test_competitors_can_compute_their_own_hashes(arena):
    arena.write("inbox/one.py", FINDS_CAT)
    with zipfile.ZipFile("inbox/two.zip", "w") as archive:
        archive.writestr("main.py", FINDS_CATS)
    for name in ("main.py", "data/a b.txt", "skipped.txt", ".hidden", "__pycache__/x"):
        arena.write(f"inbox/three/{name}", f"{FINDS_CAT}# {name}")
    run = arena.run(entries=[{"path": "inbox/*", "exclude": ["skipped.txt"]}])

    manual = (TESTS.parent / "docs/reports.md").read_text()
    recipe = re.search(r"(?ms)^find \..*?sha256sum$", manual)[0]
    expected = [
        hashlib.sha256(FINDS_CAT.encode()).hexdigest(),
        subprocess.check_output(recipe, shell=True, cwd="inbox/three", text=True).split()[0],
        hashlib.sha256((arena.folder / "inbox/two.zip").read_bytes()).hexdigest(),
    ]
    assert list(run.key().sort_values("entry").source_sha256) == expected
    page = run.report(anonymous=True).read_text()
    assert all(sha256 in page for sha256 in expected)
