"""Which plays count after an amendment, and why an entry has a sequence still to play."""

import functools
import sqlite3
from collections import defaultdict
from dataclasses import dataclass

from egglob.model import PuzzleSequence, Rules, charged_ns
from egglob.results.rule_changes import Usage, why_outdated
from egglob.results.store.schema import SETTLED, unpack_rules

_LOADING = "detail LIKE 'while loading:%'"


@dataclass(frozen=True, slots=True)
class _Play:
    heat: int
    counts: bool
    finished: bool
    worst: str  # the verdict that left it unfinished, if one did
    outdated: str  # why the rules no longer let it count


class Plays:
    """Those of the puzzles now in the contest, as they stood when this was made."""

    def __init__(self, database: sqlite3.Connection, rules: Rules) -> None:
        self._database = database
        self._plays: defaultdict[tuple[int, str], list[_Play]] = defaultdict(list)
        lengths = dict(
            database.execute("SELECT sequence, count(*) FROM puzzles WHERE in_contest GROUP BY 1")
        )
        database.create_function("charged_ns", 3, charged_ns, deterministic=True)
        rows = database.execute(
            f"""
            SELECT entry, puzzles.sequence, heat, counts, rules, sum({SETTLED}),
                min(CASE WHEN NOT {SETTLED} THEN verdict END),
                max(charged_ns(cpu_ns, wall_ns, queued_ns) * (verdict != 'timeout')),
                max(verdict = 'timeout' AND NOT {_LOADING}),
                max(verdict = 'timeout' AND {_LOADING}),
                max(peak_memory), max(coalesce(address_space, 0)), max(verdict = 'memory'),
                max(address_space IS NULL OR verdict = 'crash')
            FROM plays JOIN attempts USING (entry, heat) JOIN puzzles ON puzzles.id = puzzle
            JOIN heats ON heats.id = heat JOIN sittings ON sittings.id = sitting
            WHERE in_contest GROUP BY entry, heat ORDER BY entry, heat"""
        )
        rules_from = functools.cache(unpack_rules)  # a sitting has many plays
        for entry, sequence, heat, counts, then, settled, worst, *usage in rows:
            outdated = why_outdated(Usage(*usage), rules_from(then), rules)
            play = _Play(heat, counts, settled == lengths[sequence], worst, outdated)
            self._plays[entry, sequence].append(play)

    def recount(self) -> None:
        """Each entry's last finished play of a sequence counts, of those that the rules allow."""
        self._database.execute("UPDATE plays SET counts = FALSE")
        for (entry, sequence), plays in self._plays.items():
            standing = [p for p in plays if not p.outdated and (p.finished or p.counts)]
            best = max(standing, key=lambda play: (play.finished, play.heat), default=None)
            self._database.executemany(
                "UPDATE plays SET sequence = ?, counts = ? WHERE entry = ? AND heat = ?",
                ((sequence, play is best, entry, play.heat) for play in plays),
            )

    def why_to_play(self, entry: int, sequence: PuzzleSequence) -> str:
        """Empty if the entry has finished it."""
        plays = self._plays[entry, sequence.name]
        if counted := next((play for play in plays if play.counts), None):
            unfinished = f"it had a {counted.worst}" if counted.worst else "it was cut short"
            return "" if counted.finished else unfinished
        if plays:
            return plays[-1].outdated or "it was cut short"
        if (entry, sequence.name) in self._earlier_editions:
            return "the sequence has changed"
        if entry in self._newcomers:
            return f"the entry {self._newcomers[entry]}"
        return "the sequence is new to it"

    @functools.cached_property
    def _earlier_editions(self) -> set[tuple[int, str]]:
        return set(
            self._database.execute(
                "SELECT DISTINCT entry, sequence FROM attempts JOIN puzzles ON id = puzzle"
                " WHERE NOT in_contest"
            )
        )

    @functools.cached_property
    def _newcomers(self) -> dict[int, str]:
        return dict(
            self._database.execute(
                """
                SELECT id, CASE (SELECT count(*) FROM entries AS its WHERE its.name = entries.name)
                    WHEN 1 THEN 'is new' ELSE 'has changed' END
                FROM entries WHERE id NOT IN (SELECT entry FROM plays)"""
            )
        )
