"""The stored state of a run's contest, and the records that describe changes to it."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from egglob.competitor import Competitor
from egglob.model import GameRef, PuzzleSequence, Rules
from egglob.results.store import schema
from egglob.results.store.uploads import REJECTION
from egglob.ruling import Ruling


@dataclass(frozen=True, slots=True)
class Edition:
    """One version of a sequence. One that is taken out stays stored, and can come back."""

    name: str
    in_contest: bool
    final: bool
    secret: bool
    ids: tuple[int, ...]  # of its puzzles
    numbers: tuple[int, ...]
    grids: tuple[str, ...]
    digests: tuple[str, ...]
    names: tuple[str, ...]
    sizes: tuple[int, ...]
    best_known: tuple[float | None, ...]


@dataclass(frozen=True, slots=True)
class StoredCompetitor(Competitor):
    label: str = ""  # for anonymous output
    digest: str | None = None  # of their entry in the contest
    has_upload: bool = False  # that counts
    is_ruled_on: bool = False  # now or ever
    listed: bool = False  # one who has left is listed only while disqualified
    took_part: bool = False  # not if they are only on the roster
    absence: str = "missing"  # their status if they have no entry; or what became of their upload


@dataclass(frozen=True, slots=True)
class StoredRuling:
    ruling: Ruling  # as it was made
    written: str  # what the contest file calls its competitor
    grid: str | None  # of a void puzzle
    id: int = 0
    made: str = ""
    withdrawn: str | None = None
    name: str | None = None  # its competitor's, today


@dataclass(frozen=True, slots=True)
class RunState:
    game: GameRef
    rules: Rules
    has_roster: bool
    editions: Sequence[Edition]  # those in the contest first, and then the newest
    competitors: Mapping[str, StoredCompetitor]  # by key
    rulings: Sequence[StoredRuling]  # that stand
    senders: Mapping[str, str]  # the sender's key, by upload id


@dataclass(frozen=True, slots=True)
class SequenceChange:
    sequence: PuzzleSequence
    kept: Edition | None  # of the same puzzles, so that its attempts count
    replaced: Edition | None  # the edition that had its name, if none is kept


@dataclass(frozen=True, slots=True)
class Changes:
    before: RunState
    outdates_plays: bool  # the new rules need everything played again
    sequences: Sequence[SequenceChange]  # all of the plan's; or none, if its puzzles are as stored
    dropped: Sequence[str]  # the names of sequences
    secrecy: Sequence[PuzzleSequence]  # that become secret, or cease to be
    rekeyed: Mapping[str, str]  # the old key, by the new, of each who keeps their label
    inherited: Mapping[str, str]  # the old key, by the new, where only results are passed on
    former: Mapping[str, str]  # the names of those who have left, by key
    arrived: Sequence[str]  # the names of new and changed entries
    withdrawn: Sequence[str]
    rulings_kept: Sequence[StoredRuling]
    rulings_made: Sequence[StoredRuling]
    rulings_withdrawn: Sequence[StoredRuling]


def read_run_state(database: sqlite3.Connection) -> RunState:
    [(rules, has_roster)] = database.execute("SELECT rules, gradebook NOT NULL FROM contest")
    game = schema.read_game(database)
    puzzles = database.execute(
        "SELECT edition, sequence, in_contest, final, secret, id, number, grid, digest,"
        " puzzle_name, dimension, best_known FROM puzzles"
        " ORDER BY in_contest DESC, edition DESC, id"
    )
    editions = [
        Edition(*facts, *zip(*(row[5:] for row in rows), strict=True))
        for (_, *facts), rows in groupby(puzzles, key=lambda row: row[:5])
    ]
    standing = [ruling for ruling in read_rulings(database) if not ruling.withdrawn]
    competitors = {competitor.key: competitor for competitor in read_competitors(database)}
    sent = "SELECT uploads.id, key FROM uploads JOIN competitors ON competitors.id = competitor"
    senders, rules = dict(database.execute(sent)), schema.unpack_rules(rules)
    return RunState(game, rules, has_roster, editions, competitors, standing, senders)


def read_competitors(database: sqlite3.Connection) -> list[StoredCompetitor]:
    rows = database.execute(
        f"""
        SELECT key, name, roster_id, path, public_name, NULL, label, digest, upload NOT NULL,
            is_out NOT NULL, listed OR is_out IS TRUE,
            version NOT NULL AND (in_contest OR is_out OR NOT listed) IS TRUE,
            coalesce((SELECT iif({REJECTION} NOT NULL, 'rejected', coalesce(outcome, 'queued'))
                FROM uploads WHERE competitor = competitors.id
                    AND NOT practice AND listed AND digest IS NULL
                ORDER BY state NOT IN ('queued', 'playing'), number DESC), 'missing')
        FROM competitors LEFT JOIN entries ON entries.competitor = competitors.id AND in_contest
        LEFT JOIN (SELECT competitor, max(kind = 'disqualify' AND withdrawn IS NULL) AS is_out
            FROM rulings GROUP BY 1) AS ruled ON ruled.competitor = competitors.id
        ORDER BY competitors.id"""
    )
    return [StoredCompetitor(*row) for row in rows]


def read_rulings(database: sqlite3.Connection) -> list[StoredRuling]:
    """Every ruling, even one that was taken out."""
    rows = database.execute(
        """
        SELECT kind, reason, puzzle, rulings.name, points, percent, removed, key, rulings.upload,
            written, grid, rulings.id, made, withdrawn, competitors.name, until
        FROM rulings LEFT JOIN competitors ON competitors.id = competitor ORDER BY rulings.id"""
    )
    return [
        StoredRuling(
            replace(Ruling(*row[:9]), until=until and datetime.fromisoformat(until)), *row[9:]
        )
        for *row, until in rows
    ]


@dataclass(frozen=True, slots=True)
class Secrecy:
    """What a run has recorded of its secrets, in every edition of its sequences."""

    public_grids: frozenset[str]  # of the current editions
    secret_grids: frozenset[str]  # of any edition, except the public grids
    disclosed_grids: frozenset[str]  # whose secrecy has ended at some time
    released_grids: frozenset[str]  # that are public for good, with their answers
    released_digests: frozenset[str]


def read_secrecy(database: sqlite3.Connection) -> Secrecy:
    public = "SELECT grid FROM puzzles WHERE in_contest AND NOT secret"
    queries = (
        public,
        f"SELECT grid FROM puzzles WHERE secret EXCEPT {public}",
        "SELECT grid FROM puzzles WHERE disclosed",
        "SELECT grid FROM puzzles WHERE released",
        "SELECT digest FROM puzzles WHERE released",
    )
    return Secrecy(*(frozenset(text for (text,) in database.execute(query)) for query in queries))
