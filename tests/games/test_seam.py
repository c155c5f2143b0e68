"""The example of docs/games.md, installed as a package of its own."""

import json
import os
import re
import subprocess
import sys

import pytest

from browser import find, texts
from egglob import InputError, JudgeError
from egglob.games import registry
from egglob.serve.snapshot import read_view
from egglob_reports.kit import kit_files
from helpers import TESTS, command, needs_compiler_for, output

PAGE = (TESTS.parent / "docs/games.md").read_text()
FILES = dict(re.findall(r"(?ms)^`([\w./]+)` [^\n]*:\n\n```\w+\n(.*?)^```", PAGE))
GAME = FILES["twentyone/__init__.py"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    (source / "twentyone").mkdir()
    for name, text in FILES.items():
        (source / name).write_text(text)
    offline = ["--no-index", "--no-build-isolation", "--disable-pip-version-check", "--quiet"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", site, source]
    subprocess.run(install, check=True, capture_output=True)
    return site


@pytest.fixture(autouse=True)
def _installed(arena, site, monkeypatch):
    """That package; or a changed copy, in the folder `changed`."""

    def forget_the_games():
        sys.modules.pop("twentyone", None)
        for cache in (registry._installed_game, registry.nouns_of):
            cache.cache_clear()

    for name in ("greedy.py", "contest.yaml"):
        arena.write(name, FILES[name])
    for folder in (site, arena.folder / "changed"):
        monkeypatch.syspath_prepend(folder)
    forget_the_games()
    yield
    forget_the_games()


def change_game(arena, old, new):
    assert old in GAME
    arena.write("changed/twentyone/__init__.py", GAME.replace(old, new))
    arena.write("changed/twentyone/egglob.h", FILES["twentyone/egglob.h"])


def test_the_example_is_under_a_hundred_lines():
    assert len(FILES) == 5
    assert sum(text.count("\n") for text in FILES.values()) < 100


def test_it_is_played_stored_explained_and_reported(arena, window):
    needs_compiler_for("rash.cpp")
    arena.write("rash.cpp", '#include "egglob.h"\nlong Take(long, long, void *) { return 1; }')
    arena.write("contest.yaml", FILES["contest.yaml"].replace("greedy.py", "greedy.py, rash.cpp"))
    assert "5 passed" in output("check", "greedy.py")
    output("run", "contest.yaml")
    rows = json.loads(command("results", "runs/contest", "--format", "json").stdout)  # without it
    greedy, rash = (row for row in rows if row["puzzle"] == 1)
    assert (greedy["verdict"], greedy["words"], greedy["word_points"]) == ("ok", 4, 21)
    assert (rash["verdict"], rash["detail"]) == (
        "illegal_move",
        "move 3 (1): 18 and 5 make over 21",
    )

    explained = output("explain", "runs/contest", "greedy", 1)
    assert "21 points for 4 moves" in explained
    assert "Moves: 1 1 0 1" in explained
    assert "differences: 0" in output("rejudge", "runs/contest")
    assert output("compare", "runs/contest:greedy", "greedy.py").count("points") == 1
    page = arena.folder / "runs/contest/report/index.html"
    assert not re.search("word points|ictionar", explained + page.read_text())
    window.get(page.as_uri())
    find(window, "#forward")[0].click()
    assert texts(window, "#position") == ["9 in hand, and to come: [9, 5, 3]"]


def test_its_statement_and_its_kit_are_made_from_its_header(arena):
    arena.write("contest.yaml", FILES["contest.yaml"] + "secret: false\n")
    output("run", "contest.yaml", "--no-report")
    files = kit_files(read_view(arena.folder / "runs/contest", anonymous=False))
    assert files["egglob.h"].decode() == FILES["twentyone/egglob.h"]
    assert files["egglob.h"] in files["statement.md"]
    assert files["puzzles/1.txt"] == b"9953\n"


def test_what_it_does_not_come_with_is_named(arena):
    with pytest.raises(InputError, match=r"comes with no demo\.yaml"):
        output("demo", "--game", "twentyone")
    arena.write("contest.yaml", FILES["contest.yaml"].replace("greedy.py", '"builtin:reference"'))
    with pytest.raises(InputError, match="no twentyone entry is called builtin:reference"):
        output("run", "contest.yaml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("interface = 1", "interface = 2", "version 2 of the interface, and this egglob has 1"),
        ("from pathlib", "from no_such_module", "does not load: ModuleNotFoundError"),
        ("GAME = TwentyOne()", "GAME = TwentyOne", "must be an instance"),
        ('name = "twentyone"', 'name = "21"', "calls itself 21"),
        ('"long", "storage"', '"int", "storage"', "each one of long, bytes, slots, storage"),
        ("sizes = range", "size = range", "has no `sizes`"),
        ('("cards",)', '("cards")', "must have a tuple"),
        ("egglob.h", "take.h", "lacks its header"),
    ],
)
def test_a_mistake_in_a_game_is_named(arena, old, new, message):
    change_game(arena, old, new)
    with pytest.raises(InputError, match=message):
        output("header", "--game", "twentyone")


def test_a_bug_in_its_rules_is_no_fault_of_the_entry(arena, site):
    change_game(arena, "self.cards.pop(0)", "self.cards.pop(99)")
    environment = os.environ | {"PYTHONPATH": f"{arena.folder / 'changed'}{os.pathsep}{site}"}
    assert "IndexError" in command("check", "greedy.py", status=3, env=environment).stderr


def test_only_a_position_can_refuse_a_move(arena):
    change_game(
        arena, "while hand.cards:", "raise IllegalMoveError('no')\n        while hand.cards:"
    )
    with pytest.raises(JudgeError, match="IllegalMoveError: no"):
        output("check", "greedy.py")
