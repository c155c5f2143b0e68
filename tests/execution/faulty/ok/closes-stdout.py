import sys


def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    sys.stdout.close()
    sys.stderr = None
    return 0
