def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    print("\u738b \udc80 \0 Traceback MemoryError")
    return 0
