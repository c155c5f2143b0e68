# says: returned None
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    wordsFound[0] = "CAT"
