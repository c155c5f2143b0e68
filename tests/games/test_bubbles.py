import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import egglob
import plain_rules
from egglob.games.bubbles.boards import generate_board, parse_board, parse_board_file
from egglob.games.bubbles.game import GAME
from egglob.games.bubbles.rules import grid_of
from helpers import needs_compiler_for, output
from tiles import judged, play

BOARD = ["ABB", "ABC", "ACC"]
SMALL = [{"board": "ABB/ABC/ACC", "style": "samegame"}]


@pytest.mark.parametrize(
    ("grid", "moves", "points", "fault"),
    [
        ("samegame:ABB/ABC/ACC", [0, 0, 6], 1003, ""),
        ("breaker:ABB/ABC/ACC", [0, 1, 7], 18, ""),
        ("breaker:ABB/ABC/ACC", [], 0, ""),
        (
            "breaker:ABB/ABC/ACC",
            [0, 0],
            0,
            "move 2 (cell 0 at row 1, column 1): that cell is empty",
        ),
        ("samegame:ABA/BAB", [5], 0, "move 1 (cell 5 at row 2, column 3): that is a lone bubble"),
        ("breaker:AA/AA", [-1], 0, "move 1 (-1): there is no such cell; they go from 0 to 3"),
    ],
)
def test_the_referee(grid, moves, points, fault):
    found = judged("bubbles", grid, moves)
    assert (found.word_points, found.detail) == (points, fault)
    assert found.verdict == ("illegal_move" if fault else "ok")


@given(st.sampled_from(["breaker", "samegame"]), st.randoms(use_true_random=True))
def test_the_referee_agrees_with_the_plain_rules(style, dice):
    height, width, colours = dice.randint(2, 6), dice.randint(2, 6), "ABCH"[: dice.randint(1, 4)]
    rows, moves = ["".join(dice.choices(colours, k=width)) for _ in range(height)], []
    while legal := plain_rules.bubbles(style, rows, moves)[2]:
        moves.append(dice.choice(legal) if dice.random() < 0.9 else dice.randint(-2, 40))
    points, illegal, _ = plain_rules.bubbles(style, rows, moves)
    found = judged("bubbles", grid_of(style, rows), moves)
    assert found.detail.startswith(f"move {illegal} ") if illegal else found.word_points == points
    assert (found.verdict == "ok") == (illegal is None)


def test_a_seed_generates_the_same_boards_in_every_release():
    assert generate_board(1, 0, 4, 6) == ["EFBF", "DFCD", "FBBC", "CEBB"]
    assert generate_board(1, 2, 30, 8)[-1] == "FDCHBEEAABFDEHGCHAEEBFDADFBADB"


@pytest.mark.parametrize(
    "text",
    [
        "ABB\nABC\nACC",
        "# a board\n\n abb \n abc  # the middle\n acc\n\n\n",
        "A B B\nA B C\nA C C",
        '"A","B","B",,\n"A","B","C",,\n"A","C","C",,\n,,,,',
        "0\t1\t1\n0\t1\t2\n0\t2\t2",
        "3 3\n011\n012\n022",
        "3x3\nABB\nABC\nACC",
        "ABB/ABC/ACC",
        "ABB/\nABC/\nACC/",
        "ABB ABC ACC",
    ],
)
def test_a_board_as_people_type_it(text):
    assert list(parse_board_file(text, Path("f"))) == [BOARD]
    assert list(parse_board_file(f"{text}\n\n{text}", Path("f"))) == [BOARD] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ABB\nAB\nACC", "f:1: row 2 has 2 bubbles, but row 1 has 3"),
        ("ABB\nAZC", "f:2: the board has 'Z'"),
        ("118\n123", "f:1: the board has '8'"),
        ("AB\nA0", "both letters and digits"),
        ("ABB\n\nABC", "f:1: the board is 1 high and 3 wide"),
        ("AB\n" * 31, "31 high"),
        ("4 4\nABB\nABC\nACC", "3 high and 3 wide, but its size is 4 4"),
        ("2 2\n0 1\n1 0", "f:1: '2 2' may be the board's size or its first row"),
        ("AB\nBA\n# second\nAB\nBA", "f:3: this comment stands between two rows"),
    ],
)
def test_a_wrong_board_is_named(text, message):
    with pytest.raises(egglob.InputError, match=message):
        list(parse_board_file(text, Path("f")))


def test_a_size_over_spaced_digits_is_no_row():
    assert list(parse_board_file("10 3\n" + "0 1 2\n" * 10, Path("f"))) == [["ABC"] * 10]


def test_a_generated_file_keeps_its_style_unless_the_contest_gives_one(arena):
    output(
        "puzzles", "--game", "bubbles", "--count", 1, "--set", "style=samegame", "--out", "b.txt"
    )
    puzzles = [{"file": "b.txt"}, {"file": "b.txt", "style": "breaker"}]
    rows = play(arena, "bubbles", {"e.py": "def Bubbles(*_): return 0"}, puzzles)
    assert [row.grid.split(":")[0] for row in rows] == ["samegame", "breaker"]


