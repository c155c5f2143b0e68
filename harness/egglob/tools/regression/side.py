"""One side of a comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from egglob.errors import InputError
from egglob.model import Rules, Verdict

DIGEST_LENGTH = 16
COLUMNS = ["puzzle", "digest", "dimension", "grid", "verdict", "word_points", "time_ms"]
COLUMNS += ["detail", "cause"]
# Where and when it was played, which a baseline does not say. Equal values mean the same one.
SETTING = ["heat", "sitting", "machine", "probe_ns", "calls"]


@dataclass(frozen=True)
class Side:
    entry: str
    game: str
    rules: Rules
    machines: tuple[str, ...]
    rows: pd.DataFrame  # COLUMNS, and perhaps SETTING; several for a puzzle if it was repeated
    #: By puzzle, the command that repeats a failure there.
    commands: Mapping[int, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    is_baseline: bool = False

    @property
    def puzzles(self) -> list[str]:
        return list(self.rows.drop_duplicates("puzzle").sort_values("puzzle")["digest"])

    @property
    def is_repeated(self) -> bool:
        return not self.rows["puzzle"].is_unique

    def require_built(self, called: str) -> None:
        unbuilt = self.rows[self.rows["verdict"] == Verdict.BUILD_ERROR]
        if len(unbuilt):
            raise InputError(f"{called} did not build: {unbuilt['detail'].iloc[0]}")
