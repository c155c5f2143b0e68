"""What a run holds of its contest, and the changes that would bring it in line with a plan."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from egglob.competitor import Competitor
from egglob.model import PuzzleSequence, Rules, Ruling
from egglob.results.store import schema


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


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredCompetitor(Competitor):
    digest: str | None  # of their entry in the contest
    has_upload: bool  # that counts
    is_ruled_on: bool  # now or ever


@dataclass(frozen=True, slots=True)
class StoredRuling:
    ruling: Ruling
    written: str  # what the contest file calls its competitor
    grid: str | None  # of a void puzzle
    id: int = 0  # once it is stored


@dataclass(frozen=True, slots=True)
class State:
    game: str
    rules: Rules
    has_roster: bool
    editions: Sequence[Edition]  # those in the contest first, and then the newest
    competitors: Mapping[str, StoredCompetitor]  # by key
    rulings: Sequence[StoredRuling]  # that stand


@dataclass(frozen=True, slots=True)
class SequenceChange:
    sequence: PuzzleSequence
    kept: Edition | None  # of the same puzzles, so that its attempts count
    replaced: Edition | None  # or else the one that had its name


@dataclass(frozen=True, slots=True)
class Changes:
    before: State
    outdates_plays: bool  # by its rules
    sequences: Sequence[SequenceChange]  # all of the plan's; or none, if its puzzles are as stored
    dropped: Sequence[str]  # the names of sequences
    secrecy: Sequence[PuzzleSequence]  # that become secret, or cease to be
    rekeyed: Mapping[str, str]  # the old key, by the new, of each who keeps their label
    inherited: Mapping[str, str]  # likewise, where only the results of their code pass on
    former: Mapping[str, str]  # the names of those who have left, by key
    arrived: Sequence[str]  # the names of new and changed entries
    withdrawn: Sequence[str]
    rulings_kept: Sequence[StoredRuling]
    rulings_made: Sequence[StoredRuling]
    rulings_withdrawn: Sequence[StoredRuling]


def read_state(database: sqlite3.Connection) -> State:
    [(game, rules, has_roster)] = database.execute(
        "SELECT game, rules, gradebook NOT NULL FROM contest"
    )
    puzzles = database.execute(
        "SELECT edition, sequence, in_contest, final, secret, id, number, grid, digest FROM puzzles"
        " ORDER BY in_contest DESC, edition DESC, id"
    )
    editions = [
        Edition(*facts, *zip(*(row[5:] for row in rows), strict=True))
        for (_, *facts), rows in groupby(puzzles, key=lambda row: row[:5])
    ]
    rulings = [
        StoredRuling(Ruling(*terms), written, grid, number)
        for number, written, grid, *terms in database.execute(
            f"SELECT rulings.id, written, grid, {schema.RULINGS} WHERE withdrawn IS NULL"
        )
    ]
    competitors = read_competitors(database)
    return State(game, schema.unpack_rules(rules), has_roster, editions, competitors, rulings)


def read_competitors(database: sqlite3.Connection) -> dict[str, StoredCompetitor]:
    rows = database.execute(
        """
        SELECT key, name, roster_id, path, digest, upload NOT NULL,
            competitors.id IN (SELECT competitor FROM rulings WHERE competitor NOT NULL)
        FROM competitors LEFT JOIN entries ON competitor = competitors.id AND in_contest
        ORDER BY competitors.id"""
    )
    return {
        key: StoredCompetitor(key, *facts, digest=digest, has_upload=uploaded, is_ruled_on=ruled)
        for key, *facts, digest, uploaded, ruled in rows
    }
