import contextlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egglob import InputError
from egglob.games.boggle.board import rows_of
from egglob.games.boggle.dice import roll_grids
from egglob.games.boggle.grids import parse_grid, parse_grid_file
from helpers import output

GRID = "QAICDRNEETASNNIL"


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        GRID.lower(),
        "QAIC DRNE ETAS NNIL",
        "qaic/drne/etas/nnil",
        "Qaic, Drne, Etas, Nnil",
        " QAIC\nDRNE\n ETAS\nNNIL\n",
        "QuAICDRNEETASNNIL",
        "QUAICDRNEETASNNIL",
        "quaic drne etas nnil",
        "Qu A I C / D R N E / E T A S / N N I L",
        "qu,a,i,c\nd,r,n,e\ne,t,a,s\nn,n,i,l",
        "QU A I C D R N E E T A S N N I L",
        "QAIC DRNE\nETAS NNIL",
    ],
)
def test_ways_to_write_one_grid(text):
    assert parse_grid(text) == GRID


@pytest.mark.parametrize(
    ("text", "grid"),
    [
        ("QUIT XXXX XXXX XXXX", "QUITXXXXXXXXXXXX"),
        ("QUIT QUITE XXXX XXXX", "QUITQITEXXXXXXXX"),
        ("QuUITXXXXXXXXXXXX", "QUITXXXXXXXXXXXX"),
        ("Q U I T X X X X X X X X X X X X", "QUITXXXXXXXXXXXX"),
    ],
)
def test_the_count_decides_whether_qu_is_one_cube(text, grid):
    assert parse_grid(text) == grid


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("PERS LATG SINE TER", "grid has 15 cubes; a grid needs 16, 25, 36 or 49"),
        ("QuIT XXXX XXXX XXXX", "grid has 15 cubes"),
        ("PERSL ATG SINE TERS", "rows of 5, 3, 4, 4 cubes"),
        ("PERS LATG SINE TER5", "grid has '5'"),
        ("PÉRS LATG SINE TERS", "grid has 'É'"),
        ("QUQUXXXXXXXXXXXXX", "ambiguous"),
        ("QU" * 9 + "X" * 7, "ambiguous"),
        ("", "grid has 0 cubes"),
    ],
)
def test_wrong_grids_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_grid(text)


def test_a_file_may_mix_lines_and_blocks():
    text = (
        f"""# practice
        {GRID}  # a good one

        TRUE
        NULL
        # half way
        QuITE
        XXXX
        A B C D E
        """
        + "ABCDE\n" * 4
        + "pers/latg/sine/ters\n"
    )
    grids = [GRID, "TRUENULLQITEXXXX", "ABCDE" * 5, "PERSLATGSINETERS"]
    assert list(parse_grid_file(text, Path("f"))) == grids


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{GRID}\n\nABCD\nABCD\nABCD\n", "grids.txt:3: grid has 12 cubes"),
        (f"{GRID}\n{GRID[1:]}\n", "grids.txt:2: grid has 15 cubes"),
        ("ABCD\n" * 9, "grids.txt:5: grid has 20 cubes"),
        ("5 5\n" + "ABCD\n" * 4, "grids.txt:2: grid has 16 cubes, but its size is 5"),
        ("3 4\n" + "ABCD\n" * 3, "grids.txt:1: the size is '3 4'"),
        (f"{GRID}\n4 4\n", "grids.txt:2: no grid follows this size"),
        (f"{GRID}\n12345\n", "grids.txt:2: grid has '1'"),
    ],
)
def test_a_wrong_file_names_the_line(text, message):
    with pytest.raises(InputError, match=message):
        list(parse_grid_file(text, Path("grids.txt")))


@pytest.mark.parametrize("size", ["4 4", "4", " 4x4", "4,4,,", "4 4\n"])
def test_a_grid_may_stand_under_its_size(size):
    board = f"{size}\nC  A  T  S\nX  Qu I  T\nX  X  X  X\nX  X  X  X\n"
    assert list(parse_grid_file(board * 2, Path("f"))) == ["CATSXQITXXXXXXXX"] * 2


def test_puzzles_writes_a_seeded_set_and_overwrites_nothing(arena):
    output("puzzles", "--count", 6, "--sizes", "4,7", "--seed", 9, "--out", "set.txt")
    path = arena.folder / "set.txt"
    assert list(parse_grid_file(path.read_text(), path)) == roll_grids(6, [4, 7], 9)
    with pytest.raises(InputError, match="exists already"):
        output("puzzles", "--out", "set.txt")
    assert output("puzzles") != output("puzzles")


grids = st.integers(4, 7).flatmap(lambda n: st.text("AQUZ", min_size=n * n, max_size=n * n))


@given(
    st.lists(grids, min_size=1, max_size=3), st.sampled_from([" ", "/", ", ", "\n"]), st.booleans()
)
def test_any_grids_come_back_from_their_rows(chosen, separator, with_qu):
    text = "\n\n".join(separator.join(rows_of(grid)) for grid in chosen)
    text = text.replace("Q", "Qu") if with_qu else text.lower()
    assert list(parse_grid_file(text, Path("f"))) == chosen


@given(st.text("AQUu /,\n#", max_size=80))
def test_any_text_gives_square_grids_or_an_input_error(text):
    with contextlib.suppress(InputError):
        assert all(len(grid) in (16, 25, 36, 49) for grid in parse_grid_file(text, Path("f")))