def test_settings_choose_the_style_the_colours_and_the_usual_sizes(arena):
    puzzles = [
        {"generate": {"count": 2, "seed": 1}},
        {"generate": {"count": 1, "seed": 1, "style": "SameGame"}},
        {"generate": {"count": 1, "seed": 1, "colours": 2}, "style": "samegame"},
        {"board": [[0, 1], [1, 0]]},
    ]
    rows = play(arena, "bubbles", {"e.py": "def Bubbles(*_): return 0"}, puzzles)
    boards = [row.grid.split(":") for row in rows]
    assert [style for style, _ in boards] == ["breaker"] * 2 + ["samegame"] * 2 + ["breaker"]
    assert [len(set(board) - {"/"}) for _, board in boards] == [6, 6, 5, 2, 2]
    assert [row.dimension for row in rows] == [13, 30, 15, 15, 2]
    assert parse_board("01/10") == boards[-1][1].split("/")


def test_what_python_gives_back_must_be_what_c_could(arena):
    bodies = {
        "moves[:] = 0, 0, 6; return 3": "",
        "import numpy; moves[:3] = numpy.array([0, 0, 6]); return numpy.int8(3)": "",
        "moves.append(0); return 1": "the list grew",
        "moves[0] = (0, 0); return 1": "slot 0 of the list holds (0, 0)",
        "moves[0] = 2**70; return 1": "not a whole number of 64 bits",
        "moves[:] = [0]; return 2": "returned 2, but moves has 1 slots",
        "return moves": "returned [0, 0, 0, 0], not a whole number",
        "return -1": "returned -1, but moves has 4 slots",
    }
    code = f"""bodies = iter({list(bodies)})
def Bubbles(rows, columns, board, style, moves, storage):
    assert (rows, columns, board, style, len(storage)) == (3, 3, b"ABBABCACC", 1, 20 << 20)
    exec(f"def body(moves): {{next(bodies)}}", globals())
    return body(moves)"""
    rows = play(arena, "bubbles", {"e.py": code}, SMALL * len(bodies))
    for row, says in zip(rows, bodies.values(), strict=True):
        assert (row.verdict, row.word_points) == (("bad_output", 0) if says else ("ok", 1003))
        assert says in row.detail
        assert not row.restarted


def test_c_can_write_its_slots_and_nothing_else(arena):
    needs_compiler_for("e.c")
    code = """long Bubbles(long rows, long columns, char *board, long style, long *moves) {
      if (moves[2]) return -1;
      moves[2] = 6;
      if (rows == 2) moves[2] = 0;
      if (columns == 4) board[0] = 'B';
      return 3; }"""
    puzzles = [*SMALL, *SMALL, {"board": "AA/AA"}, {"board": "AAAA/AAAA/AAAA"}]
    rows = play(arena, "bubbles", {"e.c": code}, puzzles)
    assert [row.verdict for row in rows] == ["ok", "ok", "crash", "crash"]
    assert rows[0].final_grid == "samegame:.../.../..."


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("if style == 1", "if True", "in breaker, an empty column stays"),
        ("if style == 1", "if False", "in samegame, an empty column closes"),
        ("stack.rjust", "stack.ljust", "bubbles fall"),
        (" and 0 <= x < columns", " and 0 <= x + columns * y < len(cells)", "rows don't wrap"),
        ("[(row - 1, column),", "[(row - 1, column - 1), (row - 1, column),", "corners"),
        (
            "cells, count =",
            "rows, columns, cells, count = columns, rows,",
            "higher than it is wide",
        ),
    ],
)
def test_check_traps_the_usual_mistakes(arena, old, new, rule):
    starter = (GAME.starters / "starter.py").read_text()
    assert old in starter
    only_small = starter.replace("\n    cells,", "\n    if rows > 9: return 0\n    cells,")
    found = egglob.check(arena.write("e.py", only_small.replace(old, new)))
    assert any(rule in case.rule for case in found.faults), str(found)
    missed = r"Missed: a group of \d+ from cell \d+ at row \d+, column \d+"
    assert re.search(missed, found.warnings[0].explanation)


def test_explain_marks_the_illegal_move(arena):
    code = "def Bubbles(rows, columns, board, style, moves, _):\n moves[:] = 0, 3, 1\n return 3"
    play(arena, "bubbles", {"e.py": code}, [{"board": "ABB/ABC/ACC"}])
    explained = output("explain", "out", "e", 1)
    assert "move 2 (cell 3 at row 2, column 1): that cell is empty" in explained
    assert "  3  A B C       3 [.]B C\n" in explained
    assert "Moves: 0=r1c1 [3=r2c1]" in explained
