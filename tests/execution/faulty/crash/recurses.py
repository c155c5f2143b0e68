# says: RecursionError
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    return Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage)
