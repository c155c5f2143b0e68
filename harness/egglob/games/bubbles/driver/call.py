"""For driver.py. A puzzle's file has `style: NAME`, and then the rows."""

from types import ModuleType


def call(entry: ModuleType, fields: list[str], storage: memoryview) -> None:
    _, name, *rows = fields
    board, style = "".join(rows).encode(), ["breaker", "samegame"].index(name)
    moves = [0] * (len(board) // 2)

    count = entry.Bubbles(len(rows), len(rows[0]), board, style, moves, storage)

    print("returned:", count)
    print("answer:", *moves[: max(count, 0)])
