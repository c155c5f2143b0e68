"""All that the public may see, worked out by the judge so that a reader costs next to nothing."""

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
from egglob.output.files import zipped
from egglob.output.tables import records
from egglob.results.standings import Standings
from egglob.results.store.reader import StoredRun
from egglob.results.store.uploads import Uploads
from egglob.results.store.writer import note_places
from egglob.serve.leaders import Leaders
from egglob_reports.anonymity import is_anonymous
from egglob_reports.export import contest_files
from egglob_reports.sequence_file import COMMITMENTS, as_checksums
from egglob_reports.templates import template
from egglob_reports.view import Row, View

PUZZLES = "puzzles.zip"


@dataclass(frozen=True, slots=True)
class Snapshot:
    mark: str  # by which a page knows that there is a newer one
    name: str
    opens: str | None
    closes: str | None
    has_closed: bool  # and its queue is finished, and any final played
    anonymous: bool
    last_turn: int  # of the uploads that it takes in
    leaderboard: bytes  # as JSON
    places: Mapping[str, Row]  # the same, by what the public calls each entry
    standings: str  # as HTML
    rules: str  # likewise
    downloads: Mapping[str, bytes]


def live_template(name: str) -> jinja2.Template:
    return template(name, (Path(__file__).with_name("pages"),))


def standings_of(folder: Path, anonymous: bool) -> Standings:
    run = StoredRun(folder)
    return Standings([run], anonymous=anonymous, nouns=nouns_of(run.game))


class Publisher:
    """It is good until the run is next brought in line with its contest file."""

    def __init__(self, folder: Path, uploads: Uploads) -> None:
        self._folder, self._uploads, self._leaders = folder, uploads, Leaders()
        self._downloads: dict[str, bytes] | None = None

    def snapshot(self, has_closed: bool) -> Snapshot:
        standings = standings_of(self._folder, is_anonymous(self._folder))
        view = View(standings, has_closed)
        if self._downloads is None:
            self._downloads = _downloads(view)
        rows = records(view.leaderboard)
        with contextlib.suppress(sqlite3.OperationalError):  # a full disk must not stop the page
            note_places(self._uploads.database, standings.places)
        parts: Any = live_template("public.html").module
        return Snapshot(
            secrets.token_hex(8),
            *(view.name, view.opens, view.closes, has_closed, view.anonymous),
            self._uploads.last_turn_done(),
            json.dumps(rows, separators=(",", ":")).encode(),
            {row["entry"]: row for row in rows},
            parts.standings(view, self._leaders.chart(view)),
            parts.rules(view, self._downloads),
            self._downloads,
        )


def _downloads(view: View) -> dict[str, bytes]:
    downloads = {PUZZLES: zipped(contest_files(view, {}))} if view.puzzles else {}
    commitments = view.commitments()
    return downloads | ({COMMITMENTS: as_checksums(commitments)} if len(commitments) else {})
