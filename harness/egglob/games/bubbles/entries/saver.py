"""Play random games that save the commonest colour for last, and keep the best. Param: `games`."""

import os
import random
from collections.abc import Iterator

Place = tuple[int, int]  # a column, and a height in it

GAMES = int(os.environ.get("EGGLOB_PARAM_GAMES", 3))
dice = random.Random(int(os.environ.get("EGGLOB_SEED", 1)))


def Bubbles(
    rows: int, columns: int, board: bytes, style: int, moves: list[int], privStorage: memoryview
) -> int:
    stacks = [board[column::columns][::-1] for column in range(columns)]
    saved = max(b"ABCDEFGH", key=board.count)
    _, best = max(play(stacks, saved, samegame=style == 1) for _ in range(GAMES))
    moves[: len(best)] = [column + columns * (rows - 1 - height) for column, height in best]
    return len(best)


def play(stacks: list[bytes], saved: int, samegame: bool) -> tuple[int, list[Place]]:
    points, places = 0, []
    while pairs := list(pairs_in(stacks)):
        places.append(dice.choice([(x, y) for x, y in pairs if stacks[x][y] != saved] or pairs))
        group = group_at(places[-1], stacks)
        points += (len(group) - 2) ** 2 if samegame else len(group) * (len(group) - 1)
        stacks = list(stacks)
        for x, y in sorted(group, reverse=True):
            stacks[x] = stacks[x][:y] + stacks[x][y + 1 :]
        stacks = [stack for stack in stacks if stack or not samegame]
    return points + 1000 * (not stacks), places


def pairs_in(stacks: list[bytes]) -> Iterator[Place]:
    for x, stack in enumerate(stacks):
        for beside in (stack[1:], *stacks[x + 1 : x + 2]):
            yield from (
                (x, y) for y, (a, b) in enumerate(zip(stack, beside, strict=False)) if a == b
            )


def group_at(place: Place, stacks: list[bytes]) -> list[Place]:
    group, colour = [place], stacks[place[0]][place[1]]
    for x, y in group:
        for u, v in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
            on_board = 0 <= u < len(stacks) and 0 <= v < len(stacks[u])
            if on_board and stacks[u][v] == colour and (u, v) not in group:
                group.append((u, v))
    return group
