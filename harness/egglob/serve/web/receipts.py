"""A submission, as its sender may see it."""

from pydantic import BaseModel, Field

from egglob.model import Verdict
from egglob.output.tables import records
from egglob.results.store.uploads import State, Upload, UploadOutcome
from egglob.results.submissions import Totals
from egglob.serve.snapshot import Snapshot
from egglob_reports.templates import publishable
from egglob_reports.view import Judged

_LOG_LENGTH, _ALL_LOGS_LENGTH = 10_000, 1_000_000  # characters: for a puzzle, and for a submission
_FEEDBACK = {"score", "failures", "build_log", "results", "secret"}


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
    outcome: UploadOutcome | None = None
    reason: str = Field(default="", description="Why it was stopped or rejected.")
    counts: bool = Field(default=False, description="It is the sender's entry in the contest.")
    standing: Standing | None = Field(default=None, description="If it counts.")
    score: float | None = Field(default=None, description="On all puzzles but a final's.")
    failures: int | None = Field(default=None, description="Likewise.")
    build_log: str | None = None
    results: list[Result] = Field(default=[], description="On the puzzles that are not secret.")
    secret: list[SecretTotal] = []


def receipt(upload: Upload, place: int | None = None, totals: Totals | None = None) -> Submission:
    """All but its feedback."""
    facts = {key: getattr(upload, key) for key in ("id", "file", "sha256", "received", "state")}
    found = Submission(**facts, place=place)
    if upload.state == State.DONE:
        found.outcome, found.reason = UploadOutcome(upload.outcome or ""), upload.reason
        found.failures = 0
    if found.outcome is UploadOutcome.OK:
        found.counts = bool(upload.counts)
        found.score, found.failures = (totals or {}).get(upload.version or 0, (None, None))
    return found


def standing_of(upload: Upload, shown: Snapshot) -> Standing | None:
    row = receipt(upload).counts and shown.own_rows.get(upload.key)
    return Standing.model_validate(row) if row else None


def has_feedback(upload: Upload) -> bool:
    return upload.state == State.DONE and upload.outcome != UploadOutcome.REJECTED


def with_feedback(upload: Upload, judged: Judged) -> Submission:
    """One that was stopped has its public results, but no total."""
    found = receipt(upload, totals=judged.totals)
    logs = [judged.build_log]
    if found.outcome is UploadOutcome.BUILD_ERROR:  # with what it printed as it loaded
        logs += [judged.build_error, *judged.rows.query("verdict == 'build_error'")["log"][:1]]
    found.build_log = "\n".join(map(publishable, filter(None, logs)))
    if found.outcome in (UploadOutcome.OK, UploadOutcome.STOPPED):
        rows = records(judged.rows[list(Result.model_fields)])
        most = min(_LOG_LENGTH, _ALL_LOGS_LENGTH // max(1, sum(bool(row["log"]) for row in rows)))
        found.results = [
            Result.model_validate(
                row | {key: publishable(row[key], most) for key in ("detail", "log")}
            )
            for row in rows
        ]
    if found.outcome is UploadOutcome.OK:
        found.secret = [
            SecretTotal(
                sequence=row.pop("sequence"),
                score=row.pop("score"),
                failures={verdict: count for verdict, count in row.items() if count},
            )
            for row in records(judged.secret)
        ]
    return found


def feedback_json(upload: Upload, judged: Judged) -> str:
    """The large part of the answer, which changes seldom."""
    return with_feedback(upload, judged).model_dump_json(include=_FEEDBACK)


def whole_json(upload: Upload, shown: Snapshot, feedback: str) -> str:
    found = receipt(upload).model_copy(update={"standing": standing_of(upload, shown)})
    return f"{found.model_dump_json(exclude=_FEEDBACK)[:-1]},{feedback[1:]}"  # one object of both
