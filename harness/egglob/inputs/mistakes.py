"""Gather a file's mistakes, so that one attempt shows them all."""

from egglob.errors import InputError

_MOST_SHOWN = 50


class Mistakes:
    def __init__(self) -> None:
        self._lines: dict[str, int] = {}  # each message, and its line number

    def __bool__(self) -> bool:
        return bool(self._lines)

    def add(self, message: str, line: int) -> None:
        self._lines[message] = line

    def raise_any(self) -> None:
        messages = sorted(self._lines, key=self._lines.__getitem__)
        if len(messages) == 1:
            raise InputError(messages[0])
        if messages:
            more = [f"and {len(messages) - _MOST_SHOWN:,} more"] if messages[_MOST_SHOWN:] else []
            heading = f"there are {len(messages):,} mistakes:"
            raise InputError("\n  ".join([heading, *messages[:_MOST_SHOWN], *more]))
