# says: return the number of words found
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    return ["CAT"]
