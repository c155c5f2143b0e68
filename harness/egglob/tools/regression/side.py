"""One side of a comparison."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from egglob.errors import InputError
from egglob.model import Entry, Plan, Rules, Verdict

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
    stored_in: Literal["run", "baseline"] | None = None  # unless it was played just now
    plan: Plan | None = None
    code: Entry | None = None
    passed_when_saved: frozenset[int] = frozenset()  # of a baseline that was played again

    @property
    def numbers(self) -> list[int]:
        return sorted(set(self.rows["puzzle"]))

    @property
    def failures(self) -> pd.DataFrame:
        return self.rows[self.rows["verdict"] != Verdict.OK]

    @property
    def puzzles(self) -> list[str]:
        return list(self.rows.drop_duplicates("puzzle").sort_values("puzzle")["digest"])

    @property
    def is_repeated(self) -> bool:
        return not self.rows["puzzle"].is_unique

    def on(self, puzzles: Collection[int]) -> "Side":
        return replace(self, rows=self.rows[self.rows["puzzle"].isin(puzzles)])

    def numbered(self, numbers: list[int]) -> "Side":
        """The same puzzles under these numbers. A run may leave gaps where a baseline has none."""
        if numbers == self.numbers:
            return self
        new = dict(zip(self.numbers, numbers, strict=True))
        rows = self.rows.assign(puzzle=self.rows["puzzle"].map(new))
        commands = {new[number]: command for number, command in self.commands.items()}
        return replace(self, rows=rows, commands=commands, plan=None)

    def require_built(self, called: str) -> None:
        unbuilt = self.rows[self.rows["verdict"] == Verdict.BUILD_ERROR]
        if len(unbuilt):
            raise InputError(f"{called} did not build: {unbuilt['detail'].iloc[0]}")
