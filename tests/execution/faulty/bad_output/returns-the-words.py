# says: return the number of words
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    return ["CAT"]
