"""Write a run's report: one page that needs nothing else, with its charts and tables beside it."""

import contextlib
import signal
from collections.abc import Callable, Iterator
from multiprocessing import Pipe, current_process, get_context
from pathlib import Path
from typing import Any, TypeVar, cast

import pandas as pd
import psutil

from egglob.errors import InputError
from egglob.execution.cores import usable_cores
from egglob.model import Nouns
from egglob.output.tables import Display, as_csv, as_markdown, display, records
from egglob.results.wording import VERDICTS
from egglob_reports.attempts import BoardSelection, attempts_of, select_boards, with_links
from egglob_reports.folder import CHART_NAMES, OFFICIAL, RESCORED, Manifest, ReportFolder
from egglob_reports.sequence_file import COMMITMENTS, as_checksums
from egglob_reports.tables import as_equation, point_sources, provenance, puzzle_files
from egglob_reports.templates import display_secret, template
from egglob_reports.view import View

_MOST_COLUMNS, _MOST_ROWS = 30, 1000  # of a table in the page; its CSV file has the rest
_TABLES = (
    *("leaderboard", "by-size", "by-sequence", "points", "rules", "entries", "puzzle-sets"),
    *("dictionaries", "machines", "results", "puzzles", "record", "secret"),
)
_FILES = [
    "leaderboard.md",
    COMMITMENTS,
    *(f"{n}.csv" for n in _TABLES),
    *(f"{n}.png" for n in CHART_NAMES),
]


T = TypeVar("T")


def report_folder(run: Path, out: Path | None = None, rescored: bool = False) -> ReportFolder:
    """Choose a report's folder. Raises InputError if what is there may not be replaced."""
    folder = ReportFolder(out or run / (RESCORED if rescored else OFFICIAL), _FILES)
    holds_official = folder.earlier and not folder.earlier.rescored
    if rescored and (holds_official or folder.path.resolve() == (run / OFFICIAL).resolve()):
        raise InputError(
            f"{folder.path} is for the official report; give a rescored one another --out"
        )
    return folder


def write_report(view: View, folder: ReportFolder) -> Path:
    """Write the report, and return its page."""
    kind = Manifest(anonymous=view.anonymous, rescored=view.rescored)
    return folder.replace(*make_report(view), kind)


def make_report(view: View) -> tuple[bytes, dict[str, bytes]]:
    """The page, and the files that go beside it. No file's name holds a user's text."""
    tables = {
        "leaderboard": view.leaderboard,
        "by-size": view.breakdown("size"),
        "by-sequence": view.breakdown("sequence"),
        "secret": view.secret_totals(),
        **provenance(view),
    }

    def read_answers() -> tuple[dict[str, pd.DataFrame], BoardSelection]:
        # Under other rules, the points do not add up to the score.
        points = {"points": point_sources(view)} if view.rules.charges_time else {}
        return points, select_boards(view)

    with in_background(read_answers) as from_answers:
        from egglob_reports.charts import draw_charts  # here, to overlap its slow import too

        charts = draw_charts(view)
        points, selection = from_answers()
    tables |= points
    commitments = view.commitments()
    page = _render_page(
        view, tables | {"commitments": commitments}, charts=charts, selection=selection
    )
    tables |= {"results": view.results(), "puzzles": view.puzzle_facts()}
    for name in ("record", "secret"):
        if tables[name].empty:
            del tables[name]
    markdown = view.standings_table()
    if view.rescored:
        markdown.notes.append(f"Rescored with {view.prices}: these are not the official results.")
    files = {f"{name}.csv": as_csv(table).encode() for name, table in tables.items()}
    files |= {"leaderboard.md": as_markdown(markdown).encode()}
    files |= {COMMITMENTS: as_checksums(commitments)} if len(commitments) else {}
    files |= {f"{chart.name}.png": chart.png for chart in charts}
    return page.encode(), files


def _render_page(view: View, tables: dict[str, pd.DataFrame], **drawn: Any) -> str:
    shown = {name: _cut_to_fit(name, table, view.nouns) for name, table in tables.items()}
    if view.puzzles_are_files:
        shown["dictionaries"] = _cut_to_fit("puzzles", puzzle_files(view), view.nouns)
    shown["leaderboard"] = with_links(view.standings_table(), view)
    shown["secret"] = display_secret(records(tables["secret"].head(_MOST_ROWS)), view.nouns)
    return template("page.html", tuple(view.game.viewer)).render(
        view=view,
        ranked=records(view.ranked),
        tables=shown,
        entry_count=len(tables["entries"]),
        equation=as_equation(tables["points"], view) if "points" in tables else "",
        attempts=attempts_of(view),
        **drawn,
    )


def _cut_to_fit(name: str, table: pd.DataFrame, nouns: Nouns) -> Display:
    part = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    part = part.replace({"status": VERDICTS})
    blank = [column for column in part if part[column].astype(str).eq("").all() and len(part)]
    shown = display(part.drop(columns=blank), nouns)
    if part.shape != table.shape:
        shown.notes.append(f"This is the start of {name}.csv, which has it all.")
    return shown


@contextlib.contextmanager
def in_background(work: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Start `work` in a forked process, and yield a function that returns its result.

    Where a fork is unsafe or fails, that function does the work itself, so it must change nothing.
    """
    has_threads = psutil.Process().num_threads() > 1  # a fork would copy their locks
    can_wait = signal.getsignal(signal.SIGCHLD) is signal.SIG_DFL
    if has_threads or not can_wait or current_process().daemon or len(usable_cores()) < 2:
        yield work
        return
    receiver, sender = Pipe(duplex=False)

    def send_result() -> None:
        receiver.close()  # so that sending fails if the parent dies
        with contextlib.suppress(BaseException):  # the parent will meet it again, and report it
            sender.send(work())

    def result() -> T:
        with contextlib.suppress(EOFError, OSError):
            return cast(T, receiver.recv())
        return work()

    child = get_context("fork").Process(target=send_result)
    with sender:
        child.start()
    try:
        yield result
    finally:
        receiver.close()
        child.kill()
        child.join()
