"""Inside a worker: what a Python `Ladder` gets before the dictionary."""

from egglob.games.words.python_arguments import PythonCall


class LadderCall(PythonCall):
    slots = "chain"

    def opening(self, grid: bytearray) -> tuple[object, object]:
        start, end = grid.decode().split("-")
        return start, end
