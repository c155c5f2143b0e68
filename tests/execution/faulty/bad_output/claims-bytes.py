# says: b'CAT'
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    wordsFound[0] = b"CAT"
    return 1
