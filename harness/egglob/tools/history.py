"""Play the commits that changed an entry, and see what each one did."""

import logging
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pandas as pd

from egglob.entries.naming import with_params
from egglob.entries.reader import read_entry, refused_entry
from egglob.entries.revisions import Commit, commits_of, split_revision
from egglob.errors import InputError
from egglob.execution.counting.programs import counter_version
from egglob.execution.machine import cache_folder
from egglob.games.registry import game_named
from egglob.judging.contest import RunOptions
from egglob.lifecycle.advance import advance
from egglob.model import Entry, Nouns, Plan, Verdict, digest_of
from egglob.output.escaping import GRID_SHOWN, shorten
from egglob.output.tables import as_text, display, records
from egglob.results.scoring import best_of_each
from egglob.results.standings import Standings
from egglob.results.store.reader import StoredRun
from egglob.results.store.schema import FILE_NAME
from egglob.stages import Schedule
from egglob.tools.commands import egglob_command
from egglob.tools.entry_options import ClockChoice, warn_of_unread
from egglob.tools.practice import practice_plan
from egglob.tools.regression.difference import compare_sides
from egglob.tools.regression.side import Side
from egglob.tools.regression.stored_sides import run_side

log = logging.getLogger(__name__)

_SHORT = 12  # characters of a hash, which name its version in the run
_FURTHEST = 5
_LEAST_BEHIND = 0.5  # points; less is the clock's noise


@dataclass(frozen=True)
class History:
    #: Oldest first: `commit`, `subject`, `score`, `conclusion`, `date`, `failures` and `change`.
    commits: pd.DataFrame
    #: Furthest first: `puzzle`, `grid`, `score`, `best`, `behind` and `best_commit`.
    furthest: pd.DataFrame
    folder: Path  # the run that holds every version played
    chart: Path

    def __str__(self) -> str:
        commits = self.commits.assign(
            commit=self.commits["commit"].str[:_SHORT],
            subject=[shorten(subject, 50) for subject in self.commits["subject"]],
        )
        columns = ["commit", "date", "subject", "score", "failures", "change", "conclusion"]
        parts = [as_text(display(commits[columns], Nouns()))]
        if len(worst := self.furthest.head(_FURTHEST)):
            worst = worst.assign(grid=[shorten(grid, GRID_SHOWN) for grid in worst["grid"]])
            table = as_text(display(worst, Nouns()))
            parts.append(f"Where the newest is furthest from the best of any version:\n{table}")
            target = (self.folder, worst["best_commit"].iloc[0], worst["puzzle"].iloc[0])
            parts.append(f"To see a best answer:\n  {egglob_command('explain', *target)}")
        return "\n".join(parts)


def play_history(
    entry: Path,
    last: int | None,
    contest: Path | None,
    game: str | None,
    params: Mapping[str, object],
    options: RunOptions,
    clock: ClockChoice,
) -> History:
    if last is not None and last < 1:
        raise InputError(f"--last must be 1 or more, not {last}")
    entry, revision = split_revision(entry) or (entry, "HEAD")
    commits = commits_of(entry, revision, last)
    plan = practice_plan(contest, game, commits[-1].name)
    plan = replace(plan, rules=clock.announced_for(plan.rules))
    versions = {c.hash[:_SHORT]: with_params(_version(c, plan), params) for c in commits}
    newest = versions[commits[-1].hash[:_SHORT]]
    warn_of_unread(newest, params)
    if revision == "HEAD":
        _note_uncommitted(entry, newest, plan)
    folder = _folder_for(entry, plan, params)
    entries = _finished_in(folder) | versions
    named = tuple(replace(entry, name=name, key=f"name:{name}") for name, entry in entries.items())
    # A version plays every puzzle whenever it comes, as in a comparison.
    sequences = tuple(replace(sequence, final=False) for sequence in plan.sequences)
    plan = replace(plan, name=f"History of {entry}", entries=named, sequences=sequences)
    standings = advance(replace(plan, schedule=Schedule()), folder, options)
    tables = (_steps(commits, standings), _furthest(commits[-1], standings))
    return History(*tables, folder, folder / "history.png")


def _version(commit: Commit, plan: Plan) -> Entry:
    try:
        return read_entry(Path(commit.name), game_named(plan.game))
    except InputError as error:
        return refused_entry(Path(commit.name), error)


def _note_uncommitted(entry: Path, newest: Entry, plan: Plan) -> None:
    try:
        differs = read_entry(entry, game_named(plan.game)).source.files != newest.source.files
    except InputError:
        return
    if differs:
        log.info("%s differs from its last commit, and only commits are played", entry)


def _folder_for(entry: Path, plan: Plan, params: Mapping[str, object]) -> Path:
    puzzles = [[part.name, [p.digest for p in part.puzzles]] for part in plan.sequences]
    given = {name: str(value) for name, value in params.items()}
    key = [os.path.realpath(entry), plan.game, asdict(plan.rules), puzzles, given]
    key += [counter_version()] if plan.rules.is_counted else []
    if plan.schedule.closes:  # a run of results format 5 has that close, and could not reopen
        key.append("without its close")
    return cache_folder() / "history" / digest_of(key)[:16]


def _finished_in(folder: Path) -> dict[str, Entry]:
    """The versions played before. They stay in the run, so that their best scores stay known."""
    if not (folder / FILE_NAME).exists():
        return {}
    run = StoredRun(folder)
    done = Standings([run]).leaderboard.query("status != 'incomplete'")
    return {name: run.entry(name) for name in done["entry"]}


def _steps(commits: list[Commit], standings: Standings) -> pd.DataFrame:
    """Compare each commit with the last before it that passed enough of the same puzzles."""
    totals = {row["entry"]: row for row in records(standings.leaderboard)}
    rows: list[tuple[object, ...]] = []
    built: list[Side] = []
    for commit in commits:
        name, conclusion, change = commit.hash[:_SHORT], "new_failure", None
        if totals[name]["status"] != Verdict.BUILD_ERROR:
            side = run_side(standings.runs[0], name)
            conclusion, change = _step(built, side)
            built.append(side)
        outcome = (totals[name]["score"], conclusion, commit.date, totals[name]["failures"], change)
        rows.append((commit.hash, commit.subject, *outcome))
    columns = ["commit", "subject", "score", "conclusion", "date", "failures", "change"]
    return pd.DataFrame(rows, columns=columns).astype({"score": float, "change": float})


def _step(earlier: list[Side], side: Side) -> tuple[str, float | None]:
    step: tuple[str, float | None] = ("first", None)
    for before in reversed(earlier):
        found = compare_sides(before, side)
        step = (found.conclusion, found.change)
        if found.conclusion != "too_few" or (before.rows["verdict"] == Verdict.OK).all():
            break
    return step


def _furthest(newest: Commit, standings: Standings) -> pd.DataFrame:
    rows = standings.rows.dropna(subset="score")
    best = best_of_each(rows).rename(columns={"score": "best", "entry": "best_commit"})
    table = rows.loc[rows["entry"] == newest.hash[:_SHORT], ["puzzle", "grid", "score"]]
    table = table.merge(best[["puzzle", "best", "best_commit"]])
    table.insert(4, "behind", table["best"] - table["score"])
    return table[table["behind"] >= _LEAST_BEHIND].sort_values(
        "behind", ascending=False, ignore_index=True
    )
