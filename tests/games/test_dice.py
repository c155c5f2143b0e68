from collections import Counter

from egglob.games.boggle.dice import DICE, roll_grids
from egglob.games.words.dictionary import Dictionary, unpacked
from egglob.model import Sample


def test_a_seed_rolls_the_same_grids_in_every_release():
    assert roll_grids(4, [4, 5, 6, 7], seed=1) == [
        "TELDUHLEEOHOVSFD",
        "IETENTFMNTOIDLITUHARVNJPY",
        "AEIAJIUNCWUDUOUREIMSMOSEFEDYYLEEESMT",
        "QDOCJERUHAASFYONMRPRAZECEESOTNEONYOARETDLATLMTOLT",
    ]


def test_a_key_draws_the_same_sample_in_every_release():
    letters = Dictionary("", tuple("ABCDEFGHIJKLMNOPQRSTUVWXYZ")).attachment
    assert unpacked(letters, Sample(5, "sample/1/1")).words == tuple("AKSTY")


def test_a_larger_count_only_adds_grids_and_another_seed_changes_them():
    assert roll_grids(9, [4, 7], seed=3)[:4] == roll_grids(4, [4, 7], seed=3)
    assert not set(roll_grids(9, [4], seed=3)) & set(roll_grids(9, [4], seed=4))


def test_each_die_is_used_once_and_each_face_is_as_likely():
    grids = roll_grids(3000, [4], seed=1)
    assert max(grid.count("Q") for grid in grids) == 1  # one die has a Q
    rolled = Counter("".join(grids))
    for letter, faces in Counter("".join(DICE[4])).items():
        assert abs(rolled[letter] / 3000 - faces / 6) < 0.05
