"""A submission, as its sender may see it."""

from typing import Literal

from pydantic import BaseModel, Field

from egglob.model import Verdict
from egglob.output.tables import records
from egglob.results.store.uploads import State, Upload
from egglob.serve.snapshot import Snapshot
from egglob_reports.templates import publishable
from egglob_reports.view import Judged


class Result(BaseModel):
    sequence: str
    puzzle: int
    grid: str
    final_grid: str | None
    verdict: Verdict
    detail: str
    words: int
    word_points: float
    time_ms: float
    score: float | None
    void: bool
    log: str


class SecretTotal(BaseModel):
    sequence: str
    score: float
    failures: dict[Verdict, int]


class Standing(BaseModel):
    """The sender's row of the leaderboard."""

    entry: str
    rank: int | None
    score: float | None
    adjustment: float
    status: str
    reason: str = Field(description="Those of the rulings on the sender, who alone is told.")


class Submission(BaseModel):
    id: str
    file: str
    sha256: str
    received: str = Field(json_schema_extra={"format": "date-time"})
    state: State
    place: int | None = Field(default=None, description="In the queue, from 1.")
    outcome: Literal["ok", "build_error", "judge_error"] | None = None
    counts: bool = Field(default=False, description="It is the sender's entry in the contest.")
    standing: Standing | None = Field(default=None, description="If it counts.")
    score: float | None = Field(default=None, description="On all puzzles but a final's.")
    failures: int | None = Field(default=None, description="Likewise.")
    build_log: str | None = None
    results: list[Result] = Field(default=[], description="On the puzzles that are not secret.")
    secret: list[SecretTotal] = []


def receipt(upload: Upload, place: int | None = None) -> Submission:
    """All that is known before it is done."""
    facts = {key: getattr(upload, key) for key in ("id", "file", "sha256", "received", "state")}
    return Submission(**facts, place=place)


def summary(upload: Upload, totals: dict[int, tuple[float, int]]) -> Submission:
    """With how it went. `totals` are by version."""
    is_ok = upload.outcome == Verdict.OK
    score, failures = totals.get(upload.version or 0, (None, None)) if is_ok else (None, 0)
    told = {"outcome": upload.outcome, "counts": bool(upload.counts and is_ok)}
    return receipt(upload).model_copy(update=told | {"score": score, "failures": failures})


def in_full(upload: Upload, judged: Judged, shown: Snapshot) -> Submission:
    """One that is done, with its feedback."""
    found = summary(upload, judged.totals)
    if found.counts and upload.key in shown.own_rows:
        found.standing = Standing.model_validate(shown.own_rows[upload.key])
    logs = [judged.build_log]
    if upload.outcome == Verdict.BUILD_ERROR:  # with what it printed as it loaded
        logs += [judged.build_error, *judged.rows.query("verdict == 'build_error'")["log"][:1]]
    found.build_log = "\n".join(map(publishable, filter(None, logs)))
    if upload.outcome == Verdict.OK:
        found.results = [
            Result.model_validate(
                row | {key: publishable(row[key], 10_000) for key in ("detail", "log")}
            )
            for row in records(judged.rows[list(Result.model_fields)])
        ]
        found.secret = [
            SecretTotal(
                sequence=row.pop("sequence"),
                score=row.pop("score"),
                failures={verdict: count for verdict, count in row.items() if count},
            )
            for row in records(judged.secret)
        ]
    return found
