"""For driver.py. A puzzle's file has the size, and then the pieces.

Each piece goes where the entry says, whether or not it may.
"""

from types import ModuleType

WILD = 255


def call(entry: ModuleType, fields: list[str], storage: memoryview) -> None:
    size, names = int(fields[0].rstrip(":")), fields[1:]
    board, cleared, moves = bytearray(size * size), bytearray(size * size), []
    board[len(board) // 2] = WILD

    while names and not all(cleared):
        name = names.pop(0)
        piece = WILD if name == "*" else 16 * (ord(name[0]) - ord("A") + 1) + int(name[1])

        cell = entry.Alchemy(size, bytes(board), bytes(cleared), piece, len(names), storage)

        moves.append(cell)
        if 0 <= cell < len(board):
            board[cell], (y, x) = piece, divmod(cell, size)
            lines = slice(size * y, size * (y + 1)), slice(x, None, size)
            for line in [line for line in lines if all(board[line])]:
                board[line], cleared[line] = [0] * size, [1] * size
    print("answer:", *moves)
