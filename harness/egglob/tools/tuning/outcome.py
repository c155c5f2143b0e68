"""What a search found, and whether it held."""

import json
import math
import shlex
from dataclasses import dataclass

import pandas as pd

from egglob.figures import count_of
from egglob.output.tables import records
from egglob.tools.regression.difference import Difference
from egglob.tools.regression.summary import summary


@dataclass(frozen=True)
class Tuning:
    best: dict[str, int | float | str]
    #: A row for each: `params`, `puzzles` played, and `score`, NaN unless that was all.
    trials: pd.DataFrame
    puzzles: int  # in a whole trial
    check: Difference  # from the defaults to the best, on puzzles that the search never saw

    @property
    def confirmed(self) -> bool:
        return self.check.ok and self.check.interval[0] > 0

    @property
    def _summary(self) -> str:
        return summary(self.check, cure="give a --contest with more puzzles")

    def as_json(self) -> str:
        check = self.check
        content = {"best": self.best, "confirmed": self.confirmed, "summary": self._summary}
        content["change"] = check.change
        content["interval"] = None if math.isnan(check.interval[0]) else check.interval
        return json.dumps(content | {"trials": records(self.trials)}, indent=1, allow_nan=False)

    def __str__(self) -> str:
        played, whole = self.trials["puzzles"].sum(), len(self.trials) * self.puzzles
        options = [part for name in self.best for part in ("--param", f"{name}={self.best[name]}")]
        lines = [
            f"{count_of(len(self.trials), 'trials')} played {count_of(played, 'puzzles')},"
            f" of the {whole:,} in full.",
            f"Best: {shlex.join(options)}",
            f"Against the defaults, on {count_of(len(self.check.puzzles), 'unseen puzzles')}:",
            f"  {self._summary}",
            "The gain is real." if self.confirmed else "No gain is confirmed.",
        ]
        return "\n".join(lines)
