"""Decide which of an entry's plays of a sequence counts, and why it has one still to make."""

import functools
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from egglob.model import Entry, PuzzleSequence, Rules, Verdict
from egglob.results.store.entries import version_of
from egglob.results.store.schema import SETTLED, unpack_rules

# A play that has only just begun has no attempt yet.
_PLAYS = f"""
SELECT plays.entry, coalesce(puzzles.sequence, plays.sequence), plays.heat, counts, rules,
    count(CASE WHEN {SETTLED} THEN 1 END), min(CASE WHEN NOT {SETTLED} THEN verdict END)
FROM plays LEFT JOIN attempts USING (entry, heat) LEFT JOIN puzzles ON puzzles.id = puzzle
JOIN heats ON heats.id = plays.heat JOIN sittings ON sittings.id = sitting
WHERE coalesce(in_contest, TRUE) AND {{}} GROUP BY plays.entry, plays.heat ORDER BY plays.heat"""
_WHY_UNPLAYED = """SELECT CASE
    WHEN ?2 IN (SELECT sequence FROM plays WHERE entry = ?1) THEN 'the sequence has changed'
    WHEN EXISTS (SELECT 1 FROM plays WHERE entry = ?1) THEN 'the sequence is new to it'
    WHEN (SELECT count(*) FROM entries JOIN entries AS own USING (competitor) WHERE own.id = ?1) > 1
        THEN 'the entry has changed' ELSE 'the entry is new' END"""


@dataclass(frozen=True, slots=True)
class _StoredPlay:
    heat: int
    counts: bool
    finished: bool
    failure: str  # the verdict that left it unfinished, if one did
    outdated: str  # why the rules no longer let it count, or ""


def _why_outdated(old_rules: Rules, rules: Rules) -> str:
    changed = old_rules.for_play().differences(rules.for_play())
    return f"it played under another {changed[0]}" if changed else ""


class Plays:
    """A snapshot of the stored plays of the contest's puzzles."""

    def __init__(
        self,
        database: sqlite3.Connection,
        rules: Rules,
        sequences: Sequence[PuzzleSequence],
        heat: int | None = None,
        version: int | None = None,
    ) -> None:
        """Read all plays, or only an entry `version`'s, or those that compete with a `heat`'s."""
        self._database = database
        self._condition, self._values = "TRUE", []
        if version is not None:
            self._condition, self._values = "plays.entry = ?", [version]
        if heat is not None:
            of_heat = "SELECT entry, sequence FROM plays WHERE heat = ?"
            self._condition, self._values = f"(plays.entry, plays.sequence) IN ({of_heat})", [heat]
        self._plays: defaultdict[tuple[int, str], list[_StoredPlay]] = defaultdict(list)
        lengths = {sequence.name: len(sequence.puzzles) for sequence in sequences}
        outdated = functools.cache(lambda old_rules: _why_outdated(unpack_rules(old_rules), rules))
        rows = database.execute(_PLAYS.format(self._condition), self._values)
        for entry, sequence, number, counts, old_rules, settled, failure in rows:
            finished = settled == lengths.get(sequence)
            # A play that counts is never outdated: only an amendment of the rules ends that.
            reason = "" if counts else outdated(old_rules)
            play = _StoredPlay(number, counts, finished, failure, reason)
            self._plays[entry, sequence].append(play)

    def recount(self) -> dict[int, int]:
        """Mark the plays that count, and return the heat that counts for each entry.

        Of the plays that the rules allow, the last finished one counts, or else the last.
        """
        self._database.execute(f"UPDATE plays SET counts = 0 WHERE {self._condition}", self._values)
        counted = {}
        for (entry, sequence), plays in self._plays.items():
            allowed = [play for play in plays if not play.outdated]
            if best := max(allowed, key=lambda play: (play.finished, play.heat), default=None):
                counted[entry] = best.heat
            self._database.executemany(  # an amendment may have renamed the sequence
                "UPDATE plays SET sequence = ?, counts = ? WHERE entry = ? AND heat = ?",
                ((sequence, play is best, entry, play.heat) for play in plays),
            )
        return counted

    def is_unbuilt(self, entry: Entry, sequence: PuzzleSequence) -> bool:
        """Whether the entry's counted play of this sequence failed to build."""
        plays = self._plays[version_of(self._database, entry), sequence.name]
        return any(play.counts and play.failure == Verdict.BUILD_ERROR for play in plays)

    def why_to_play(self, entry: Entry, sequence: PuzzleSequence) -> str:
        """Why the entry must play this sequence, or "" if it has finished it."""
        plays = self._plays[version := version_of(self._database, entry), sequence.name]
        if counted := next((play for play in plays if play.counts), None):
            unfinished = f"it had a {counted.failure}" if counted.failure else "it was cut short"
            return "" if counted.finished else unfinished
        if plays:
            return plays[-1].outdated or "it was cut short"
        return str(self._database.execute(_WHY_UNPLAYED, (version, sequence.name)).fetchone()[0])
