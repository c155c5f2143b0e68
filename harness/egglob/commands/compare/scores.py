"""An entry's scores on some puzzles: what one side of a comparison yields."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from egglob.baselines.file import DIGEST_LENGTH, Baseline
from egglob.command_line import egglob_command, positional
from egglob.errors import InputError
from egglob.model import Entry, GameRef, Plan, Rules, Verdict
from egglob.results import scoring
from egglob.results.store.reader import StoredRun

COLUMNS = ["puzzle", "digest", "dimension", "grid", "verdict", "word_points", "time_ms"]
COLUMNS += ["detail", "cause", "puzzle_name", "best_known", "void"]
# Where and when it was played, which a baseline does not say. Equal values mean the same one.
SETTING = ["heat", "sitting", "machine", "probe_ns", "calls"]


@dataclass(frozen=True)
class Scores:
    entry: str
    game: GameRef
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
    def voids(self) -> set[int]:
        return set(self.rows.loc[self.rows["void"].astype(bool), "puzzle"])

    @property
    def digests(self) -> list[str]:
        return list(self.rows.drop_duplicates("puzzle").sort_values("puzzle")["digest"])

    @property
    def is_repeated(self) -> bool:
        return not self.rows["puzzle"].is_unique

    def on(self, puzzles: Collection[int]) -> "Scores":
        return replace(self, rows=self.rows[self.rows["puzzle"].isin(puzzles)])

    def numbered(self, numbers: list[int]) -> "Scores":
        """The same puzzles under these numbers. A run may leave gaps where a baseline has none."""
        if numbers == self.numbers:
            return self
        new = dict(zip(self.numbers, numbers, strict=True))
        rows = self.rows.assign(puzzle=self.rows["puzzle"].map(new))
        commands = {new[number]: command for number, command in self.commands.items()}
        return replace(self, rows=rows, commands=commands, plan=None)

    def under_time_limit(self, time_limit_s: float | None) -> "Scores":
        """Stored scores, as if they had been played under this limit."""
        if time_limit_s is None:
            return self
        rows = self.rows.copy()
        late = (rows["verdict"] == Verdict.OK) & (rows["time_ms"] > time_limit_s * 1000)
        rows.loc[late, "verdict"], rows.loc[late, "word_points"] = Verdict.TIMEOUT.value, 0
        return replace(self, rows=rows, rules=replace(self.rules, time_limit_s=time_limit_s))

    def require_built(self, called: str) -> None:
        unbuilt = self.rows[self.rows["verdict"] == Verdict.BUILD_ERROR]
        if len(unbuilt):
            raise InputError(f"{called} did not build: {unbuilt['detail'].iloc[0]}")


def scored_together(old: Scores, new: Scores) -> tuple[Scores, Scores]:
    """Score both sides, with each as the other's rival, and without the puzzles that are void."""
    if voids := old.voids | new.voids:
        old, new = (side.on(set(side.numbers) - voids) for side in (old, new))
    field = {}
    if not new.rules.charges_time:
        rows, sign = pd.concat([old.rows, new.rows], ignore_index=True), new.rules.sign
        values = scoring.values_of(rows).groupby(rows["puzzle"])
        known = sign * (sign * rows["best_known"].astype(float)).groupby(rows["puzzle"]).max()
        field = {"lowest": values.min(), "highest": values.max(), "best_known": known}

    def scored(side: Scores) -> Scores:
        rivals = {name: side.rows["puzzle"].map(values) for name, values in field.items()}
        return replace(side, rows=scoring.score_timed(side.rows.assign(**rivals), side.rules))

    return scored(old), scored(new)


def scores_in_run(run: StoredRun, name: str) -> Scores:
    rows = scoring.score_attempts(run.attempts(name), run)
    if (rows["verdict"] != Verdict.JUDGE_ERROR).sum() < sum(len(due.puzzles) for due in run.due):
        raise InputError(f"{run.folder}: {name} has not finished this run")
    rows["digest"] = rows["puzzle_digest"].str[:DIGEST_LENGTH]
    for key in ("heat", "sitting"):
        rows[key] = f"{run.folder.resolve()} " + rows[key].astype(str)
    machines = tuple(rows["machine"].unique())
    commands = {
        number: egglob_command("replay", *positional(run.folder, name, number))
        for number in rows.loc[rows["verdict"] != Verdict.OK, "puzzle"]
    }
    scores = Scores(name, run.game, run.rules, machines, rows[COLUMNS + SETTING], commands)
    return replace(scores, stored_in="run", plan=run.as_practice(), code=run.entry(name))


def scores_in_baseline(baseline: Baseline) -> Scores:
    attempts = [row.model_dump(mode="json") for row in baseline.attempts]
    rows = pd.DataFrame(attempts, columns=COLUMNS).assign(detail="", cause="", void=False)
    rows["puzzle_name"] = rows["puzzle_name"].fillna("")
    rules = baseline.rules.as_rules()
    return Scores(
        baseline.entry, baseline.game_ref, rules, baseline.machines, rows, stored_in="baseline"
    )
