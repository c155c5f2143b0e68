# says: MemoryError
def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    return len(bytearray(8 << 30)) * 0
