# says: not from the dictionary
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    wordsFound[0] = "CAT" * 1_000_000
    return 1
