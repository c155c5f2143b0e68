"""What the server shows. The judge computes it, so that a request costs little."""

import contextlib
import json
import logging
import secrets
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from egglob.games.registry import nouns_of
from egglob.model import digest_of
from egglob.output.files import zipped
from egglob.output.tables import records
from egglob.results.standings import Standings
from egglob.results.store import turns
from egglob.results.store.reader import StoredRun
from egglob.results.store.writer import store_leaderboard
from egglob.results.tally import RunningTally
from egglob.serve.leaders import LeaderHistory
from egglob_reports.anonymity import is_anonymous
from egglob_reports.export import contest_files
from egglob_reports.kit import first_steps, kit_files
from egglob_reports.outline import Outline
from egglob_reports.private_view import Author, PrivateView
from egglob_reports.report import make_report
from egglob_reports.sequence_file import COMMITMENTS, as_checksums
from egglob_reports.statement import as_html, statement_of
from egglob_reports.templates import macros
from egglob_reports.view import BestScores, View

log = logging.getLogger(__name__)

PAGES = (Path(__file__).with_name("pages"),)


@dataclass(frozen=True, slots=True)
class Edition:
    """What stays the same until the run is next advanced."""

    mark: str  # unique
    outline: Outline
    statement: str  # as HTML
    first_steps: str  # as HTML
    starter: str  # the ending of one that the game has, or ""
    game: str  # for `--game`, beside the unpacked puzzles.zip; or "" if that lacks it
    downloads: Mapping[str, bytes]
    report: bytes  # its page, once the puzzles are released


class Snapshot(NamedTuple):
    mark: str  # unique, so that a page can tell when it is out of date
    edition: Edition
    scores_mark: str  # changes whenever a finished result may have changed
    last_finished: int  # the highest `finished` among the uploads that it includes
    leaderboard: bytes  # as JSON
    standings: str  # as HTML
    best: BestScores
    best_mark: str  # changes with `best`
    authors: Mapping[str, Author]  # by key


def read_view(folder: Path, anonymous: bool, running: RunningTally | None = None) -> PrivateView:
    run = StoredRun(folder)
    nouns = nouns_of(run.game)
    return PrivateView(Standings([run], anonymous=anonymous, nouns=nouns, running=running))


class Publisher:
    """Makes snapshots. Recreate it after the run is advanced."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self._folder, self._database, self._leaders = folder, database, LeaderHistory()
        self._tally = RunningTally()
        self._edition: Edition | None = None

    def snapshot(self) -> Snapshot:
        view = read_view(self._folder, is_anonymous(self._folder), self._tally)
        self._edition = self._edition or _edition_of(view)
        with contextlib.suppress(sqlite3.OperationalError):  # a full disk must not stop the page
            store_leaderboard(self._database, view.places)
        board, best = records(view.leaderboard), view.best_scores()
        ranked = [row for row in board if row["rank"]]
        chart = self._leaders.chart(view)
        return Snapshot(
            mark=secrets.token_hex(8),
            edition=self._edition,
            scores_mark=self._edition.mark + view.field_mark,
            last_finished=turns.last_finished(self._database),
            leaderboard=json.dumps(board, separators=(",", ":")).encode(),
            standings=macros("standings.html", PAGES).section(view, ranked, chart),
            best=best,
            best_mark=digest_of(best),
            authors={author.key: author for author in view.authors() if author.id},
        )


def _edition_of(view: View) -> Edition:
    game, game_files = view.game.ref.in_a_contest
    return Edition(
        mark=secrets.token_hex(8),
        outline=view.outline(),
        statement=as_html(statement_of(view)),
        first_steps=as_html(first_steps(view)),
        starter=view.game.first_starter(),
        game=game.replace("./", "public/") if view.puzzles or not game_files else "",
        downloads=_downloads(view),
        report=_report(view) if view.is_released else b"",
    )


def _downloads(view: View) -> dict[str, bytes]:
    downloads = {"kit.zip": zipped(kit_files(view))}
    if view.puzzles:
        files = contest_files(view, {})
        for puzzle in {puzzle.attachment: puzzle for puzzle in view.puzzles.values()}.values():
            files |= view.game.bundled_files_of(puzzle)
        downloads["puzzles.zip"] = zipped(files)
    commitments = view.commitments()
    return downloads | ({COMMITMENTS: as_checksums(commitments)} if len(commitments) else {})


def _report(view: View) -> bytes:
    try:
        return make_report(view.without_own_text())[0]
    except Exception as error:  # a game's drawing must not hold back the results
        log.warning("the site has no report, and `egglob report` will say more: %r", error)
        return b""
