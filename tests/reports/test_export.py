"""An export is a contest that plays as the run did."""

from pathlib import Path

import pytest

import egglob
from egglob.contest.planner import read_contest
from folders import ONE, USES_ONE
from helpers import CATS, FINDS_CAT, FINDS_CATS, PAST, SOON, blank_charts, output

pytestmark = blank_charts

RULINGS = [
    {"void": 3, "reason": "Mistyped"},
    {"adjust": "quintessa", "percent": -50, "reason": "Quintessa was late"},
    {"disqualify": "ottoline", "reason": "Ottoline copied"},
]


@pytest.fixture
def run(arena):
    files = {
        "inbox/quintessa.py": FINDS_CATS,
        "inbox/ottoline/ottoline_hw/s.c": USES_ONE,
        "inbox/ottoline/ottoline_hw/one.c": ONE,
        "inbox/letter.pdf": "",
    }
    sampled = {"grid": CATS, "dictionary": {"sample": {"min": 3, "max": 3}}}
    sequences = [
        {"name": "daily", "puzzles": [CATS]},
        {"name": "a/b", "secret": False, "puzzles": [sampled, "X" * 16, CATS]},
    ]
    entries = [{"path": "inbox/*", "params": {"n": "007"}, "flags": ["-O1"]}]
    rules = {"ms_per_point": 1e9, "penalty": 1}
    return arena.run(
        files, entries=entries, sequences=sequences, rulings=RULINGS, closes=SOON, rules=rules
    )


def test_it_has_the_same_code_rules_public_puzzles_and_rulings(run):
    output("export", "out", "--out", "export")
    original, exported = (read_contest(Path(folder, "contest.yaml")) for folder in (".", "export"))
    readable = {e.name: e.digest for e in original.entries if not e.source.refusal}
    assert {entry.name: entry.digest for entry in exported.entries} == readable
    assert [p.digest for p in exported.puzzles] == [p.digest for p in original.puzzles[1:]]
    assert (exported.rules, exported.rulings[0].puzzle) == (original.rules, 2)
    assert [*map(str, exported.rulings[1:])] == [*map(str, original.rulings[1:])]
    assert [ruling.reason for ruling in exported.rulings] == [
        "Mistyped",
        "Withheld (1)",
        "Withheld (2)",
    ]
    with pytest.raises(egglob.InputError, match="exists already"):
        run.export("export")

    alone = read_contest(run.export("appeal", entry="quintessa"))
    assert [path.name for path in Path("appeal/entries").iterdir()] == ["quintessa"]
    assert [ruling.kind for ruling in alone.rulings] == ["void", "adjust"]


def test_an_anonymous_one_names_nobody_and_has_code_only_as_it_was_sent(run):
    run.report(anonymous=True)
    contest = run.export("export")
    for path in contest.parent.rglob("*"):
        text = f"{path} {path.read_text() if path.is_file() else ''}".lower()
        assert not any(name in text for name in ("quintessa", "ottoline")), path
    assert not Path("export/entries").exists()
    assert len(read_contest(contest, with_entries=False).puzzles) == 3

    run.export("appeal", entry="quintessa")
    assert [path.name for path in Path("appeal").glob("entries/Entry */*")] == ["quintessa.py"]
    output("export", "out", "--out", "whole", "--with-code")
    board = egglob.run("whole/contest.yaml").leaderboard()
    assert [*zip(board.score.round(3), board.status, strict=True)] == [
        (2, "finished"),
        (2, "disqualified"),
    ]


def test_a_final_and_an_installed_solver_are_exported_to_play_again(arena):
    arena.write("site/wizard/__init__.py", FINDS_CAT.replace("Boggle", "solve"))
    arena.write("site/wizard-1.dist-info/METADATA", "Name: wizard\nVersion: 1\n")
    points = "[egglob.entries.boggle]\nwiz=wizard:solve"
    arena.write("site/wizard-1.dist-info/entry_points.txt", points)
    sequences = [
        {"name": "a", "puzzles": [CATS] * 2},
        {"name": "b", "final": True, "puzzles": [CATS]},
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(arena.folder / "site")
        run = arena.run(entries=["builtin:wiz"], sequences=sequences, closes=PAST)
    run.release()
    board = egglob.run(run.export("export")).leaderboard()
    assert board[["word_points", "provisional_rank"]].values.tolist() == [[1, 1]]
