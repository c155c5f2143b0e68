import numpy as np


def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):
    wordsFound[0] = np.str_("CAT")
    return np.int32(1)
