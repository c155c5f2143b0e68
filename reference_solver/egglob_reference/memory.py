"""Learn from the earlier puzzles of a sequence.

Most of a board's points come from a core of a dozen cubes, which annealing hits on by luck. The
next puzzle has much the same letters, so a core that did well is a good place to start.
"""

import numpy as np

from .anneal import stake_of
from .bits import compiled
from .tables import LETTERS, MAX_PAST_BOARDS, Tables
from .words import Letters


@compiled
def remember(t: Tables) -> None:
    """Keep the board that is laid, in place of the oldest."""
    slot = t.boards_played % MAX_PAST_BOARDS
    t.boards_played += 1
    t.past_side[slot] = t.side
    for cell in range(t.cells):
        t.past_letter[slot, cell], t.past_stake[slot, cell] = t.letter[cell], stake_of(t, cell)


@compiled
def recall(t: Tables, age: int, letters: Letters) -> Letters:
    """These cubes, laid as like an earlier board as they can be: its busiest cells first."""
    slot = (t.boards_played - 1 - age) % MAX_PAST_BOARDS
    side, stakes = t.past_side[slot], t.past_stake[slot]
    down, right = _centre(t, slot)
    supply = np.zeros(LETTERS, np.int64)
    for letter in letters:
        supply[letter] += 1

    board, waiting = np.full(t.cells, -1), stakes[: side * side].copy()
    for _ in range(side * side):
        old = waiting.argmax()
        waiting[old] = -1
        row, col, letter = old // side + down, old % side + right, t.past_letter[slot, old]
        if 0 <= row < t.side and 0 <= col < t.side and supply[letter]:
            board[col + t.side * row] = letter
            supply[letter] -= 1
    for letter in letters:
        if supply[letter]:
            board[board.argmin()] = letter
            supply[letter] -= 1
    return board


@compiled
def _centre(t: Tables, slot: int) -> tuple[int, int]:
    """How far to shift an earlier board so that the weight of its points lies in the middle."""
    side, total, rows, cols = t.past_side[slot], 1, 0, 0
    if side == t.side:
        return 0, 0
    for cell in range(side * side):
        stake = t.past_stake[slot, cell]
        total, rows, cols = total + stake, rows + cell // side * stake, cols + cell % side * stake
    middle = (t.side - 1) / 2
    return round(middle - rows / total), round(middle - cols / total)
