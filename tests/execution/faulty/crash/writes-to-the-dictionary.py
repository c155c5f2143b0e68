# says: TypeError
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    dictionary[0] = "XXX"
