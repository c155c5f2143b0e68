"""Inside a worker: what a Python `Ladder` gets before the dictionary."""

from egglob.games.words.python_arguments import PythonAdapter


class LadderAdapter(PythonAdapter):
    slots = "chain"

    def first_arguments(self, grid: bytearray) -> tuple[object, object]:
        start, end = grid.decode().split("-")
        return start, end
