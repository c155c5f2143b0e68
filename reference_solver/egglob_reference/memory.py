"""Learn from the earlier puzzles of a sequence.

Most of a board's points come from a core of a dozen cubes, which annealing hits on by luck. The
next puzzle has much the same letters, so a core that did well is a good place to start.
"""

import numpy as np

from .tables import MAX_PAST_BOARDS, Tables
from .words import Letters


def remember(t: Tables) -> None:
    """Keep the board that is laid, in place of the oldest."""
    slot, cells, found = t["boards_played"] % MAX_PAST_BOARDS, t["cells"], t["found_count"]
    needs, points = t["found_needs"][:found], t["found_points"][:found]
    stakes = (needs >> np.arange(cells)[:, np.newaxis] & 1) @ points
    t["boards_played"] += 1
    t["past_side"][slot] = t["side"]
    t["past_letter"][slot, :cells] = t["letter"][:cells]
    t["past_order"][slot, :cells] = np.argsort(-stakes, kind="stable")
    t["past_centre"][slot] = np.divmod(np.arange(cells), t["side"]) @ stakes / (stakes.sum() + 1)


def recall(t: Tables, age: int, letters: Letters) -> Letters:
    """These cubes, laid as like an earlier board as they can be: its busiest cells first."""
    slot = int(t["boards_played"] - 1 - age) % MAX_PAST_BOARDS
    side, old_side = int(t["side"]), int(t["past_side"][slot])
    down = right = 0
    if old_side != side:  # then the weight of its points goes in the middle
        down, right = (round((side - 1) / 2 - at) for at in t["past_centre"][slot].tolist())

    spare, old_letters, board = letters.tolist(), t["past_letter"][slot].tolist(), {}
    for old in t["past_order"][slot, : old_side**2].tolist():
        row, col, letter = old // old_side + down, old % old_side + right, old_letters[old]
        if 0 <= row < side and 0 <= col < side and letter in spare:
            board[col + side * row] = letter
            spare.remove(letter)
    return np.array([board[cell] if cell in board else spare.pop() for cell in range(side**2)])
