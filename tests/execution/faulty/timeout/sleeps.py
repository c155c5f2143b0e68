# says: did not finish within
import time


def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    time.sleep(30)
