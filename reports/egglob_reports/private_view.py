"""What one competitor may be told of their own entry, even in an anonymous run."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import pandas as pd

from egglob.competitor import id_key
from egglob.games.interface import Review
from egglob.model import Verdict
from egglob.output.tables import records
from egglob.results.scoring import FIELD, score_attempts
from egglob.results.submissions import Total, Totals, totals_by_version, version_totals
from egglob.ruling import Ruling
from egglob_reports.paths import publishable
from egglob_reports.view import Row, View

_LOG_LENGTH, _ALL_LOGS_LENGTH = 10_000, 1_000_000  # characters: for a puzzle, and for a version
_COLUMNS = [
    *("sequence", "puzzle", "puzzle_name", "dimension", "stage", "void", "grid", "final_grid"),
    *("verdict", "detail", "words", "word_points", "value", "time_ms", "score"),
    *("best_value", "share", *FIELD),  # only if time is free
]


@dataclass(frozen=True, slots=True)
class Author:
    """A competitor who has an entry or a ruling, and where they stand."""

    name: str
    id: str
    version: int  # of their entry, or 0
    row: Row  # of the leaderboard, with the `reason` for their rulings
    rulings: list[Ruling]  # with their reasons
    ranked_count: int  # of all entries
    is_tied: bool
    behind: float  # first place

    @property
    def key(self) -> str:
        """It stays the same if they are renamed."""
        return id_key(self.id)


@dataclass(frozen=True, slots=True)
class Judged:
    """The results of one version of an entry. Its texts are safe to show to its author."""

    rows: list[Row]  # on the public puzzles, each with its `log`; none if it did not build
    secret: list[Row]  # as `secret_totals`
    total: Total  # before any final
    build_log: str  # with why it did not build


class PrivateView(View):
    def authors(self) -> list[Author]:
        rulings = defaultdict[str, list[Ruling]](list)
        for name, ruling in self._run.events.rulings_on_people():
            rulings[name].append(ruling)
        rows = {self._real_names[row["entry"]]: row for row in records(self.leaderboard)}
        ranked = [row for row in rows.values() if row["rank"]]
        for name, own in rulings.items():
            is_out = any(ruling.kind == "disqualify" for ruling in own)
            status = "disqualified" if is_out else self._competitors.absence_of(name)
            absent = dict.fromkeys(self.leaderboard) | {"entry": name, "status": status}
            rows.setdefault(name, absent)["reason"] = "; ".join(ruling.reason for ruling in own)
        ids, ranks = self._run.events.ids(), Counter(row["rank"] for row in ranked)
        versions = {name: version for name, version, _ in self._run.counted_heats()}
        return [
            Author(
                name,
                ids[name],
                versions.get(name, 0),
                row,
                rulings.get(name, []),
                len(ranked),
                is_tied=ranks[row["rank"]] > 1,
                behind=ranked[0]["score"] - row["score"] if row["rank"] else 0,
            )
            for name, row in sorted(rows.items())
        ]

    def judged(self, version: int) -> Judged:
        scored = score_attempts(self._run.attempts_by([version]), self._run, self.rules)
        logs, is_unbuilt = self._run.logs_by(version), scored["verdict"] == Verdict.BUILD_ERROR
        # What it printed as it failed to load. On a secret puzzle it may have met others before.
        loading = [logs.get(n, "") for n in scored["puzzle"][is_unbuilt] if n in self.puzzles]
        building = [*self._run.build_of(version), *loading[:1]]
        rows = records(scored[scored["puzzle"].isin(self.puzzles) & ~is_unbuilt].filter(_COLUMNS))
        logged = sum(row["puzzle"] in logs for row in rows)
        length = min(_LOG_LENGTH, _ALL_LOGS_LENGTH // max(1, logged))
        for row in rows:
            row["detail"] = publishable(row["detail"], length)
            row["log"] = publishable(logs.get(row["puzzle"], ""), length)
        return Judged(
            rows,
            records(self._secret_totals(scored).drop(columns="entry")) if self.secret else [],
            totals_by_version(scored, self._run).get(version, Total()),
            "\n".join(map(publishable, filter(None, building))),
        )

    def reviews(self, version: int, puzzles: Collection[int]) -> Iterator[tuple[int, Review]]:
        """A version's answers to these public puzzles, laid out, by their numbers."""
        for stored in self._run.evidence_by(version, puzzles):
            yield stored.puzzle, self.game.review(self.puzzles[stored.puzzle], stored.given)

    def version_totals(self, versions: Collection[int]) -> Totals:
        """The totals before any final, of each version that played all that it should."""
        return version_totals(self._run, versions)

    def versions(self) -> pd.DataFrame:
        """Each `version` that has counted for an `entry`, and `since` when, in order of time."""
        versions = self._run.events.versions()
        return versions.assign(entry=versions["entry"].map(self._competitors.shown_names))

    @property
    def field_mark(self) -> str:
        """It changes whenever a rival's answers may have changed an entry's score."""
        return self._run.field_mark
