import collections
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import egglob
import plain_rules
from egglob.games.alchemy.game import GAME
from egglob.games.alchemy.puzzles import deal
from egglob.games.alchemy.rules import AlchemyPosition, grid_of, pieces_of
from helpers import needs_compiler_for, output
from tiles import judged, play

EXAMPLE = "3:A1B2A1A2B2A1A1A1A1A1"


@pytest.mark.parametrize(
    ("grid", "moves", "points", "fault"),
    [
        (EXAMPLE, [3, 5, 0, 1, 2, 6, 7, 8], 100, ""),
        (EXAMPLE, [3, 5, -1, 0], 30, ""),
        ("3:A1A1A1A1A1", [1, 0, 5, 8, 2], 50, ""),  # a row and a column at once
        (EXAMPLE, [0], 0, "move 1 (cell 0 at row 1, column 1): that square has no neighbour"),
        (EXAMPLE, [3, 0], 0, "move 2 (cell 0 at row 1, column 1): B2 beside A1 matches in neither"),
        (EXAMPLE, [4], 0, "move 1 (cell 4 at row 2, column 2): * is there already"),
        (EXAMPLE, [-2], 0, "move 1 (-2): there is no such cell"),
        ("3:A1", [-1, -1], 0, "move 2 (-1): the game is over"),
    ],
)
def test_the_referee(grid, moves, points, fault):
    found = judged("alchemy", grid, moves)
    assert (found.verdict, found.word_points) == ("illegal_move" if fault else "ok", points)
    assert found.detail.startswith(fault)


@given(st.sampled_from([3, 3, 5]), st.randoms(use_true_random=True))
def test_the_referee_agrees_with_the_plain_rules(size, dice):
    pieces, moves = pieces_of(deal(dice.randrange(999), 0, size))[: dice.randint(1, 40)], []
    while legal := plain_rules.alchemy(size, pieces, moves)[2]:
        moves.append(dice.choice(legal) if dice.random() < 0.97 else dice.randint(-2, size**2))
    points, illegal, _ = plain_rules.alchemy(size, pieces, moves)
    found = judged("alchemy", grid_of(size, pieces), moves)
    assert found.detail.startswith(f"move {illegal} ") if illegal else found.word_points == points
    assert (found.verdict == "ok") == (illegal is None)


def test_a_seed_deals_the_same_pieces_in_every_release_and_deals_them_evenly():
    assert deal(1, 0, 3).startswith("3:A2A1A1B1B1A1B2A1A2B1A1A1A1B1A1*A1A1B1B1")
    counts = collections.Counter(p for index in range(40) for p in pieces_of(deal(1, index, 11)))
    assert counts.total() == 40 * 484
    assert counts.pop("*") == pytest.approx(40 * 484 / 16, rel=0.1)
    assert list(counts.values()) == pytest.approx([40 * 484 * 15 / 16 / 36] * 36, rel=0.2)


@pytest.mark.parametrize(
    "text",
    ["3: A1 * B2", "3 a1 * b2  # easy", "3:A1*B2", 'Size,Pieces\n3,"A1 * B2"\n,\n', "3;A1;*;B2;;"],
)
def test_a_puzzle_as_people_type_it(text):
    assert list(GAME.parse_file(text, Path("f"), None)) == ["3:A1*B2"]


@pytest.mark.parametrize(
    ("puzzle", "message"),
    [
        ({"size": 4, "pieces": "A1"}, "3, 5, 7, 9 or 11, not 4"),
        ({"size": 3, "pieces": "A1 C1"}, "piece 2 is 'C1'; at size 3, a piece is from A1 to B2"),
        ({"size": 3, "pieces": ["A1", "A"]}, "piece 2 is 'A'"),
        ({"size": 3, "pieces": "A1 " * 37}, "37 pieces; a board of size 3 has 1 to 36"),
        ({"size": 3}, "just one of `size` with `pieces`"),
        ({"generate": {"count": 1, "sizes": [4]}}, "a size is one of 3, 5, 7, 9, 11"),
    ],
)
def test_a_wrong_puzzle_is_named(arena, puzzle, message):
    with pytest.raises(egglob.InputError, match=message):
        play(arena, "alchemy", {"e.py": ""}, [puzzle])


def test_what_each_call_is_given(arena):
    code = "def Alchemy(*given, moves=iter([3, 5, -1])):\n print(*given[:5])\n return next(moves)"
    play(arena, "alchemy", {"e.py": code}, [{"size": 3, "pieces": "A2 * B1"}])
    row, ones = bytes([0, 0, 0, 0x12, 255, 0, 0, 0, 0]), bytes([0, 0, 0, 1, 1, 1, 0, 0, 0])
    assert arena.logs()[0].splitlines() == [
        f"3 {row.replace(bytes([0x12]), bytes(1))} {bytes(9)} {0x12} 2",
        f"3 {row} {bytes(9)} 255 1",
        f"3 {bytes(9)} {ones} {0x21} 0",
    ]


