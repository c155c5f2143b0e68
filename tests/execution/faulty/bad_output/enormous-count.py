# says: too large for a long
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    return 10**5000
