"""`egglob history`: play each version of an entry, and see what each one did."""

import os
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from pathlib import Path

import pandas as pd

from egglob.command_line import egglob_command
from egglob.commands import wording
from egglob.commands.compare.difference import difference_of
from egglob.commands.compare.scores import Scores, scores_in_run
from egglob.entries.naming import with_params
from egglob.entries.reader import read_entry, refused_entry
from egglob.entries.revisions import Commit, commits_of, split_revision, uncommitted_files
from egglob.errors import InputError
from egglob.execution.machine import cache_folder
from egglob.execution.stopwatch import stopwatch_for
from egglob.games.interface import Game
from egglob.lifecycle.advance import advance
from egglob.model import Entry, Nouns, Plan, Verdict, digest_of
from egglob.options import HistoryRequest, Pairs, takes
from egglob.output.escaping import GRID_SHOWN, shorten
from egglob.output.tables import records
from egglob.results.scoring import best_of_each
from egglob.results.standings import Standings
from egglob.results.store.reader import StoredRun
from egglob.results.store.schema import FILE_NAME
from egglob.session import Session, warn_of_unread
from egglob.stages import Schedule
from egglob_reports import history_chart

_SHORT = 12  # characters of a hash, which name its version in the run
_EVERY_VERSION = "entry"
_LEAST_BEHIND = 0.5  # points; less is the clock's noise


@dataclass(frozen=True)
class History:
    #: Oldest first: `commit`, `subject`, `score`, `conclusion`, `date`, `failures` and `change`.
    commits: pd.DataFrame
    #: Of the newest version: `puzzle`, `grid`, `verdict`, `score`, `best`, `behind`,
    #: `best_commit`, `puzzle_name`, `value` and `best_value`.
    puzzles: pd.DataFrame
    folder: Path  # the run that holds every version played
    chart: Path
    nouns: Nouns = field(repr=False)

    @property
    def furthest(self) -> pd.DataFrame:
        """The puzzles on which the newest version is behind the best, furthest first."""
        gaps, is_exact = self.puzzles["behind"], "time_charge" in self.nouns.hidden
        behind = self.puzzles[gaps > 0 if is_exact else gaps >= _LEAST_BEHIND]
        return behind.sort_values("behind", ascending=False, ignore_index=True)

    def as_record(self) -> list[dict[str, object]]:
        return records(self.commits)

    def __str__(self) -> str:
        return render(self)


@takes(HistoryRequest)
def history(request: HistoryRequest) -> History:
    """Play the commits that changed an entry, and its uncommitted work. Each is played once.

    The chart goes to `chart`, or by default to history.png in the run's folder.
    """
    if request.chart:
        history_chart.check_replaceable(Path(request.chart))
    path, revision = split_revision(Path(request.entry)) or (Path(request.entry), "")
    commits = commits_of(path, revision or "HEAD", request.last)
    session, params = Session(request, commits[-1].name), request.params or {}
    plan, versions = session.plan, {c: _read(Path(c.name), session.game) for c in commits}
    folder = _folder_for(path, plan, params)
    chart = Path(request.chart or folder / "history.png")
    work = {} if revision else _uncommitted(path, chart, session.game)
    # A change to a hidden file, say, leaves the entry as it was.
    versions |= {c: e for c, e in work.items() if e.digest != versions[commits[-1]].digest}
    warn_of_unread([*versions.values()][-1], params)

    entries = _finished_in(folder)
    entries |= {c.hash[:_SHORT]: with_params(entry, params) for c, entry in versions.items()}
    plan = replace(
        plan,
        name=f"History of {path}",
        entries=tuple(
            # With one path, the run does not take them for copies of each other.
            replace(entry, name=name, key=f"name:{name}", path=_EVERY_VERSION)
            for name, entry in entries.items()
        ),
        # A version plays every puzzle whenever it comes, as in a comparison.
        sequences=tuple(replace(sequence, final=False) for sequence in plan.sequences),
        schedule=Schedule(),
    )
    standings = advance(plan, folder, session.run_options(plan.rules, request.jobs))
    steps = _steps([*versions], standings)
    history_chart.write_chart(steps, path.absolute().name, chart)
    puzzles = _against_the_best([*versions][-1], standings)
    return History(steps, puzzles, folder, chart, standings.nouns)


