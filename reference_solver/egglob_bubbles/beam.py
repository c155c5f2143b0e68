"""Beam search: at each stage, keep only the boards that promise most.

A move advances the stage by the bubbles that it takes, so that rival boards are equally far on.
"""

from typing import NamedTuple, Self

import numpy as np

from .lanes import compiled, count, inlined, lanes_in, only_lanes, rightward
from .planes import (
    CLEARING_BONUS,
    alike,
    first_bubble,
    group_of,
    key_of,
    load_board,
    of_colour,
    place_of,
    points_for,
    seen_from_left,
    store_board,
    without,
)
from .worth import Plan, worth

RING = 64
MOST_JUMP = RING - 1
SLOT_BITS, JUMP_BITS, PLACE_BITS = 15, 6, 10  # of a step: its parent, its jump and its move
_EARLY = 3  # bubbles left, for each saved one
_FEW = 40  # with no more bubbles than this, every move is tried
_SLOT = 2**SLOT_BITS - 1


class Beam(NamedTuple):
    """A ring of layers. Each has the best boards of one stage of the game, in slots."""

    kept: np.ndarray  # how many each layer holds
    boards: np.ndarray
    scores: np.ndarray
    steps: np.ndarray
    keys: np.ndarray
    heaps: np.ndarray  # a rank and then a slot, with the worst on top
    seen: np.ndarray  # a slot, by a part of its key

    @classmethod
    def starting_at(cls, board: np.ndarray, score: int, width: int) -> Self:
        beam = cls(
            kept=np.zeros(RING, np.int64),
            boards=np.empty((RING, width, *board.shape), board.dtype),
            scores=np.zeros((RING, width), np.int32),
            steps=np.zeros((RING, width), np.int32),
            keys=np.zeros((RING, width), np.int64),
            heaps=np.zeros((RING, width), np.int64),
            seen=np.zeros((RING, 2 << width.bit_length()), np.int32),
        )
        beam.kept[0], beam.boards[0, 0], beam.scores[0, 0] = 1, board, score
        return beam


@compiled
def expand(beam: Beam, stage: int, plan: Plan, network: np.ndarray) -> tuple[int, int]:
    """Try each move of each board of a stage. Returns the best score that it met, and its step."""
    kept, boards, scores, steps, keys, heaps, seen = beam
    here, width = stage % RING, scores.shape[1]
    best = best_step = 0
    for turn in range(kept[here] - 1, -1, -1):  # the better ones first, so that the bar rises early
        parent = heaps[here, turn] & _SLOT
        board = load_board(boards, here * width + parent)
        up, right = alike(board, board, 1), alike(board, seen_from_left(board), 0)
        untried = up | up << 1 | right | rightward(right)
        saved = only_lanes(of_colour(board, 0), plan.first_columns)
        if count(board[0]) > max(_FEW, _EARLY * count(saved)) and lanes_in(untried & ~saved):
            untried = untried & ~saved  # so early, it never pays
        while lanes_in(untried):
            bubble = first_bubble(untried)
            group = group_of(bubble, up, right)
            untried, size = untried & ~group, count(group)
            child, jump = without(board, group, plan.samegame), min(size, MOST_JUMP)
            score = scores[here, parent] + points_for(size, plan.samegame)
            if plan.samegame and not lanes_in(child[0]):
                score += CLEARING_BONUS
            step = (parent << JUMP_BITS | jump) << PLACE_BITS
            if score > best:
                best, best_step = score, step | place_of(bubble)
            if not lanes_in(alike(child, child, 1) | alike(child, seen_from_left(child), 0)):
                continue
            there = (stage + jump) % RING
            rank = int(16 * (score + worth(child, plan, network))) << SLOT_BITS
            if kept[there] == width and rank <= heaps[there, 0]:
                continue

            key = key_of(child)
            bucket = key >> 20 & seen.shape[1] - 1
            slot = seen[there, bucket]
            if slot < kept[there] and keys[there, slot] == key:
                if score <= scores[there, slot]:
                    continue
            elif kept[there] < width:
                slot = kept[there]
                kept[there] += 1
                _add(heaps[there], slot, rank | slot)
            else:
                slot = heaps[there, 0] & _SLOT
                _replace_worst(heaps[there], width, rank | slot)
            store_board(boards, there * width + slot, child)
            scores[there, slot], keys[there, slot], seen[there, bucket] = score, key, slot
            steps[there, slot] = step | place_of(bubble)
    kept[here] = 0
    return best, best_step


@compiled
def make_moves(boards: np.ndarray, places: np.ndarray, samegame: bool) -> int:
    """On the first of `boards`, in place. Returns their points."""
    board, points = load_board(boards, 0), 0
    for place in places:
        bubble = only_lanes(board[0] & 1 << place % 32, 1 << place // 32)
        group = group_of(bubble, alike(board, board, 1), alike(board, seen_from_left(board), 0))
        board, points = without(board, group, samegame), points + points_for(count(group), samegame)
    store_board(boards, 0, board)
    return points


@inlined
def _add(heap: np.ndarray, at: int, item: int) -> None:
    while at and heap[(at - 1) >> 1] > item:
        heap[at], at = heap[(at - 1) >> 1], (at - 1) >> 1
    heap[at] = item


@inlined
def _replace_worst(heap: np.ndarray, size: int, item: int) -> None:
    at, child = 0, 1
    while child < size:
        child += heap[min(child + 1, size - 1)] < heap[child]
        if heap[child] >= item:
            break
        heap[at], at, child = heap[child], child, 2 * child + 1
    heap[at] = item
