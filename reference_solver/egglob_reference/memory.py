"""Learn from the earlier puzzles of a sequence.

Most of a board's points come from a core of a dozen cubes, which annealing hits on by luck. The
next puzzle has much the same letters, so a core that did well is a good place to start.
"""

import numpy as np

from .tables import LETTERS, MAX_PAST_BOARDS, Tables
from .words import Letters


def remember(t: Tables) -> None:
    """Keep the board that is laid, in place of the oldest."""
    slot, cells, found = t["boards_played"] % MAX_PAST_BOARDS, t["cells"], t["found_count"]
    needed = t["found_needs"][:found] >> np.arange(cells)[:, np.newaxis] & 1
    t["boards_played"] += 1
    t["past_side"][slot] = t["side"]
    t["past_letter"][slot, :cells] = t["letter"][:cells]
    t["past_stake"][slot, :cells] = needed @ t["found_points"][:found]


def recall(t: Tables, age: int, letters: Letters) -> Letters:
    """These cubes, laid as like an earlier board as they can be: its busiest cells first."""
    slot = (t["boards_played"] - 1 - age) % MAX_PAST_BOARDS
    side, old_side = int(t["side"]), int(t["past_side"][slot])
    stakes, old_letters = t["past_stake"][slot, : old_side**2], t["past_letter"][slot].tolist()
    down, right = _centre(stakes, old_side, side)
    supply, board = np.bincount(letters, minlength=LETTERS).tolist(), [-1] * len(letters)
    for old in np.argsort(-stakes, kind="stable").tolist():
        row, col, letter = old // old_side + down, old % old_side + right, old_letters[old]
        if 0 <= row < side and 0 <= col < side and supply[letter]:
            board[col + side * row] = letter
            supply[letter] -= 1
    for letter in letters.tolist():
        if supply[letter]:
            board[board.index(-1)] = letter
            supply[letter] -= 1
    return np.array(board)


def _centre(stakes: Letters, old_side: int, side: int) -> tuple[int, int]:
    """How far to shift an earlier board so that the weight of its points lies in the middle."""
    if old_side == side:
        return 0, 0
    rows, cols = np.divmod(np.arange(old_side**2), old_side) @ stakes / (stakes.sum() + 1)
    return round((side - 1) / 2 - rows), round((side - 1) / 2 - cols)
