"""Inside a worker: what a Python `Boggle` gets before the dictionary."""

import math

from egglob.calling.python_call import PythonCall


class BoggleCall(PythonCall):
    slots = "wordsFound"

    def opening(self, grid: bytearray) -> tuple[object, object]:
        return math.isqrt(len(grid)), grid