def test_nothing_in_the_worker_depends_on_the_pieces_to_come(arena):
    """At its first call the entry searches all of its own memory, which does hold a decoy."""
    seed = 987654321987654321
    grid = deal(seed, 0, 11)
    coded = bytes(255 if p == "*" else 16 * (ord(p[0]) - 64) + int(p[1]) for p in pieces_of(grid))
    secrets = [grid[9:30].encode(), coded[5:20], str(seed).encode(), seed.to_bytes(8, "little")]
    code = f"""import ctypes, re
def Alchemy(size, board, cleared, piece, left, storage):
    if left == 483:
        spans = re.findall(r"(?m)^(\\w+)-(\\w+) r(?!.*\\[v)", open("/proc/self/maps").read())
        spans = [(int(first, 16), int(last, 16)) for first, last in spans]
        views = [(ctypes.c_char * (last - first)).from_address(first) for first, last in spans]
        for halves in {[(s[:4].hex(), s[4:].hex()) for s in [*secrets, b"EGGLOB_MS_PER"]]}:
            pattern = b"(?:)".join(re.escape(bytes.fromhex(half)) for half in halves)
            print(any(re.search(pattern, view) for view in views))
    return -1"""
    generate = {"count": 1, "sizes": [11], "seed": seed}
    play(arena, "alchemy", {"e.py": code}, [{"generate": generate}], sandbox="off")
    assert arena.logs()[0].split() == ["False"] * 4 + ["True"]


def test_a_puzzles_calls_share_one_time_limit_and_are_charged_as_their_sum(arena):
    slow = "import time\ndef Alchemy(*_):\n    time.sleep(0.2)\n    return -1"
    puzzles = [{"size": 3, "pieces": "A1" * count} for count in (1, 3, 9)]
    once, thrice, more = play(arena, "alchemy", {"e.py": slow}, puzzles, rules={"time_limit_s": 1})
    assert [row.verdict for row in (once, thrice, more)] == ["ok", "ok", "timeout"]
    assert once.time_ms > 190
    assert thrice.time_ms > 570
    assert re.match(r"in call \d: did not finish within 1 s, which a puzzle's calls", more.detail)


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("all(map(matches", "any(map(matches", "must match every neighbour"),
        ("WILD in (piece, other)", "other == WILD", "by being wild"),
        (" or piece % 16 == other % 16", "", "by its symbol"),
        (" or piece // 16 == other // 16", "", "by its colour"),
        ("and has_company ", "", "goes beside another"),
        ("piece % 16 == other % 16", "piece % 16 == other // 16", "colours match colours"),
        ("), DISCARD)", "), 0)", "is discarded"),
        (" and 0 <= x < size", " and 0 <= x + size * y < len(board)", "rows don't wrap"),
        (" or not any(board)", "", "on an empty board"),
    ],
)
def test_check_traps_the_usual_mistakes(arena, old, new, rule):
    starter = (GAME.starters / "starter.py").read_text()
    assert old in starter
    found = egglob.check(arena.write("e.py", starter.replace(old, new)))
    assert any(rule in case.rule for case in [*found.faults, *found.warnings]), str(found)


def test_the_debuggers_stop_at_the_call_that_failed(arena):
    needs_compiler_for("e.c")
    python = "def Alchemy(size, board, cleared, piece, left, _):\n return 0 if left == 5 else -1"
    c = "long Alchemy(long s, char *b, char *c, long p, long left) { return left == 5 ? 0 : -1; }"
    puzzles = [{"size": 3, "pieces": "A1" * count} for count in (3, 9)]
    play(arena, "alchemy", {"p.py": python, "c.c": c}, puzzles)
    assert "'ignore 1 6'" in output("explain", "out", "c", 2)
    explained = output("explain", "out", "p", 2)
    assert "  0 [.  ]." in explained
    debugger = ["env", *shlex.split(explained.splitlines()[-1])]
    session = subprocess.run(debugger, input="p left\nc\n", capture_output=True, text=True)
    assert "(Pdb) 5\n" in session.stdout
    assert "puzzle 2: illegal_move: move 4 (cell 0 at row 1, column 1)" in session.stderr


def test_a_crash_keeps_the_position_that_caused_it(arena):
    code = "def Alchemy(size, board, cleared, piece, left, _): return {3: 3, 2: 0}[left]"
    play(arena, "alchemy", {"e.py": code}, [{"size": 3, "pieces": "A1 A2 B2 B1"}])
    position = output("explain", "out", "e", 1).partition("at move 3")[2]
    assert "B2 is next" in position
    assert "Moves: 3=r2c1 0=r1c1" in position
    assert "0 answers checked" in output("rejudge", "out")
    assert egglob.load("out").results().final_grid.isna().all()


@given(st.randoms(use_true_random=True))
def test_discards_that_had_a_square_are_counted_as_if_at_each_move(dice):
    grid = deal(dice.randrange(1000), 0, 3)
    board, pieces, moves, passed_up = AlchemyPosition(grid), pieces_of(grid), [], 0
    while legal := plain_rules.alchemy(3, pieces, moves)[2]:
        moves.append(dice.choice(legal) if dice.random() < 0.3 else -1)
        passed_up = passed_up + (len(legal) > 1) if moves[-1] == -1 else 0
        board.move(moves[-1])
        said = [f"{passed_up} of its last discards had a square to go on"]
        assert board.missed() == (said if passed_up > 3 else [])
