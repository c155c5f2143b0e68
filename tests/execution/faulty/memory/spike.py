# says: used more than
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    return len(b"x" * 200_000_000) * 0
