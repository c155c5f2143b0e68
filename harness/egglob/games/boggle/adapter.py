"""Inside a worker: what a Python `Boggle` gets before the dictionary."""

import math

from egglob.games.words.python_arguments import PythonAdapter


class BoggleAdapter(PythonAdapter):
    slots = "wordsFound"

    def first_arguments(self, grid: bytearray) -> tuple[object, object]:
        return math.isqrt(len(grid)), grid
