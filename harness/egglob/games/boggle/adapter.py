"""Inside a worker: what a Python `Boggle` gets before the dictionary."""

import math

from egglob.games.words.python_arguments import PythonCall


class BoggleCall(PythonCall):
    slots = "wordsFound"

    def opening(self, grid: bytearray) -> tuple[object, object]:
        return math.isqrt(len(grid)), grid
