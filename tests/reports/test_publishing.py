"""Anonymity lasts until it is ended, and a report is replaced whole, by one of its own kind."""

import errno
import itertools
import json
import os
from pathlib import Path

import pytest

import egglob
from egglob.ruling import Ruling
from helpers import FINDS_CAT, blank_charts, output
from made_up import answer, store_run

pytestmark = blank_charts

NAME = "quintessa"


@pytest.fixture
def run(arena):
    rulings = [
        Ruling("adjust", "Helped by the Captain", entry=NAME, points=-1),
        Ruling("void", "The Captain saw it", puzzle=2),
    ]
    played = {NAME: [answer("CAT", "CATS")] * 2, "other": [answer()] * 2}
    return store_run(Path("out"), played, rulings=rulings)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def says(word, path):
    files = [Path(path)] if Path(path).is_file() else Path(path).iterdir()
    return any(word.encode() in file.read_bytes() for file in files)


@pytest.mark.parametrize(
    ("begun_by", "ended_by"), [*itertools.permutations([["report"], ["feedback", "--out", "sent"]])]
)
def test_anonymity_holds_until_named_ends_it(run, begun_by, ended_by):
    def names_are_shown():
        output("report", run)
        output("report", run, "--ms-per-point", 1)
        output("report", run, "--out", "elsewhere")
        output("feedback", run, "--out", "pages")
        places = ("out/report", "out/report-rescored", "elsewhere", "pages/other.html")
        return {says(NAME, place) for place in places}

    output(*begun_by, run, "--anonymous")
    assert names_are_shown() == {False}
    output(*ended_by, run, "--named")
    assert names_are_shown() == {True}


def test_an_anonymous_report_of_a_release_keeps_its_run_anonymous(run):
    output("report", run, "--anonymous")
    (run / "anonymity.json").unlink()
    assert not says(NAME, egglob.load(run).feedback("pages")["other"])


def test_a_damaged_choice_hides_the_names_and_a_newer_one_is_refused(run):
    (run / "anonymity.json").write_text("{")
    assert not says(NAME, egglob.load(run).report())
    (run / "anonymity.json").write_text('{"version": 2}')
    with pytest.raises(egglob.InputError, match="a newer egglob"):
        egglob.load(run).report()


def test_anonymous_output_has_each_decision_and_no_reason(run):
    folder = egglob.load(run).report(anonymous=True).parent
    egglob.load(run).feedback("pages")
    assert says("is adjusted by -1", folder / "record.csv")
    assert says("Puzzle 2 is void", folder / "index.html")
    assert not any(says("Captain", place) for place in (folder, "pages/other.html"))
    assert not says("The Captain saw it", "pages")
    assert "Captain" not in output("leaderboard", run, "--anonymous")
    assert "Captain" in output("record", run)


def test_no_reason_comes_back_when_its_entry_is_removed(arena):
    files = {"a/main.py": FINDS_CAT, "a/entry.yaml": "author: Quintessa", "b.py": FINDS_CAT}
    rulings = [{"adjust": "b", "points": 1, "reason": "Quintessa copied it"}]
    arena.run(files, entries=["a", "b.py"], rulings=rulings).report(anonymous=True)
    arena.contest(entries=["b.py"], rulings=rulings)
    output("run", "contest.yaml", "--out", "out", "--amend", "Quintessa withdrew")
    assert not says("Quintessa", "out/report")


def test_a_full_disk_leaves_the_report_as_it_was_and_is_named(run, monkeypatch):
    def until_the_disk_is_full(path, content, real=Path.write_bytes):
        if content.startswith(b"entry,sequence,puzzle"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(path, content)

    before = contents(egglob.load(run).report().parent)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", until_the_disk_is_full)
        with pytest.raises(egglob.JudgeError, match=r"out/report/results\.csv: No space left"):
            egglob.load(run).report(anonymous=True)
    assert contents("out/report") == before
    assert not says(NAME, egglob.load(run).report().parent)


def test_a_kill_among_the_renames_leaves_a_true_manifest(run, monkeypatch):
    def until_killed(draft, path, real=Path.replace):
        if path.name == "results.csv":
            raise KeyboardInterrupt
        return real(draft, path)

    egglob.load(run).report()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", until_killed)
        with pytest.raises(KeyboardInterrupt):
            egglob.load(run).report(anonymous=True)
    assert says(NAME, "out/report")
    assert not json.loads(contents("out/report")["egglob-report.json"])["anonymous"]
    assert not says(NAME, egglob.load(run).report().parent)


def test_a_rescored_report_never_replaces_the_official_one(run):
    with pytest.raises(egglob.InputError, match="is for the official report"):
        egglob.load(run).report("out/report", ms_per_point=5)
    official = contents(egglob.load(run).report().parent)
    markdown = egglob.load(run).report(ms_per_point=5).with_name("leaderboard.md")
    assert "Rescored with ms per point 5" in markdown.read_text()
    assert contents("out/report") == official
    egglob.load(run).report("site")
    with pytest.raises(egglob.InputError, match="site is for the official report"):
        egglob.load(run).report("site", ms_per_point=5)
