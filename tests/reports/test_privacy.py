"""What is public has no id, nobody who sent nothing, and no reason for a ruling on a person."""

import csv
import re
from pathlib import Path

import pytest

from helpers import FINDS_CAT, FINDS_CATS, blank_charts, json_output, python_entry

pytestmark = blank_charts

ROSTER = "id,name\ns7701,Li\ns7702,Li\ns7703,Ann\ns7704,Absent\ns7705,s7705\ns7706,Cy\ns7707,Away"
RULINGS = [
    {"adjust": "s7701", "percent": -10, "reason": "Late, was in hospital"},
    {"disqualify": "s7703", "reason": "Copied"},
    {"disqualify": "s7704", "reason": "Copied too"},
    {"adjust": "s7707", "points": 1, "reason": "Pity"},
]
PRIVATE = re.compile("(?i)s770.|Absent|Away|hospital|Copied|Pity")


@pytest.fixture
def run(arena):
    arena.write("class.csv", ROSTER)
    files = {
        "inbox/s7701.py": FINDS_CATS,
        "inbox/hw_S7702.py": python_entry("print(__file__)\n1 / 0"),
        "inbox/s7703/main.py": FINDS_CAT,
        "inbox/s7703/entry.yaml": "author: Ann (s7703)\nparams: {who: s7703}",
        "inbox/s7705.py": "(",
        "inbox/s7706.pdf": "",
    }
    return arena.run(files, entries=["inbox/*"], roster="class.csv", rulings=RULINGS)


def test_the_report_has_none_of_it(run):
    folder = run.report().parent
    for path in folder.iterdir():
        assert PRIVATE.findall(path.read_text(errors="replace")) == [], path.name
    rows = list(csv.DictReader((folder / "leaderboard.csv").read_text().splitlines()))
    [label] = run.key().query("id == 's7705'").label
    assert {row["entry"] for row in rows} == {"Li (A)", "Li (B)", "Ann", "Cy", label}
    assert {row["id"] + row["reason"] for row in rows} == {""}
    page = (folder / "index.html").read_text()
    for kept in ("ZeroDivisionError", "was never closed", "Ann is disqualified", "by -10%"):
        assert kept in page


def test_the_organiser_sees_all_of_it(run):
    rows = {row["id"]: row for row in json_output("leaderboard", run.folder)}
    assert (rows["s7701"]["entry"], rows["s7701"]["reason"]) == ("Li (s7701)", RULINGS[0]["reason"])
    assert rows["s7707"]["status"] == "missing"
    assert len(run.record()) == len(RULINGS)


@pytest.mark.parametrize("anonymous", [False, True])
def test_feedback_has_only_its_readers_own(run, anonymous):
    pages = run.feedback("pages", anonymous=anonymous)
    found = {path.stem: set(PRIVATE.findall(path.read_text())) for path in pages.values()}
    assert found == {
        "s7701": {"s7701", "hospital"},
        "s7702": {"s7702", "S7702"},
        "s7703": {"Copied"},
        "s7704": {"Absent", "Copied"},
        "s7705": {"s7705"},
        "s7706": {"s7706"},
        "s7707": {"Away", "Pity"},
    }
    shown = "Entry \\d" if anonymous else r"Li \([AB]\)"
    assert re.search(f"standings, you are {shown}", Path("pages/s7701.html").read_text())


def test_an_export_has_none_of_it_outside_the_code(run):
    contest = run.export("export")
    assert not any(PRIVATE.search(path.name) for path in Path("export/entries").iterdir())
    own_keys = re.compile(r"(?m)^ *(main|who): .*")
    assert PRIVATE.findall(own_keys.sub("", contest.read_text())) == []


def test_an_identifier_that_stands_in_for_a_name_is_not_shown(arena):
    arena.write("class.csv", "identifier,github_username,name\nb123@uni.example,bo,\nA9,ann,Ann L")
    files = {"clones/lab-bo/s.py": FINDS_CAT, "clones/lab-ann/s.py": FINDS_CATS}
    page = arena.run(files, entries=["clones/*"], roster="class.csv").report().read_text()
    assert "Ann L" in page
    assert "b123" not in page


def test_any_of_a_senders_numbers_is_taken_out_of_their_messages_and_nothing_else_is(arena):
    people = "Ann,1105,S9001,1\nBo,1106,S9002,1\nCy,3,,1"
    arena.write("class.csv", f"Student,ID,SIS User ID,Section\n{people}")
    names = {"ann_1105_501_hw1105.py": 1, "bo_1106_502_S9002.py": 1, "cy_3_503_3.py": 3}
    files = {f"inbox/{name}": "\n" * (line - 1) + "(" for name, line in names.items()}
    report = arena.run(files, entries=["inbox/*"], roster="class.csv").report().parent
    rows = csv.DictReader((report / "results.csv").read_text().splitlines(True))
    assert [re.search("File .*", row["detail"])[0] for row in rows] == [
        'File "hw….py", line 1',
        'File "….py", line 1',
        'File "….py", line 3',
    ]
