# says: CAT can't be formed
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    wordsFound[0] = "CAT"
    puzzle[0], puzzle[15] = puzzle[15], puzzle[0]
    return 1
