"""The layout of privStorage: one record that holds every table of the search."""

from typing import Any

import numpy as np

MAX_CELLS = 49
LETTERS = 26
MAX_NODES = 500_000
MAX_WORDS = 220_000
MAX_PATHS_PER_CELL = 7_000
MAX_WORD_PATHS = 60_000
MAX_NEW_PATHS = 150_000
MAX_PAST_BOARDS = 128

LAYOUT = np.dtype(
    [
        # The board.
        ("side", "i8"),
        ("cells", "i8"),
        ("first_column", "i8"),
        ("letter", "i8", MAX_CELLS),  # 0 is A
        ("near", "i8", MAX_CELLS),  # the mask of each cell's neighbours
        ("playing", "i8"),  # how many cells are in play; the others only hold spare cubes
        ("in_play", "i8", MAX_CELLS),
        ("cells_with", "i8", (4, 128)),  # for each 7 letters: a set of them -> where they lie
        ("score", "i8"),
        # The words that the cubes can spell. Word 0 stands for "not a word" and is worth nothing.
        ("trie", "i8", MAX_NODES),
        ("points", "i2", MAX_WORDS),
        ("needs", "i8", MAX_WORDS),  # the cells on all of its paths; every bit if it has none
        ("counted_in", "i4", MAX_WORDS),  # the last trial that counted it
        ("trial", "i4"),
        # Every path on the board that begins a longer word, filed by the cell where it ends.
        ("stem_count", "i8", MAX_CELLS),
        ("stem_node", "i8", (MAX_CELLS, MAX_PATHS_PER_CELL)),
        ("stem_cells", "i8", (MAX_CELLS, MAX_PATHS_PER_CELL)),
        # Every path that spells a word.
        ("spelling_count", "i8"),
        ("spelling_word", "i4", MAX_WORD_PATHS),
        ("spelling_cells", "i8", MAX_WORD_PATHS),
        # Each word on the board once, packed for a quick scan.
        ("found_count", "i8"),
        ("found_needs", "i8", MAX_WORD_PATHS),
        ("found_points", "i8", MAX_WORD_PATHS),
        # The paths through the cells that a trial changed.
        ("new_node", "i8", MAX_NEW_PATHS),
        ("new_cells", "i8", MAX_NEW_PATHS),
        ("new_next", "i8", MAX_NEW_PATHS),
        # The annealer.
        ("dice", "i8"),
        ("hope", "f8", (MAX_CELLS, LETTERS)),  # what a letter is thought to earn in a cell
        ("best_letter", "i8", MAX_CELLS),
        ("best_score", "i8"),
        ("stake", "i8", MAX_CELLS),  # the points that need a cell; -1 until worked out
        # Listing the words: one word's cubes, and for each the cells to try.
        ("spelled", "u1", MAX_CELLS),
        *((name, "i8", MAX_CELLS) for name in ("allowed", "untried", "free")),
        # The best boards of earlier puzzles: their cells, busiest first, and their points' centre.
        ("boards_played", "i8"),
        ("past_side", "i8", MAX_PAST_BOARDS),
        ("past_letter", "i8", (MAX_PAST_BOARDS, MAX_CELLS)),
        ("past_order", "i8", (MAX_PAST_BOARDS, MAX_CELLS)),
        ("past_centre", "f8", (MAX_PAST_BOARDS, 2)),
    ],
    align=True,
)

Tables = Any  # one record of LAYOUT: compiled code says t.score, and Python t["score"]


def tables_in(storage: memoryview) -> Tables:
    return np.frombuffer(storage, LAYOUT, count=1)[0]
