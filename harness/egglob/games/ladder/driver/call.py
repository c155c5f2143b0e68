"""For driver.py. A puzzle's file has `dictionary: FILE`, and then the start and the end."""

from pathlib import Path
from types import ModuleType


def call(entry: ModuleType, fields: list[str], storage: memoryview) -> None:
    _, file, start, end = fields
    dictionary = tuple(Path(file).read_text().split())
    chain = [None] * len(dictionary)

    count = entry.Ladder(start, end, len(dictionary), dictionary, chain, storage)

    print("returned:", count)
    print("answer:", *chain[: max(count, 0)])
