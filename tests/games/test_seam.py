"""A game from another package, with many calls for a puzzle, a secret, and no dictionary."""

import json
import os
from pathlib import Path

import pytest

from helpers import command, needs_compiler_for

PACKAGE = Path(__file__).with_name("guessing")
BISECTS = {
    "c.c": """long Guess(long hint, long *bounds) {
        if (!hint) bounds[0] = 0, bounds[1] = 127; else bounds[hint < 0] = bounds[2] + hint;
        return bounds[2] = (bounds[0] + bounds[1]) / 2; }""",
    "python.py": """def Guess(hint, _storage, bounds=[0, 0, 0]):
        if not hint: bounds[:2] = 0, 127
        else: bounds[hint < 0] = bounds[2] + hint
        bounds[2] = (bounds[0] + bounds[1]) // 2
        return bounds[2]""",
}
CONTEST = """
game: guessing
entries: [entries/*]
rules: {time_limit_s: 1}
puzzles: [{secret: 63}, {secret: 0, tries: 3}, {generate: {count: 1, seed: 31}}, {secret: 0}]
"""


@pytest.fixture
def egglob(arena):
    """The command, with that package installed."""
    arena.write("site/guessing-1.dist-info/METADATA", "Name: guessing\nVersion: 1\n")
    points = "[egglob.games]\nguessing = guessing:GAME\nbroken = no_such_module:GAME"
    arena.write("site/guessing-1.dist-info/entry_points.txt", points)
    arena.write("contest.yaml", CONTEST)
    path = os.pathsep.join([str(arena.folder / "site"), str(PACKAGE.parent)])
    return lambda *words, **keys: command(*words, env=os.environ | {"PYTHONPATH": path}, **keys)


def play(arena, egglob, files):
    for name, code in files.items():
        arena.write(f"entries/{name}", code)
    egglob("run", "contest.yaml", "--out", "out", "--no-report")
    return json.loads(egglob("results", "out", "--format", "json").stdout)


def test_it_is_played_stored_explained_and_reported_in_its_own_nouns(arena, egglob):
    needs_compiler_for("c.c")
    rows = play(arena, egglob, BISECTS | {"wild.py": "def Guess(*_): return 999"})
    assert [(row["words"], row["word_points"]) for row in rows[:8]] == [
        (1, 99),
        (3, 0),
        (2, 98),
        (7, 93),
    ] * 2
    assert {row["verdict"] for row in rows[8:]} == {"illegal_move"}

    explained = egglob("explain", "out", "c", 3).stdout
    assert "98 points for 2 guesses" in explained
    assert "63 > 31" in explained
    assert "differences: 0" in egglob("rejudge", "out").stdout
    assert "1 passed" in egglob("check", "entries/python.py").stdout
    assert egglob("compare", "out:c", "entries/python.py").stdout.count("points") == 1
    egglob("report", "out")
    shown = [explained, egglob("leaderboard", "out").stdout, egglob("results", "out").stdout]
    page = (arena.folder / "out/report/index.html").read_text()
    assert "63 \\u003e 31" in page
    assert not any("word points" in text or "ictionar" in text for text in [*shown, page])
    assert "wild" in command("leaderboard", "out").stdout  # even without the package


def test_a_puzzles_calls_share_one_time_limit_and_are_charged_as_their_sum(arena, egglob):
    slow = "import time\ndef Guess(*_):\n    time.sleep(0.2)\n    return 63"
    once, thrice, too_many, _ = play(arena, egglob, {"slow.py": slow})
    assert [row["verdict"] for row in (once, thrice, too_many)] == ["ok", "ok", "timeout"]
    assert (once["time_ms"] > 190, thrice["time_ms"] > 570) == (True, True)


def test_a_game_that_does_not_load_is_named(egglob):
    assert "no_such_module" in egglob("header", "--game", "broken", status=2).stderr


def test_builtin_names_belong_to_a_game(arena, egglob):
    arena.write("contest.yaml", CONTEST.replace("entries/*", '"builtin:reference"'))
    refusal = egglob("run", "contest.yaml", status=2).stderr
    assert "no guessing entry is called builtin:reference" in refusal
