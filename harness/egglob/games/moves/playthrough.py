"""Stored moves, made again up to the first that is illegal."""

import textwrap
from collections.abc import Sequence

from egglob.games.moves.position import IllegalMoveError, Position


class Playthrough:
    def __init__(self, position: Position, claims: Sequence[str]) -> None:
        self.position = position  # after the last legal move
        self.moves: list[int] = []  # the legal ones
        self.illegal: int | None = None
        self.fault = ""
        self._points = [position.points]
        for number, move in enumerate(map(int, claims), 1):
            try:
                position.move(move)
            except IllegalMoveError as reason:
                self.illegal, self.fault = move, f"move {number} ({move}): {reason}"
                break
            self.moves.append(move)
            self._points.append(position.points)

    def listed(self, title: str) -> str:
        moves = [*map(str, self.moves), *([] if self.illegal is None else [f"[{self.illegal}]"])]
        return textwrap.fill(f"{title.capitalize()}: {' '.join(moves)}", 100) if moves else ""

    def drawing(self) -> dict[str, object]:
        return {
            "moves": self.moves,
            "points": self._points,
            "illegal": self.illegal,
            "fault": self.fault,
        }
