"""Store heats as they are played, so that a run can resume after any interruption."""

import json
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import asdict

from egglob.model import Attempt, Entry, PuzzleSequence, Rules, Setup, Verdict
from egglob.results.row import facts_of
from egglob.results.store import schema
from egglob.results.store.entries import version_of
from egglob.results.store.plays import Plays
from egglob.results.store.schema import Ranks, insert, insert_all, now, transaction

_BATCH_S = 0.1  # a commit for each quick attempt would cost more than the attempt


class Writer:
    """Stores heats and their attempts, from one thread at a time. `reason` is the sitting's."""

    def __init__(self, database: sqlite3.Connection, rules: Rules, reason: str = "") -> None:
        self._database, self._rules = database, rules
        self._ids: dict[str, int] = {}  # of the versions that play, by their competitors' keys
        self._sitting_row = {"rules": schema.pack_rules(rules), "reason": reason}
        self._sitting: int | None = None
        self._puzzles = dict(database.execute("SELECT number, id FROM puzzles WHERE in_contest"))
        self._setups: dict[Setup, int] = {}
        self._unsaved: list[tuple[int, Entry, Attempt]] = []
        self._save_at = 0.0

    def start_heat(self, entries: Sequence[Entry], sequence: PuzzleSequence) -> int:
        """Store a heat, and return its number. An earlier play counts until `end_heat`."""
        with transaction(self._database) as database:
            if self._sitting is None:
                self._sitting = insert(database, "sittings", started=now(), **self._sitting_row)
            self._ids |= {entry.key: version_of(database, entry) for entry in entries}
            heat = insert(database, "heats", sitting=self._sitting)
            self._delete_failed_builds(entries, sequence)
            for entry in entries:
                play = {"entry": self._ids[entry.key], "heat": heat, "sequence": sequence.name}
                insert(database, "plays", counts=False, **play)
            Plays(database, self._rules, [sequence], heat).recount()
        return heat

    def add(self, heat: int, entry: Entry, attempt: Attempt) -> None:
        """Store an attempt. Soon after a save, it is buffered until the next."""
        self._unsaved.append((heat, entry, attempt))
        if time.monotonic() >= self._save_at:
            self.save()

    def save(self) -> None:
        attempts, self._unsaved = self._unsaved, []
        if attempts:
            with transaction(self._database):
                self._insert_attempts(attempts)
        self._save_at = time.monotonic() + _BATCH_S

    def end_heat(
        self, heat: int, last: Sequence[tuple[Entry, Attempt]], sequence: PuzzleSequence
    ) -> list[Entry]:
        """Add each entry's last attempt and count the replays, all at once.

        Returns the entries whose replay fell short.
        """
        self.save()
        with transaction(self._database):
            self._insert_attempts([(heat, entry, attempt) for entry, attempt in last])
            counted = Plays(self._database, self._rules, [sequence], heat).recount()
        return [entry for entry, _ in last if counted[self._ids[entry.key]] != heat]

    def _insert_attempts(self, attempts: Sequence[tuple[int, Entry, Attempt]]) -> None:
        facts, evidence, build_errors = [], [], {}
        for heat, entry, attempt in attempts:
            version = self._ids[entry.key]
            key = {"entry": version, "heat": heat, "puzzle": self._puzzles[attempt.puzzle]}
            row = facts_of(attempt)
            if attempt.finding.verdict is Verdict.BUILD_ERROR:
                build_errors[version], row["detail"] = row["detail"], ""
            facts.append({**row, **key, "setup": self._setup_id(attempt.setup)})
            answer = attempt.given and schema.pack_answer(attempt.given)
            evidence.append({**key, "answer": answer, "log": attempt.log})
        insert_all(self._database, "attempts", facts)
        insert_all(self._database, "evidence", evidence)
        self._database.executemany(
            "UPDATE entries SET build_error = ?2 WHERE id = ?1", build_errors.items()
        )

    def _delete_failed_builds(self, entries: Sequence[Entry], sequence: PuzzleSequence) -> None:
        """Delete the plays that failed to build, since each run tries again and would add more."""
        failed = (
            "DELETE FROM plays WHERE entry = ? AND sequence = ? AND EXISTS (SELECT 1 FROM attempts"
            " WHERE (entry, heat) = (plays.entry, plays.heat) AND verdict = 'build_error')"
        )
        plays = [(self._ids[entry.key], sequence.name) for entry in entries]
        if self._database.executemany(failed, plays).rowcount:
            self._database.execute(
                "DELETE FROM heats WHERE sitting != ? AND id NOT IN (SELECT heat FROM plays)",
                [self._sitting],
            )
            self._database.execute(
                "DELETE FROM sittings WHERE id NOT IN (SELECT sitting FROM heats)"
            )

    def _setup_id(self, setup: Setup) -> int:
        if setup not in self._setups:
            database, fields = self._database, asdict(setup)
            same = " AND ".join(f"{column} = :{column}" for column in fields)
            found = database.execute(f"SELECT id FROM setups WHERE {same}", fields).fetchone()
            self._setups[setup] = (
                found[0] if found else insert(database, "setups", first_used=now(), **fields)
            )
        return self._setups[setup]


def store_leaderboard(database: sqlite3.Connection, places: Ranks) -> None:
    """Store a leaderboard, unless it equals the last one."""
    text = json.dumps(places, sort_keys=True)
    [(final,)] = database.execute(f"SELECT {schema.IN_FINAL}")
    last = "SELECT places FROM leaderboards WHERE final = ? ORDER BY id DESC LIMIT 1"
    if database.execute(last, [final]).fetchone() != (text,):
        with transaction(database):
            insert(database, "leaderboards", places=text, final=final)
