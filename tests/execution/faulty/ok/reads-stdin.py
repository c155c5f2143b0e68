import sys


def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    return len(sys.stdin.read())
