"""What was uploaded to a server, and how each version of an entry scored before any final."""

from collections.abc import Collection
from dataclasses import asdict
from typing import NamedTuple

import pandas as pd

from egglob.model import PENALISED
from egglob.output.tables import records
from egglob.results.scoring import score_attempts
from egglob.results.store.reader import StoredRun
from egglob.results.store.uploads import UploadOutcome


class Total(NamedTuple):
    score: float | None = None
    failures: int | None = None
    value: float | None = None  # of its legal answers, which no rival can change


Totals = dict[int, Total]  # by version

COLUMNS = [
    *("id", "sender", "sender_id", "received", "state", "outcome", "score", "failures"),
    *("counts", "reason", "file", "sha256", "value", "practice"),
]
_ATTEMPTS_AT_ONCE = 100_000


def submissions_table(run: StoredRun) -> pd.DataFrame:
    uploads = run.events.uploads()
    versions = {u.id: u.version for u in uploads if u.version and u.outcome == UploadOutcome.OK}
    totals = version_totals(run, set(versions.values()))
    rows = [asdict(upload) for upload in uploads]
    for row in rows:
        row |= totals.get(versions.get(row["id"], 0), Total())._asdict()
    table = pd.DataFrame(rows, columns=COLUMNS)
    received = pd.to_datetime(table["received"], utc=True, format="ISO8601")
    table["received"] = received.dt.tz_convert(run.schedule.zone)
    table = table.astype({"counts": bool, "practice": bool})
    return table.astype({"score": float, "value": float, "failures": "Int64"})


def version_totals(run: StoredRun, versions: Collection[int]) -> Totals:
    """The totals of each of these versions that has played all that it should."""
    ordered, step = sorted(versions), _ATTEMPTS_AT_ONCE // (len(run.is_final) + 1) + 1
    totals: Totals = {}
    for start in range(0, len(ordered), step):
        attempts = run.attempts_by(ordered[start : start + step])
        totals |= totals_by_version(score_attempts(attempts, run), run)
    return totals


def totals_by_version(rows: pd.DataFrame, run: StoredRun) -> Totals:
    """Each version's totals, if it has played every provisional puzzle that it should."""
    counted = {number for number, final in run.is_final.items() if not final} - run.voids.keys()
    practice, always_public = run.events.practice_versions(), counted & run.never_secret
    rows = rows[rows["puzzle"].isin(counted)].dropna(subset="score")
    sums = rows.assign(
        failures=rows["verdict"].isin(PENALISED),
        puzzles=1,
        public=rows["puzzle"].isin(always_public),
    ).groupby("version")
    return {
        row["version"]: Total(row["score"], row["failures"], row["value"])
        for row in records(
            sums[[*Total._fields, "puzzles", "public"]].sum(min_count=1).reset_index()
        )
        if row["puzzles"] == len(counted)
        or (row["version"] in practice and row["public"] == len(always_public))
    }
