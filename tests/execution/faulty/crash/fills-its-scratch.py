# says: scratch folder
from pathlib import Path


def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    for number in range(8):
        Path(f"file{number}").write_bytes(bytes(10_000_000))
    return 0
