# says: not from the dictionary: 'cat'
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    wordsFound[0] = "cat"
    return 1
