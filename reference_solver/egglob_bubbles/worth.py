"""What a board is still worth: some counts of its patterns, weighed by a small network.

Colour 0 is saved for one large group, and colour 1 for a second. benchmarks/train_bubbles.py fits
the networks.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from .lanes import (
    Vector,
    compiled,
    count,
    inlined,
    lanes_in,
    leftward,
    network_output,
    only_lanes,
    rightward,
)
from .planes import Board, alike, load_board, of_colour, points_for, seen_from_left

FEATURES, HIDDEN = 54, 32
BIAS, OUTPUT = FEATURES, FEATURES + 1  # the rows of a network after the features' own
NETWORKS = Path(__file__).with_name("networks")


class Plan(NamedTuple):
    """What stays the same through one search."""

    samegame: bool
    colours: int
    first_columns: int  # where colour 0 is saved, as a mask
    second_columns: int


def network_file(samegame: bool, lanes: int) -> Path:
    return NETWORKS / f"{'samegame' if samegame else 'breaker'}-{lanes}.txt"


@inlined
def worth(board: Board, plan: Plan, network: np.ndarray) -> float:
    counts = _features(board, plan)
    guess: float = network_output(network, counts)
    return guess + points_for(counts[0], plan.samegame)


@compiled
def features_of(boards: np.ndarray, plan: Plan) -> np.ndarray:
    """For training."""
    table = np.empty((len(boards), FEATURES), np.float32)
    for slot in range(len(boards)):
        for feature, value in enumerate(_features(load_board(boards, slot), plan)):
            table[slot, feature] = value
    return table


@inlined
def _features(board: Board, plan: Plan) -> tuple[int, ...]:
    filled, beside = board[0], seen_from_left(board)
    up, right, leap = alike(board, board, 1), alike(board, beside, 0), alike(board, board, 2)
    rising, falling = alike(board, beside, 1), alike(beside, board, 1)
    lone = filled & ~(up | up << 1 | right | rightward(right))
    slanting = rising | rightward(rising << 1 | falling) | falling << 1
    remote = lone & ~(slanting | leap | leap << 2)
    patterns = (lone, remote, up, right, up & right & rising, slanting, leap)

    first = only_lanes(of_colour(board, 0), plan.first_columns)
    second = only_lanes(of_colour(board, 1), plan.second_columns)
    unsaved = filled & ~first
    rest = unsaved & ~second
    buried = unsaved & _and_below(first)
    columns = lanes_in(filled)
    edges = columns & ~(columns << 1 & columns >> 1)
    stranded, islands, singles, colours, squares = _spread(board, plan.colours)
    return (
        *_counts(first, patterns),
        *_counts(second, patterns),
        *_counts(rest, patterns),
        count(buried),
        count(buried & lone),
        count(rest & _and_below(second)),
        count(unsaved & lone & 1),
        count(unsaved & lone & 7),
        count(unsaved & 1),
        count(unsaved & lone & ~(filled >> 1)),
        count(only_lanes(unsaved & lone, edges)),
        count(only_lanes(unsaved, 15)),
        count(filled ^ leftward(filled)),
        count(columns),
        count(lanes_in(first & (leftward(first) | rightward(first)))) - count(lanes_in(first)),
        count(second) ** 2,
        count(lanes_in(second)),
        count(stranded),
        islands,
        singles,
        colours,
        squares,
        *_prospects(board, plan.colours, first, lone, buried),
    )


@inlined
def _prospects(
    board: Board, colours: int, first: Vector, lone: Vector, buried: Vector
) -> tuple[int, ...]:
    """While the saved bubbles stay, which of the others can never go, and what do those cut off?"""
    unsaved = board[0] & ~first
    stuck, unvisited = _unmatched(board, unsaved, 1)
    if colours > 5:
        more = _unmatched(board, unsaved, 5)
        stuck, unvisited = stuck | more[0], unvisited | more[1]
    stuck, unvisited = stuck & lone, unvisited & lone
    near = stuck | stuck << 1 | stuck >> 1
    walls = lanes_in(stuck) & ~lanes_in(first)
    before_wall = count(only_lanes(first, (walls & -walls) - 1))
    thin = lanes_in(first) & ~lanes_in(first & first - 1)
    return (
        count(stuck),
        count(stuck & buried),
        count(stuck & 1),
        count(stuck & leftward(near)),
        count(unvisited),
        count(unvisited & buried),
        count(unvisited & ~(unsaved & unsaved - 1)),
        count(walls),
        min(before_wall, count(first) - before_wall),
        count(thin & lanes_in(stuck & buried)),
        count(lanes_in(unvisited) & ~lanes_in(first)),
    )


@inlined
def _unmatched(board: Board, unsaved: Vector, colour: int) -> tuple[Vector, Vector]:
    """Of four colours: the bubbles that can meet no other, and those that none can come beside."""
    a, b = of_colour(board, colour) & unsaved, of_colour(board, colour + 1) & unsaved
    c, d = of_colour(board, colour + 2) & unsaved, of_colour(board, colour + 3 & 7) & unsaved
    falling = reach = (a, b, c, d)
    left = unsaved & unsaved - 1
    while lanes_in(left):  # take each column's lowest away, and see where the rest pass
        falling = (
            (falling[0] & left) >> 1,
            (falling[1] & left) >> 1,
            (falling[2] & left) >> 1,
            (falling[3] & left) >> 1,
        )
        reach = (
            reach[0] | falling[0],
            reach[1] | falling[1],
            reach[2] | falling[2],
            reach[3] | falling[3],
        )
        left = (left & left - 1) >> 1
    stuck = unvisited = unsaved & 0
    for bubbles, places in ((a, reach[0]), (b, reach[1]), (c, reach[2]), (d, reach[3])):
        visited = leftward(places) | rightward(places)
        mated, met, mobile = bubbles & unsaved + bubbles, visited, unsaved
        for fall in (1, 2, 3):
            mobile = mobile & mobile - 1
            mated, met = mated | mated >> 1 & unsaved, met | visited << fall & mobile
        stuck, unvisited = stuck | bubbles & ~(met | mated), unvisited | bubbles & ~visited
    return stuck, unvisited


@inlined
def _counts(bubbles: Vector, patterns: tuple[Vector, ...]) -> tuple[int, ...]:
    return (
        count(bubbles),
        count(bubbles & patterns[0]),
        count(bubbles & patterns[1]),
        count(bubbles & patterns[2]),
        count(bubbles & patterns[3]),
        count(bubbles & patterns[4]),
        count(bubbles & patterns[5]),
        count(bubbles & patterns[6]),
    )


@inlined
def _spread(board: Board, colours: int) -> tuple[Vector, int, int, int, int]:
    """How the colours after the first lie across the columns.

    A stranded bubble has none of its colour in its own column or the next, and an island is a run
    of columns that have a colour.
    """
    stranded = board[0] & 0
    islands = singles = present = squares = 0
    for colour in range(1, colours):
        bubbles = of_colour(board, colour)
        columns, size = lanes_in(bubbles), count(bubbles)
        company = columns << 1 | columns >> 1 | lanes_in(bubbles & bubbles - 1)
        stranded = stranded | only_lanes(bubbles, ~company)
        islands += count(columns & ~(columns << 1))
        singles += size == 1
        present += size > 0
        squares += size * size
    return stranded, islands, singles, present, squares


@inlined
def _and_below(plane: Vector) -> Vector:
    for rows in (1, 2, 4, 8, 8, 8):
        plane = plane | plane >> rows
    return plane
