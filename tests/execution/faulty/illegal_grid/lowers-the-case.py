# says: not those dealt
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    puzzle[:] = puzzle.lower()
    return 0
