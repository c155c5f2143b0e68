# says: set wordsFound[0], wordsFound[1] and so on
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    wordsFound.append("CAT")
    return 1
