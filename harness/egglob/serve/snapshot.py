"""Snapshots of the public view. The judge computes them, so that a request costs little."""

import contextlib
import json
import secrets
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from egglob.games.registry import nouns_of
from egglob.lifecycle.turn import MAX_TIMEOUTS
from egglob.output.files import zipped
from egglob.output.tables import records
from egglob.results.standings import Standings
from egglob.results.store import turns
from egglob.results.store.reader import StoredRun
from egglob.results.store.writer import store_leaderboard
from egglob.results.tally import RunningTally
from egglob.serve.leaders import LeaderHistory
from egglob.stages import Schedule, Stage
from egglob_reports.anonymity import is_anonymous
from egglob_reports.export import contest_files
from egglob_reports.sequence_file import COMMITMENTS, as_checksums
from egglob_reports.templates import template
from egglob_reports.view import Row, View

PUZZLES = "puzzles.zip"


@dataclass(frozen=True, slots=True)
class Snapshot:
    mark: str  # unique, so that a page can tell when it is out of date
    name: str
    schedule: Schedule
    stage: Stage
    in_final: bool
    anonymous: bool
    shows_values: bool
    edition: str  # changes whenever a finished result may have changed
    last_finished: int  # the highest `finished` among the uploads that it includes
    leaderboard: bytes  # as JSON
    standings: str  # as HTML
    rules: str  # as HTML
    downloads: Mapping[str, bytes]
    own_rows: Mapping[str, Row]  # each person's private leaderboard row, by key


def live_template(name: str) -> jinja2.Template:
    return template(name, (Path(__file__).with_name("pages"),))


def read_view(folder: Path, anonymous: bool, running: RunningTally | None = None) -> View:
    run = StoredRun(folder)
    return View(Standings([run], anonymous=anonymous, nouns=nouns_of(run.game), running=running))


class Publisher:
    """Makes snapshots. Recreate it after the run is advanced."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self._folder, self._database, self._leaders = folder, database, LeaderHistory()
        self._edition, self._tally = secrets.token_hex(8), RunningTally()
        self._downloads: dict[str, bytes] | None = None

    def snapshot(self) -> Snapshot:
        view = read_view(self._folder, is_anonymous(self._folder), self._tally)
        if self._downloads is None:
            self._downloads = _downloads(view)
        with contextlib.suppress(sqlite3.OperationalError):  # a full disk must not stop the page
            store_leaderboard(self._database, view.places)
        parts: Any = live_template("public.html").module
        chart = self._leaders.chart(view)
        return Snapshot(
            mark=secrets.token_hex(8),
            name=view.name,
            schedule=view.schedule,
            stage=view.stage,
            in_final=view.in_final,
            anonymous=view.anonymous,
            shows_values="value" not in view.nouns.hidden,
            edition=self._edition + view.field_mark,
            last_finished=turns.last_finished(self._database),
            leaderboard=json.dumps(records(view.leaderboard), separators=(",", ":")).encode(),
            standings=parts.standings(view, view.standings_table(), chart, self._downloads),
            rules=parts.rules(view, self._downloads, MAX_TIMEOUTS),
            downloads=self._downloads,
            own_rows=view.rows_by_key(),
        )


def _downloads(view: View) -> dict[str, bytes]:
    files = contest_files(view, {})
    for puzzle in {puzzle.attachment: puzzle for puzzle in view.puzzles.values()}.values():
        files |= view.game.bundled_files_of(puzzle)
    downloads = {PUZZLES: zipped(files)} if view.puzzles else {}
    commitments = view.commitments()
    return downloads | ({COMMITMENTS: as_checksums(commitments)} if len(commitments) else {})
