"""A final waits for the close, and then it alone counts."""

import pytest

import clock
import egglob
from helpers import CATS, FINDS_CAT, FINDS_CATS, PAST, SOON, blank_charts, output, python_entry

pytestmark = blank_charts

LARGE = "CATSX" + "X" * 20
# Better on the practice, and worse in the final.
EARLY = python_entry("wordsFound[:2] = 'CAT', 'CATS'\nreturn 2 if dimension == 4 else 0")
SEQUENCES = [
    {"name": "final", "final": True, "puzzles": [LARGE]},
    {"name": "practice", "secret": False, "puzzles": [CATS, CATS]},
]


def contest(arena, closes, sequences=SEQUENCES, **keys):
    return arena.contest(entries=["*.py"], closes=closes, sequences=sequences, **keys)


def ranks(run, *columns):
    board = run.leaderboard()[["entry", *columns]].astype(object)
    return board.where(board.notna(), None).values.tolist()


@pytest.fixture
def run(arena):
    arena.write("early.py", EARLY)
    arena.write("steady.py", FINDS_CAT)
    return egglob.run(contest(arena, SOON), "out")


def test_it_is_played_after_the_close_and_ranks_alone(arena, run):
    assert set(run.results().sequence) == {"practice"}
    assert ranks(run, "word_points", "status") == [
        ["early", 4, "finished"],
        ["steady", 2, "finished"],
    ]
    assert "provisional_rank" not in run.leaderboard()
    with pytest.raises(egglob.InputError, match="in the final, which has yet to be played"):
        output("explain", "out", "early", 1)
    assert set(egglob.compare("out:early", "steady.py").puzzles.puzzle) == set(run.results().puzzle)

    arena.write("last-minute.py", FINDS_CATS)
    clock.go_past(SOON)
    foretold = egglob.dry_run("contest.yaml", "out")
    assert not foretold.needs_amend
    assert foretold.plays.puzzles.sum() == 5
    egglob.run("contest.yaml", "out")
    assert [row[:4] for row in ranks(run, "word_points", "puzzles", "places_gained")] == [
        ["last-minute", 2, 1, None],
        ["steady", 1, 1, None],
        ["early", 0, 1, None],
    ]
    assert run.leaderboard().provisional_rank[1] == 3
    assert run.results().query("sequence == 'final'").heat.nunique() == 1
    assert "only toward provisional_rank" in output("explain", "out", "early", 2)
    [[kind, decision]] = run.record()[["kind", "decision"]].values
    assert kind == "schedule"
    assert "The final began" in decision


def test_once_it_has_begun_a_change_needs_an_amendment(arena, run):
    clock.go_past(SOON)
    egglob.run("contest.yaml", "out")
    arena.write("early.py", FINDS_CATS)
    assert egglob.dry_run("contest.yaml", "out").needs_amend
    with pytest.raises(egglob.InputError, match=r"(?s)early is new or has changed.*--amend"):
        egglob.run("contest.yaml", "out")
    with pytest.raises(egglob.InputError, match="The final had begun"):
        egglob.run(contest(arena, "3000-01-01 00:00Z"), "out")
    egglob.run(contest(arena, SOON), "out", amend="The wrong file")
    assert ranks(run, "places_gained") == [["early", 1], ["steady", -1]]
    (arena.folder / "steady.py").unlink()
    with pytest.raises(egglob.InputError, match="steady is gone"):
        egglob.run("contest.yaml", "out")


@pytest.mark.parametrize(
    ("closes", "sequences", "says"),
    [
        (None, SEQUENCES, "so set `closes`"),
        (SOON, SEQUENCES[:1], "needs a sequence that is not final"),
        ("2027-03-15 17:00", SEQUENCES, "needs its offset"),
        ("next Friday", SEQUENCES, "is no time"),
    ],
)
def test_a_schedule_that_cannot_be_kept_is_refused(arena, closes, sequences, says):
    arena.write("a.py", "")
    with pytest.raises(egglob.InputError, match=says):
        egglob.run(contest(arena, closes, sequences))


def test_the_run_names_the_same_files_and_the_same_rearranged_grids(arena, caplog):
    sorts = python_entry("puzzle[:] = sorted(puzzle, reverse=True)\nreturn 0")
    files = {"a.py": sorts, "b.py": f"{sorts}# my own", "c/main.py": FINDS_CAT, "d.py": FINDS_CAT}
    again = {"name": "twice", "path": "e.py", "params": {"n": 1}}
    arena.run(files | {"e.py": FINDS_CATS}, entries=["a.py", "b.py", "c", "d.py", "e.py", again])
    assert caplog.messages == [
        "c, d have the same files",
        "a, b gave the same answer on every puzzle",
    ]


def test_without_a_final_a_change_after_the_close_is_recorded(arena):
    arena.run({"a.py": FINDS_CAT}, closes=PAST)
    run = arena.run({"a.py": FINDS_CATS}, closes=PAST)
    assert list(run.record().decision) == ["Entries that changed after the close: 1."]
