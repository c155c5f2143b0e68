"""For driver.py. A puzzle's file has `dictionary: FILE`, and then the rows."""

from pathlib import Path
from types import ModuleType


def call(entry: ModuleType, fields: list[str], storage: memoryview) -> None:
    _, file, *rows = fields
    dictionary = tuple(Path(file).read_text().split())
    puzzle, found = bytearray("".join(rows), "ascii"), [None] * len(dictionary)

    count = entry.Boggle(len(rows), puzzle, len(dictionary), dictionary, found, storage)

    print(f"grid: {puzzle.decode('latin-1')}\nreturned: {count}")
    print("answer:", *found[: max(count, 0)])
