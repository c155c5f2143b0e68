import re
import shutil
import sys
from pathlib import Path

import pytest

import egglob
from browser import find, texts
from egglob.ruling import Ruling
from egglob_reports.paths import without_paths
from helpers import (
    CATS,
    FINDS_CATS,
    blank_charts,
    c_entry,
    needs_compiler_for,
    output,
    python_entry,
)
from made_up import answer, store_run
from nasty import NAMES

PRIES = """
    import json
    print("alice was here", __file__, os.getcwd(), sys.executable, json.__file__)
    if puzzle[4] != ord("X"):
        json.loads("{")
    wordsFound[0] = "CAT"
    return 1"""


def test_a_page_has_its_own_entrys_evidence_and_nothing_of_anothers_or_of_the_machine(
    arena, window
):
    needs_compiler_for("e.c")
    files = {
        "alice.py": python_entry(PRIES),
        "bobby.py": FINDS_CATS.replace("    return", "    print('SECRET')\n    return"),
        "carol.c": c_entry("return 0;", "#warning mind this"),
        "dave.c": "#include <stdio.h>\nint puts;",
    }
    arena.run(files, grids=[CATS, "CATSY" + "X" * 11])
    output("feedback", "out", "--out", "pages")
    pages = {path.stem: path.read_text() for path in Path("pages").iterdir()}
    own = {"alice": "alice was here", "carol": "mind this", "dave": "redeclared", "bobby": "SECRET"}
    assert {name: [n for n in pages if text in pages[n]] for name, text in own.items()} == {
        name: [name] for name in own
    }
    for text in pages.values():
        assert not re.search(f"{sys.prefix}|{sys.base_prefix}|/tmp|/usr|egglob-scratch", text)

    window.set_screen(390)
    window.get(Path("pages/alice.html").absolute().as_uri())
    assert "You are 3rd of 3" in find(window, ".lead")[0].text
    assert texts(window, "#failures h3") == ["Puzzle 2: it crashed"]
    assert "JSONDecodeError" in texts(window, "#failures pre")[0]
    assert texts(window, '#puzzles td[data-column="best by"]') == ["bobby"] * 2
    assert window.execute_script("return document.documentElement.scrollWidth") == 390

    hidden = egglob.load("out").feedback("pages", anonymous=True)
    assert "bobby" not in hidden["alice"].read_text()
    assert "JSONDecodeError" in hidden["alice"].read_text()


def test_an_anonymous_page_gives_its_own_rulings_with_their_reasons_and_no_other_page_does(
    tmp_path,
):
    rulings = [Ruling("adjust", why, entry="bob", points=1) for why in ("Bob was ill", "As Ann")]
    run = egglob.load(
        store_run(tmp_path, {"ann": [answer("CAT", "CATS")], "bob": [answer()]}, rulings=rulings)
    )
    pages = run.feedback(tmp_path / "pages", anonymous=True)
    for text in ("by +2", "Bob was ill", "As Ann"):
        assert [name for name, page in pages.items() if text in page.read_text()] == ["bob"]
    assert "joint" in pages["bob"].read_text()


def test_a_page_explains_each_ruling_that_touches_it(tmp_path, window):
    rulings = [
        Ruling("void", "<b>Mistyped", puzzle=2),
        Ruling("adjust", "Late", entry="bob", percent=-10),
        Ruling("disqualify", "Copied", entry="cy"),
    ]
    played = dict.fromkeys(["ann", "bob", "cy"], [answer("CAT")] * 2)
    pages = egglob.load(store_run(tmp_path, played, rulings=rulings)).feedback(tmp_path / "pages")
    told = {}
    for name, page in pages.items():
        window.get(page.as_uri())
        told[name] = [note.text for note in find(window, "#rulings p")]
        assert re.fullmatch(
            "Puzzle 2 is void: it counts for nobody.*: <b>Mistyped", told[name].pop()
        )
        assert "It earned 1 word point," in texts(window, "header")[0]
    assert told == {
        "ann": [],
        "bob": ["Your score is adjusted by -10% of its size. The organiser's reason: Late"],
        "cy": [
            "Your entry is disqualified: it was judged, but it has no rank."
            " The organiser's reason: Copied"
        ],
    }


@blank_charts
def test_a_removed_entry_loses_its_page_and_its_note_and_nothing_else_is_lost(arena, caplog):
    rulings = [{"adjust": "bob", "points": 5, "reason": "Kindness"}]
    run = arena.run({"ann.py": FINDS_CATS, "bob.py": FINDS_CATS}, rulings=rulings, name="Spring")
    shutil.copy(run.feedback("pages")["bob"], "pages/kept.html")
    other = store_run(arena.folder / "other", {"cy": [answer()]}, name="Spring")
    egglob.load(other).feedback("pages")
    assert "Kindness" in output("leaderboard", "out")

    rulings[0]["removed"] = True
    run = arena.run({"ann.py": FINDS_CATS}, rulings=rulings, name="Renamed")
    with caplog.at_level("INFO", "egglob"):
        run.feedback("pages")
    assert {path.stem for path in Path("pages").iterdir()} == {"ann", "kept", "cy"}
    assert "removed pages/bob.html" in caplog.text
    standings = run.report().read_text().partition('id="charts"')[0]
    assert "bob" not in standings + output("leaderboard", "out")


def test_each_name_gets_a_file_of_its_own_and_no_other_file_is_replaced(run, arena):
    pages = egglob.load(run).feedback("pages")
    assert set(pages) == {*NAMES, "cheat", "unbuilt"}
    assert sorted(Path("pages").iterdir()) == sorted(pages.values())
    assert not any(
        "<img" in page.read_text() or "<b>" in page.read_text() for page in pages.values()
    )
    mine = arena.write("site/cheat.html", "mine")
    with pytest.raises(egglob.InputError, match="will not be overwritten"):
        egglob.load(run).feedback("site")
    assert list(mine.parent.iterdir()) == [mine]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('File "/srv/jo/.cache/egglob/builds/0af3/sources/src/a.py"', 'File "src/a.py"'),
        ("/opt/jo/lib/site-packages/numpy/x.py:3", "numpy/x.py:3"),
        ("in /srv/jo/contest and /usr/include/stdio.h:5", "in … and …/stdio.h:5"),
        ("file:///srv/jo/a.py -I/srv/jo/inc wait.../srv/jo/x", "file://…/a.py -I… wait...…"),
        ("[info]/srv/jo/builds/0a/sources/a.py /usr/bin/ld: 3 /4/5", "[info]a.py …/ld: 3 /4/5"),
        ("at/home/Jo Doe/a.txt", "at…/a.txt"),
        ("/home/Jo Doe/contest/a.txt, /home/Jo Doe", "…/a.txt, …"),
        (
            "a / b /* c */ 1/2/3 ..A/.B./CCC </p> src/a/b.c",
            "a / b /* c */ 1/2/3 ..A/.B./CCC </p> src/a/b.c",
        ),
    ],
)
def test_paths_are_cut_to_what_is_the_entrys_own(monkeypatch, text, shown):
    monkeypatch.setenv("HOME", "/home/Jo Doe")
    assert without_paths(text) == shown
