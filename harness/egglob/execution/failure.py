"""How a worker tells a game that the entry failed. Games import it on any system."""

from egglob.model import Answer, Finding


class EntryFailedError(Exception):
    """The entry died or passed a limit, so its worker must be replaced."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding
        self.so_far: Answer | None = None  # for a game of many calls to fill in
