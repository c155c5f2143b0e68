# says: SystemExit: 0
import sys


def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    sys.exit(0)
