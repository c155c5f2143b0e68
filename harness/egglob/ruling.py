"""An organiser's decision on a puzzle, a competitor or an upload."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from egglob.figures import figure, moment
from egglob.stages import as_written

RulingKind = Literal["void", "disqualify", "adjust", "extend", "reject"]


@dataclass(frozen=True, slots=True)
class Ruling:
    """An item of `rulings`. Taking it out undoes it."""

    kind: RulingKind
    reason: str
    puzzle: int | None = None
    entry: str | None = field(default=None, compare=False)  # what its competitor is called
    points: float = 0
    percent: float = 0  # of the absolute value of the competitor's total
    removed: bool = False  # its competitor has left the contest
    key: str | None = None  # the competitor's, once resolved
    upload: str | None = None  # the id of a rejected upload
    until: datetime | None = None  # of an extension
    place: str = field(default="", compare=False)  # its file and line

    @property
    def amount(self) -> str:
        return (
            f"{figure(self.percent, signed=True)}%"
            if self.percent
            else figure(self.points, signed=True)
        )

    def as_item(self, name: str | None) -> dict[str, object]:
        """This ruling on a competitor, as an item of a contest file's `rulings`."""
        key, size = ("percent", self.percent) if self.percent else ("points", self.points)
        terms: dict[str, object] = {"until": as_written(self.until)} if self.until else {}
        if self.kind == "adjust":
            terms[key] = int(size) if size == int(size) else size
        return {self.kind: name, **terms, "reason": self.reason}

    def __str__(self) -> str:
        if self.kind == "void":
            return f"Puzzle {self.puzzle} is void"
        if self.until:
            whose = self.entry or "one competitor"
            return f"The deadline of {whose} is extended to {moment(self.until)}"
        if self.entry is None:
            return "A ruling that lost its entry counts for nobody"
        if self.kind == "disqualify":
            return f"{self.entry} is disqualified"
        if self.kind == "reject":
            which = f"The submission {self.upload}" if self.upload else "A submission"
            return f"{which} of {self.entry} is rejected"
        if self.removed:
            adjustment = f"An adjustment of {self.amount} counts for nobody"
            return f"{adjustment}, since {self.entry} has left the contest"
        return f"The score of {self.entry} is adjusted by {self.amount}"
