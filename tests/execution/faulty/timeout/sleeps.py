# says: did not return within
import time


def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    time.sleep(30)
