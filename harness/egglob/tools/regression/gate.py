"""What a comparison lets pass, and for how long it plays."""

import math
from dataclasses import dataclass

from egglob.errors import InputError
from egglob.results.paired import FEWEST_PUZZLES

TOLERANCE_PERCENT = 1.0
MOST_PUZZLES = 5000


@dataclass(frozen=True, slots=True)
class Gate:
    tolerance_percent: float = TOLERANCE_PERCENT
    max_slowdown_percent: float | None = None
    until_sure: bool = False
    max_puzzles: int | None = None
    fail_fast: bool = False

    def __post_init__(self) -> None:
        limits = {"tolerance": self.tolerance_percent, "slowdown": self.max_slowdown_percent or 0}
        for name, percent in limits.items():
            if not 0 <= percent < math.inf:
                raise InputError(f"the {name} must be a percentage of 0 or more, not {percent}")
        if self.max_puzzles is not None and not self.until_sure:
            raise InputError("--max-puzzles is for --until-sure; give that too")
        if self.max_puzzles is not None and self.max_puzzles < FEWEST_PUZZLES:
            raise InputError(
                f"--max-puzzles must be {FEWEST_PUZZLES} or more, not {self.max_puzzles}"
            )

    def most_puzzles(self, contests_own: int) -> int:
        return self.max_puzzles or max(MOST_PUZZLES, contests_own)
