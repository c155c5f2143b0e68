# says: File "raises.py", line 3, in Boggle
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    return 1 // (dimension - 4)
