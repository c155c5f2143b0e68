"""Read what has happened in a run: who took part, and what was decided and replayed."""

import json
from dataclasses import replace
from datetime import datetime

import pandas as pd

from egglob.model import Announcement, Rules
from egglob.results.store import schema
from egglob.results.store.connection import ResultsFile
from egglob.results.store.state import (
    StoredCompetitor,
    StoredRuling,
    read_competitors,
    read_rulings,
)
from egglob.results.store.uploads import PRACTICE_VERSIONS, REJECTION, Upload, Uploads
from egglob.ruling import Ruling


class Events:
    def __init__(self, file: ResultsFile) -> None:
        self._file = file

    def competitors(self) -> list[StoredCompetitor]:
        with self._file.connection() as database:
            return sorted(read_competitors(database), key=lambda competitor: competitor.name)

    def ids(self) -> dict[str, str]:
        """Each competitor's id, by name. It is "" without a roster."""
        return dict(self._file.rows("SELECT name, roster_id FROM competitors"))

    def has_tokens(self) -> bool:
        return bool(self._file.rows("SELECT 1 FROM tokens LIMIT 1"))

    def uploads(self) -> list[Upload]:
        with self._file.connection() as database:
            return Uploads(database).all()

    def practice_versions(self) -> set[int]:
        return {version for (version,) in self._file.rows(PRACTICE_VERSIONS)}

    def queue(self) -> list[Upload]:
        with self._file.connection() as database:
            return Uploads(database).waiting()

    def unjudged(self) -> list[Upload]:
        with self._file.connection() as database:
            return Uploads(database).unjudged()

    def unfinished_plays(self) -> list[tuple[str, str, int, int, str]]:
        """The last sitting's unfinished plays: entry, sequence, attempts, puzzles and start."""
        return self._file.rows(
            """
            SELECT name, sequence,
                (SELECT count(*) FROM attempts WHERE entry = plays.entry AND heat = heats.id) done,
                (SELECT count(*) FROM puzzles WHERE in_contest AND sequence = plays.sequence) due,
                started
            FROM sittings JOIN heats ON sitting = sittings.id JOIN plays ON heat = heats.id
            JOIN entries ON entries.id = entry JOIN competitors ON competitors.id = competitor
            WHERE sitting = (SELECT max(id) FROM sittings) AND in_contest AND done < due"""
        )

    def versions(self) -> pd.DataFrame:
        """Each upload that has counted, and each other entry in the contest, in order of time."""
        return self._file.frame(
            f"""
            SELECT name AS entry, uploads.entry AS version, received AS since
            FROM uploads JOIN competitors ON competitors.id = competitor
            WHERE outcome = 'ok' AND {REJECTION} IS NULL AND NOT (practice OR overrides_uploads)
            UNION ALL
            SELECT name, version, min(started) FROM competitors JOIN plays ON entry = version
            JOIN heats ON heats.id = heat JOIN sittings ON sittings.id = sitting
            WHERE upload IS NULL GROUP BY competitors.id
            ORDER BY since"""
        )

    def amendments(self) -> pd.DataFrame:
        table = self._file.frame("SELECT * FROM amendments ORDER BY id")
        return table.assign(changes=[" ".join(json.loads(text)) for text in table["changes"]])

    def announcements(self) -> list[Announcement]:
        """Every announcement, even those whose time has not come."""
        rows = self._file.rows("SELECT at, text FROM announcements")
        return [Announcement(datetime.fromisoformat(at), text) for at, text in rows]

    def rulings(self) -> list[StoredRuling]:
        with self._file.connection() as database:
            return read_rulings(database)

    def rulings_on_people(self) -> list[tuple[str, Ruling]]:
        """Each standing ruling that bears on someone's score, with their name."""
        scoring = (r for r in self.rulings() if r.ruling.kind in ("adjust", "disqualify"))
        standing = (r for r in scoring if not (r.withdrawn or r.ruling.removed))
        return [(r.name, replace(r.ruling, entry=r.name)) for r in standing if r.name]

    def last_leaderboards(self, final: bool) -> list[schema.Ranks]:
        """The last two leaderboards of the final, or of the rest. The newer is first."""
        query = "SELECT places FROM leaderboards WHERE final = ? ORDER BY id DESC LIMIT 2"
        rows = self._file.rows(query, final)
        return [json.loads(places) for (places,) in rows]

    def attempts_at(self, entry: str, puzzle: int) -> pd.DataFrame:
        """An entry's attempts at every puzzle of this stage that had this number, oldest first."""
        return self._file.frame(
            f"""
            SELECT plays.heat, started, puzzles.sequence, verdict, word_points,
                counts AND entries.id = version AS counts,
                CASE WHEN NOT puzzles.in_contest THEN 'its sequence was changed or removed'
                    WHEN entries.id IN ({PRACTICE_VERSIONS}) THEN 'it was practice'
                    WHEN entries.id != version THEN 'the entry was changed'
                    WHEN NOT counts THEN 'it was replayed, or the rules were amended'
                    ELSE '' END AS superseded
            FROM competitors JOIN entries ON competitor = competitors.id
            JOIN plays ON plays.entry = entries.id
            JOIN attempts ON attempts.entry = entries.id AND attempts.heat = plays.heat
            JOIN puzzles ON puzzles.id = puzzle JOIN heats ON heats.id = plays.heat
            JOIN sittings ON sittings.id = sitting
            WHERE name = ?1 AND number = ?2 AND final = coalesce(
                (SELECT final FROM puzzles WHERE in_contest AND number = ?2), final)
            ORDER BY plays.heat""",
            entry,
            puzzle,
        )

    def rules_of(self, heat: int) -> Rules:
        [(rules,)] = self._file.rows(
            "SELECT rules FROM heats JOIN sittings ON sittings.id = sitting WHERE heats.id = ?",
            heat,
        )
        return schema.unpack_rules(rules)

    def replays(self) -> pd.DataFrame:
        """How often each entry has been replayed, in the sequence that it replayed most."""
        return self._file.frame(
            f"""
            WITH lengths AS (
                SELECT sequence, count(*) AS length FROM puzzles WHERE in_contest GROUP BY 1),
            finished AS (
                SELECT entry, sequence FROM attempts JOIN puzzles ON id = puzzle
                JOIN lengths USING (sequence) WHERE in_contest
                GROUP BY entry, heat HAVING sum({schema.SETTLED}) = length)
            SELECT name AS entry, max(times) - 1 AS replays
            FROM (SELECT entry, count(*) AS times FROM finished GROUP BY entry, sequence)
            JOIN entries ON entries.id = entry AND in_contest
            JOIN competitors ON competitors.id = competitor GROUP BY competitor"""
        )