def render(found: History) -> str:
    """Each puzzle of the newest version, and then a row for each version."""
    parts = []
    values = [] if "value" in found.nouns.hidden else ["value", "best_value"]
    columns = ["puzzle", "puzzle_name", "grid", "verdict", *values, "score", "best", "behind"]
    if puzzles := records(found.puzzles[[*columns, "best_commit"]]):
        rows = [row | {"grid": shorten(row["grid"], GRID_SHOWN)} for row in puzzles]
        table = wording.table(rows, found.nouns)
        parts.append(f"The newest version, against the best of any:\n{table}")
    for row in records(found.furthest.head(1)):
        command = egglob_command("explain", found.folder, row["best_commit"], row["puzzle"])
        parts.append(wording.section("To see the best answer where it is furthest behind", command))
    columns = ["commit", "date", "subject", "score", "failures", "change", "conclusion"]
    rows = [
        row | {"commit": row["commit"][:_SHORT], "subject": shorten(row["subject"], 50)}
        for row in records(found.commits[columns])
    ]
    return wording.paragraphs([*parts, wording.table(rows)])


def _read(path: Path, game: Game) -> Entry:
    try:
        return read_entry(path, game)
    except InputError as error:
        return refused_entry(path, error)


def _uncommitted(path: Path, chart: Path, game: Game) -> dict[Commit, Entry]:
    """The entry as it is now, if git shows a change to it. Its code gives it a name.

    The chart may lie in its folder, and is no part of it.
    """
    if not (os.path.lexists(path) and uncommitted_files(path) - {chart.resolve()}):
        return {}
    entry = _read(path, game)
    files = entry.source.files
    own = {name: files[name] for name in files if path.resolve() / name != chart.resolve()}
    entry = replace(entry, source=replace(entry.source, files=own))
    name = f"work-{entry.digest}"[:_SHORT]
    return {Commit(name, date.today().isoformat(), "Uncommitted changes", str(path)): entry}


def _folder_for(entry: Path, plan: Plan, params: Pairs) -> Path:
    """The cached run of this entry's versions, on these puzzles, rules and params."""
    puzzles = [[part.name, [p.digest for p in part.puzzles]] for part in plan.sequences]
    notes = [[p.name, p.best_known] for p in plan.puzzles]
    given = {name: str(value) for name, value in (params or {}).items()}
    key = [
        os.path.realpath(entry),
        plan.game.name,
        plan.game.digest,
        asdict(plan.rules),
        puzzles,
        notes,
        given,
    ]
    key += stopwatch_for(plan.rules).versions()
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
    built: list[Scores] = []
    for commit in commits:
        name, conclusion, change = commit.hash[:_SHORT], "new_failure", None
        if totals[name]["status"] != Verdict.BUILD_ERROR:
            side = _scores_of(name, standings)
            conclusion, change = _step(built, side)
            built.append(side)
        outcome = (totals[name]["score"], conclusion, commit.date, totals[name]["failures"], change)
        rows.append((commit.hash, commit.subject, *outcome))
    columns = ["commit", "subject", "score", "conclusion", "date", "failures", "change"]
    return pd.DataFrame(rows, columns=columns).astype({"score": float, "change": float})


def _scores_of(name: str, standings: Standings) -> Scores:
    """A version's scores, which a comparison will hold against the best of all versions."""
    side = scores_in_run(standings.runs[0], name)
    if side.rules.charges_time:
        return side
    best = standings.rows[standings.rows["entry"] == name].set_index("puzzle")["best_value"]
    return replace(side, rows=side.rows.assign(best_known=side.rows["puzzle"].map(best)))


def _step(earlier: list[Scores], side: Scores) -> tuple[str, float | None]:
    step: tuple[str, float | None] = ("first", None)
    for before in reversed(earlier):
        found = difference_of(before, side)
        step = (found.conclusion, found.change)
        if found.conclusion != "too_few" or (before.rows["verdict"] == Verdict.OK).all():
            break
    return step


def _against_the_best(newest: Commit, standings: Standings) -> pd.DataFrame:
    rows = standings.rows.dropna(subset="score")
    best = best_of_each(rows)[["puzzle", "score", "entry", "value"]]
    best.columns = pd.Index(["puzzle", "best", "best_commit", "best_value"])
    own = rows[rows["entry"] == newest.hash[:_SHORT]]
    table = own[["puzzle", "grid", "verdict", "score", "puzzle_name", "value"]].merge(best)
    table["behind"] = table["best"] - table["score"]
    columns = ["puzzle", "grid", "verdict", "score", "best", "behind", "best_commit"]
    columns += ["puzzle_name", "value", "best_value"]
    return table[columns].sort_values("puzzle", ignore_index=True)
