"""What a search found, and whether it held."""

import math
import shlex
from dataclasses import dataclass

import pandas as pd

from egglob.commands.compare.difference import Difference
from egglob.commands.compare.summary import summary
from egglob.figures import count_of
from egglob.output.tables import records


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
    def summary(self) -> str:
        return summary(self.check, cure="give a --contest with more puzzles")

    def as_record(self) -> dict[str, object]:
        return {
            "best": self.best,
            "confirmed": self.confirmed,
            "summary": self.summary,
            "change": self.check.change,
            "interval": None if math.isnan(self.check.interval[0]) else self.check.interval,
            "trials": records(self.trials),
        }

    def __str__(self) -> str:
        return render(self)


def render(found: Tuning) -> str:
    played, whole = found.trials["puzzles"].sum(), len(found.trials) * found.puzzles
    options = [word for name in found.best for word in ("--param", f"{name}={found.best[name]}")]
    lines = [
        f"{count_of(len(found.trials), 'trials')} played {count_of(played, 'puzzles')},"
        f" of the {whole:,} in full.",
        f"Best: {shlex.join(options)}",
        f"Against the defaults, on {count_of(len(found.check.puzzles), 'unseen puzzles')}:",
        f"  {found.summary}",
        "The gain is real." if found.confirmed else "No gain is confirmed.",
    ]
    return "\n".join(lines)
